"""Guards AutoGen agents."""

from asyncio import to_thread
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from copy import copy
from functools import partial
from inspect import iscoroutinefunction
from typing import Any, TypedDict

from autogen_core import CancellationToken, MessageHandlerContext
from autogen_core.models import (
    ChatCompletionClient,
    CreateResult,
    LLMMessage,
    ModelCapabilities,
    ModelInfo,
    RequestUsage,
    UserMessage,
)
from autogen_core.tools import (
    BaseTool,
    FunctionTool,
    StaticWorkbench,
    TextResultContent,
    ToolResult,
    ToolSchema,
    Workbench,
)

from ._adapter import Approver, GuardedCall, offers, wants_cheaper
from ._conversations import Conversation, Conversations, current
from ._guard import Guard
from ._responses import Answers, expect_answers, noting
from ._types import Step

_Tool = BaseTool[Any, Any] | Callable[..., Any] | Callable[..., Awaitable[Any]]


class AgentArguments(TypedDict):
    """Keyword arguments for `AssistantAgent`."""

    name: str
    model_client: ChatCompletionClient
    workbench: Workbench | None


def guarded(
    guard: Guard,
    name: str,
    model_client: ChatCompletionClient,
    tools: Sequence[_Tool] | Workbench = (),
    *,
    cheaper_model: ChatCompletionClient | None = None,
    approve: Approver | None = None,
) -> AgentArguments:
    """Use as `AssistantAgent(**guarded(guard, name, client, tools))`. Each team gets one guard."""
    if isinstance(tools, Workbench):
        workbench: Workbench | None = tools
    else:
        workbench = StaticWorkbench([_as_tool(tool) for tool in tools]) if tools else None
    agent = _Agent(guard, name)
    return {
        "name": name,
        "model_client": _Client(agent, model_client, cheaper_model or model_client),
        "workbench": workbench and _Workbench(agent, workbench, approve),
    }


def _as_tool(tool: _Tool) -> BaseTool[Any, Any]:
    made = tool if isinstance(tool, BaseTool) else FunctionTool(tool, tool.__doc__ or "")
    if isinstance(made, FunctionTool) and not iscoroutinefunction(made._func):
        # AutoGen's own thread would lose the context, which holds the idempotency key.
        made = copy(made)
        made._func = partial(to_thread, made._func)
    return made


class _Agent:
    """It holds its conversation, which is therefore freed with the agents that take part in it."""

    def __init__(self, guard: Guard, name: str) -> None:
        self.name = name
        self._given = guard
        self._key = object()
        self._conversation: Conversation | None = None

    def conversation(self) -> Conversation:
        """Its team's, or else its own."""
        try:
            key: object = ("team", MessageHandlerContext.agent_id().key)
        except RuntimeError:
            key = self._key
        self._conversation = Conversations.of(self._given).find(key)
        return self._conversation


class _Client(ChatCompletionClient):
    def __init__(self, agent: _Agent, client: ChatCompletionClient, cheaper: ChatCompletionClient) -> None:
        self._agent = agent
        self._client = client
        self._cheaper = cheaper

    async def create(self, messages: Sequence[LLMMessage], **options: Any) -> CreateResult:
        guard = self._guard()
        client, messages = self._advise(guard, messages, options)
        with noting(answers := expect_answers()):
            result = await client.create(messages, **options)
        guard.after_model(_step(self._agent.name, client, result, answers))
        return result

    async def create_stream(
        self, messages: Sequence[LLMMessage], **options: Any
    ) -> AsyncGenerator[str | CreateResult, None]:
        guard = self._guard()
        client, messages = self._advise(guard, messages, options)
        chunks, answers = client.create_stream(messages, **options), expect_answers()
        while True:
            # A generator shares its caller's context, so nothing may stay set across a yield.
            with noting(answers):
                chunk = await anext(chunks, None)
            if chunk is None:
                return
            if not isinstance(chunk, str):
                guard.after_model(_step(self._agent.name, client, chunk, answers))
            yield chunk

    def _guard(self) -> Guard:
        conversation = self._agent.conversation()
        conversation.show()
        return conversation.guard

    def _advise(
        self, guard: Guard, messages: Sequence[LLMMessage], options: dict[str, Any]
    ) -> tuple[ChatCompletionClient, Sequence[LLMMessage]]:
        # Other agents' messages come in the user's role too, and are already steps of the run.
        if messages and isinstance(last := messages[-1], UserMessage) and last.source == "user":
            parts = [last.content] if isinstance(last.content, str) else last.content
            guard.hear("\n".join(part for part in parts if isinstance(part, str)))
        advice = guard.before_model()
        if advice.message:
            messages = [*messages, UserMessage(content=advice.message, source="loopmeter")]
        options["tools"] = [
            tool
            for tool in options.get("tools", ())
            if offers(advice, tool["name"] if isinstance(tool, dict) else tool.name)
        ]
        return self._cheaper if wants_cheaper(advice) else self._client, messages

    async def close(self) -> None:
        await self._client.close()

    def actual_usage(self) -> RequestUsage:
        return self._client.actual_usage()

    def total_usage(self) -> RequestUsage:
        return self._client.total_usage()

    def count_tokens(self, messages: Sequence[LLMMessage], **options: Any) -> int:
        return self._client.count_tokens(messages, **options)

    def remaining_tokens(self, messages: Sequence[LLMMessage], **options: Any) -> int:
        return self._client.remaining_tokens(messages, **options)

    @property
    def capabilities(self) -> ModelCapabilities:
        return self._client.capabilities

    @property
    def model_info(self) -> ModelInfo:
        return self._client.model_info


def _step(agent: str, client: object, result: CreateResult, answers: Answers) -> Step:
    step: Step = {"agent": agent, "model": _model(client), "response": answers.responses}
    if isinstance(result.content, str):
        step["output"], step["reasoning"] = result.content, result.thought
    else:
        step["output"] = result.thought or ""
        step["calls"] = [{"name": call.name, "arguments": call.arguments} for call in result.content]
    if result.cached and hasattr(client, "client"):  # A cache answered, and no model was called.
        step["usage"] = {"input": 0, "output": 0}
    elif result.usage.prompt_tokens:  # A stream reports zero tokens unless it was asked for its usage.
        step["usage"] = vars(result.usage)
    return step


def _model(client: object) -> str | None:
    """A result does not name its model. AutoGen's clients keep the name, and its wrappers a `client`."""
    if hasattr(client, "_create_args"):
        model: str | None = client._create_args.get("model")
        return model
    inner = getattr(client, "client", None)
    return _model(inner) if isinstance(inner, ChatCompletionClient) else None


class _Workbench(Workbench):
    def __init__(self, agent: _Agent, workbench: Workbench, approve: Approver | None) -> None:
        self._agent = agent
        self._workbench = workbench
        self._approve = approve

    async def call_tool(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        cancellation_token: CancellationToken | None = None,
        call_id: str | None = None,
    ) -> ToolResult:
        arguments = dict(arguments or {})
        conversation = self._agent.conversation()
        call = GuardedCall(conversation.guard, name, arguments, self._approve)
        permit = await call.aask()
        if permit.allowed:
            token = current.set(conversation)
            try:
                result = await self._workbench.call_tool(name, arguments, cancellation_token, call_id)
            finally:
                current.reset(token)
        else:
            refusal = TextResultContent(content=permit.message or "")
            result = ToolResult(name=name, result=[refusal], is_error=True)
        call.report(result.to_text(), result.is_error or None)
        return result

    async def list_tools(self) -> list[ToolSchema]:
        return await self._workbench.list_tools()

    async def start(self) -> None:
        await self._workbench.start()

    async def stop(self) -> None:
        await self._workbench.stop()

    async def reset(self) -> None:
        await self._workbench.reset()

    async def save_state(self) -> Mapping[str, Any]:
        return await self._workbench.save_state()

    async def load_state(self, state: Mapping[str, Any]) -> None:
        await self._workbench.load_state(state)
