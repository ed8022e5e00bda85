"""Guards CrewAI crews."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock, get_ident
from typing import Any

from crewai.hooks import LLMCallHookContext, ToolCallHookContext
from crewai.hooks.dispatch import HookAborted, InterceptionPoint, get_scoped_hooks, scoped_hooks
from crewai.llms.base_llm import BaseLLM
from crewai.types.usage_metrics import UsageMetrics

from ._adapter import Approver, GuardedCall
from ._conversations import Conversations, current
from ._errors import LoopmeterError
from ._guard import Guard
from ._responses import Answers, answers, expect_answers, noting, observe
from ._types import Step
from ._values import dumped

# The tool call under way, and why it was refused.
_call: ContextVar[tuple[GuardedCall | None, str | None]] = ContextVar("loopmeter_call", default=(None, None))


@contextmanager
def guarded(guard: Guard, *, approve: Approver | None = None) -> Iterator[Guard]:
    """Guards every agent that is kicked off inside the `with` block, each as a sub-agent.

    The block is one conversation, whose guard it yields.
    """
    conversation = Conversations.of(guard).find(object())
    conversation.show()
    crew = _Crew(conversation.guard, approve)
    ours: dict[InterceptionPoint, Callable[[Any], Any]] = {
        InterceptionPoint.PRE_MODEL_CALL: crew.before_model,
        InterceptionPoint.POST_MODEL_CALL: crew.after_model,
        InterceptionPoint.PRE_TOOL_CALL: crew.before_tool,
        InterceptionPoint.POST_TOOL_CALL: crew.after_tool,
    }
    hooks = {point: get_scoped_hooks(point) for point in InterceptionPoint}
    for point, hook in ours.items():
        hooks[point].append(hook)
    token = current.set(conversation)
    try:
        with scoped_hooks(hooks), noting(None):
            yield conversation.guard
    except HookAborted as aborted:
        if isinstance(aborted.__cause__, LoopmeterError):
            raise aborted.__cause__ from None
        raise
    finally:
        current.reset(token)
        for member in crew.members.values():
            member.report()


def _note_usage(noted: Answers, usage: Any) -> None:
    usage = dumped(usage)
    # CrewAI's own summaries mix several providers' names, which only it can tell apart.
    if "cached_prompt_tokens" in (usage or ()) and (used := UsageMetrics.from_provider_dict(usage)):
        usage = {
            "input": used.prompt_tokens,
            "output": used.completion_tokens,
            "cache_read": used.cached_prompt_tokens,
            "cache_write": used.cache_creation_tokens,
        }
    noted.usages.append(usage)


class _Member:
    """One agent. No hook sees a reply that calls tools, so its step is reported before the next."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.step: Step | None = None
        self.answers = Answers()

    def begin(self, llm: object) -> None:
        self.step, self.answers = {"output": ""}, expect_answers()
        answers.set(self.answers)
        if isinstance(llm, BaseLLM):
            self.step["model"] = llm.model
            # Agents may share an LLM, so its own totals do not tell whose call used what.
            observe(type(llm), "_track_token_usage_internal", _note_usage)

    def report(self) -> None:
        step, self.step = self.step, None
        if step is not None:
            usages = [{"id": str(number), "usage": usage} for number, usage in enumerate(self.answers.usages)]
            step["response"] = self.answers.responses or usages
            self.guard.after_step(step)


class _Crew:
    def __init__(self, guard: Guard, approve: Approver | None) -> None:
        self.guard = guard
        self.approve = approve
        self.members: dict[Hashable, _Member] = {}
        self.first_in_role: dict[str, Guard] = {}
        self.lock = Lock()

    def member(self, context: LLMCallHookContext | ToolCallHookContext) -> _Member:
        """Each copy of an agent is judged apart, as is each task that it runs in the background."""
        agent, task = context.agent, context.task
        role = getattr(agent, "role", None) or "crew"
        key = (getattr(agent, "id", get_ident()), task.id if task and task.async_execution else None)
        with self.lock:
            if key not in self.members:
                # Copies of a crew fill in one template with their inputs.
                template = getattr(agent, "_original_role", None) or role
                first = self.first_in_role.get(template)
                self.members[key] = _Member(first._another(role) if first else self.guard.delegate(role))
                self.first_in_role.setdefault(template, self.members[key].guard)
            return self.members[key]

    def before_model(self, context: LLMCallHookContext) -> None:
        try:
            member = self.member(context)
            member.report()
            advice = member.guard.before_model()
        except LoopmeterError as error:
            # CrewAI swallows any other exception from a hook.
            raise HookAborted(str(error)) from error
        member.begin(context.llm)
        if advice.message:
            context.messages.append({"role": "user", "content": advice.message})

    def after_model(self, context: LLMCallHookContext) -> None:
        answers.set(None)
        member = self.member(context)
        if member.step is not None:
            member.step["output"] = context.response or ""
            # A model without native tool calls writes its action into the reply.
            if "Action:" not in (context.response or ""):
                member.report()

    def before_tool(self, context: ToolCallHookContext) -> bool:
        answers.set(None)
        call = None
        try:
            call = self.call(context)
            refusal = call.ask().message
        except Exception as error:
            # Were this raised, CrewAI would swallow it and run the tool.
            refusal = f"This call was not run: {error}"
        _call.set((call, refusal))
        return refusal is None

    def after_tool(self, context: ToolCallHookContext) -> str | None:
        call, refusal = _call.get()
        _call.set((None, None))
        (call or self.call(context)).report(refusal or context.tool_result, True if refusal else None)
        return refusal

    def call(self, context: ToolCallHookContext) -> GuardedCall:
        return GuardedCall(self.member(context).guard, context.tool_name, context.tool_input, self.approve)
