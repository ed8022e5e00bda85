"""Guards Pydantic AI agents."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from pydantic_ai import AgentRunResult, ApprovalRequired, CallDeferred, RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelRequest, ModelResponse, RetryPromptPart, ToolCallPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestContext

from ._adapter import Approver, GuardedCall, offers, wants_cheaper
from ._conversations import Conversation, Conversations, current
from ._guard import Guard
from ._responses import Answers, answers, expect_answers
from ._types import Step


class GuardCapability(AbstractCapability[Any]):
    """Use as `Agent(model, capabilities=[GuardCapability(guard)])`."""

    def __init__(
        self, guard: Guard, *, cheaper_model: Model | None = None, approve: Approver | None = None
    ) -> None:
        """Each conversation gets a guard like `guard`."""
        self._guard = guard
        self._cheaper_model = cheaper_model
        self._approve = approve
        self._answers: dict[str | None, Answers] = {}

    @classmethod
    def get_serialization_name(cls) -> None:
        """A guard cannot be made from an agent's spec."""

    async def wrap_run(
        self, ctx: RunContext[Any], *, handler: Callable[[], Awaitable[AgentRunResult[Any]]]
    ) -> AgentRunResult[Any]:
        conversation = self._conversation(ctx)
        try:
            return await handler()
        finally:
            conversation.leave(ctx.run_id)

    async def wrap_model_request(
        self,
        ctx: RunContext[Any],
        *,
        request_context: ModelRequestContext,
        handler: Callable[[ModelRequestContext], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        conversation = self._conversation(ctx)
        conversation.show()
        guard = conversation.enter(ctx.run_id)
        advised = self._advise(guard, request_context)
        noted = self._answers[ctx.run_id] = expect_answers()
        try:
            response = await handler(advised)
        finally:
            responses = self._answers.pop(ctx.run_id, noted).close()
        guard.after_model(_step(response, responses))
        return response

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        # Another task opens a stream, and only what this hook sets is carried into its context.
        answers.set(self._answers.get(ctx.run_id))
        return request_context

    async def wrap_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: Any,
        handler: Callable[[Any], Awaitable[Any]],
    ) -> Any:
        try:
            return await handler(args)
        except (ApprovalRequired, CallDeferred):
            raise
        except Exception as error:
            self._call(ctx, call).report(error, True)
            raise

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: Any,
        handler: Callable[[Any], Awaitable[Any]],
    ) -> Any:
        guarded = self._call(ctx, call)
        permit = await guarded.aask()
        token = current.set(self._conversation(ctx))
        try:
            result = await handler(args) if permit.allowed else permit.message
        except (ApprovalRequired, CallDeferred):
            guarded.pause()
            raise
        except Exception as error:
            guarded.report(error, True)
            raise
        finally:
            current.reset(token)
        guarded.report(result, not permit.allowed or None)
        return result

    def _conversation(self, ctx: RunContext[Any]) -> Conversation:
        conversations = Conversations.of(self._guard)
        conversation = conversations.find(("pydantic-ai", ctx.conversation_id))
        conversations.keep(conversation)
        return conversation

    def _call(self, ctx: RunContext[Any], call: ToolCallPart) -> GuardedCall:
        guard = self._conversation(ctx).enter(ctx.run_id)
        return GuardedCall(guard, call.tool_name, call.args_as_dict(), self._approve)

    def _advise(self, guard: Guard, request: ModelRequestContext) -> ModelRequestContext:
        *earlier, last = request.messages
        for part in last.parts:
            if isinstance(part, UserPromptPart):
                pieces = [part.content] if isinstance(part.content, str) else part.content
                guard.hear("\n".join(piece for piece in pieces if isinstance(piece, str)))
            elif isinstance(part, RetryPromptPart) and part.tool_name is None:
                guard.hear(part.model_response(), "harness")
        advice = guard.before_model()
        if advice.message and isinstance(last, ModelRequest):
            last = replace(last, parts=[*last.parts, UserPromptPart(advice.message)])
            request = replace(request, messages=[*earlier, last])
        if self._cheaper_model and wants_cheaper(advice):
            request = replace(request, model=self._cheaper_model)
        if advice.tools is None:
            return request
        parameters = request.model_request_parameters
        tools = [tool for tool in parameters.function_tools if offers(advice, tool.name)]
        return replace(request, model_request_parameters=replace(parameters, function_tools=tools))


def _step(response: ModelResponse, responses: list[dict[str, Any]]) -> Step:
    step: Step = {
        "model": response.model_name,
        "output": response.text or "",
        "reasoning": response.thinking,
        "calls": [{"name": call.tool_name, "arguments": call.args} for call in response.tool_calls],
        "response": responses,
    }
    if (usage := response.usage).input_tokens:
        step["usage"] = {
            "input": usage.input_tokens,
            "cache_read": usage.cache_read_tokens,
            "cache_write": usage.cache_write_tokens,
            "output": usage.output_tokens,
        }
    return step
