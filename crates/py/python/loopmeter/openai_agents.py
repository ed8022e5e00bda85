"""Guards runs of the OpenAI Agents SDK."""

import json
from dataclasses import replace
from typing import Any, TypedDict
from weakref import WeakValueDictionary

from agents import (
    Agent,
    FunctionTool,
    ModelResponse,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)
from agents.run import CallModelData, ModelInputData

from ._adapter import Approver, GuardedCall
from ._callbacks import awaited
from ._conversations import Conversations
from ._errors import StoppedError
from ._guard import Guard
from ._responses import Answers, answers, expect_answers
from ._types import Step
from ._values import dumped


class RunArguments(TypedDict):
    """Keyword arguments for `Runner.run`, `run_sync` and `run_streamed`."""

    hooks: RunHooks[Any]
    run_config: RunConfig


def guarded(
    guard: Guard, run_config: RunConfig | None = None, *, approve: Approver | None = None
) -> RunArguments:
    """Use as `Runner.run(agent, request, **guarded(guard))`. Each result is one conversation's."""
    config = run_config or RunConfig()
    hooks = _Hooks(guard, config, approve)
    return {"hooks": hooks, "run_config": replace(config, call_model_input_filter=hooks.advise)}


class _Hooks(RunHooks[Any]):
    def __init__(self, guard: Guard, config: RunConfig, approve: Approver | None) -> None:
        self._conversation = Conversations.of(guard).find(object())
        self._guard = self._conversation.guard
        self._config = config
        self._approve = approve
        self._answers = Answers()
        self._calls: dict[str, GuardedCall] = {}

    async def advise(self, data: CallModelData[Any]) -> ModelInputData:
        own_filter = self._config.call_model_input_filter
        prompt: Any = await awaited(own_filter(data)) if own_filter else data.model_data
        self._conversation.show()
        if prompt.input and (last := prompt.input[-1]).get("role") == "user":
            parts = [{"text": last["content"]}] if isinstance(last["content"], str) else last["content"]
            self._guard.hear("\n".join(part["text"] for part in parts if "text" in part))
        message = self._guard.before_model().message
        # Hooks run in tasks of their own, so only this function can give the model's call a context.
        self._answers = expect_answers()
        answers.set(self._answers)
        nudge: list[Any] = [{"role": "user", "content": message}] if message else []
        return ModelInputData([*prompt.input, *nudge], prompt.instructions)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        model, usage = self._config.model or agent.model, response.usage
        # The reply is read from the SDK's items, which are whole even when the provider's came in parts.
        reply = {"object": "response", "choices": [], "output": dumped(response.output)}
        step: Step = {
            "model": model if isinstance(model, str) else getattr(model, "model", None),
            "response": [*self._answers.close(), reply],
        }
        if usage.input_tokens:
            cached = usage.input_tokens_details.cached_tokens
            step["usage"] = {"input": usage.input_tokens, "cache_read": cached, "output": usage.output_tokens}
        self._guard.after_model(step)
        for item in response.output:
            if item.type == "function_call":
                self._calls[item.call_id] = GuardedCall(
                    self._guard, item.name, _parsed(item.arguments), self._approve
                )
                _callers[id(context.usage), item.call_id] = self._calls[item.call_id]
        # Only a tool's own guardrail can refuse a call. In a run that is not guarded, it does nothing.
        for tool in agent.tools:
            if isinstance(tool, FunctionTool) and _PERMIT not in (tool.tool_input_guardrails or ()):
                tool.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), _PERMIT]

    async def on_tool_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object
    ) -> None:
        if call := self._calls.pop(getattr(context, "tool_call_id", ""), None):
            call.report(result)
        else:
            self._guard.after_tool({"name": tool.name, "result": result})


def _parsed(arguments: str) -> object:
    try:
        return json.loads(arguments)
    except ValueError:
        return arguments


_callers: WeakValueDictionary[tuple[int, str], GuardedCall] = WeakValueDictionary()
"""The calls that are due, by their run's usage, which all of its contexts share, and their id."""


async def _ask(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    call = _callers.pop((id(data.context.usage), data.context.tool_call_id), None)
    try:
        refusal = call and (await call.aask()).message
    except StoppedError as stop:  # The SDK would wrap it. It is raised again before the next model call.
        return ToolGuardrailFunctionOutput.reject_content(str(stop))
    if not call or not refusal:
        return ToolGuardrailFunctionOutput.allow()
    call.report(refusal, True)
    return ToolGuardrailFunctionOutput.reject_content(refusal)


_PERMIT: ToolInputGuardrail[Any] = ToolInputGuardrail(_ask, name="loopmeter")
