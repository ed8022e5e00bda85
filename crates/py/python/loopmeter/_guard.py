"""The live guard."""

import copy
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

from ._callbacks import awaited, waited_for
from ._engine import Engine, read
from ._types import (
    Advice,
    Alert,
    Destination,
    Document,
    Handoff,
    Metrics,
    Permit,
    ProviderObject,
    Speaker,
    Step,
    ToolCall,
)
from ._values import as_text, dumped

if TYPE_CHECKING:
    from ._conversations import Conversations

Verifier = Callable[[str], bool | Awaitable[bool]]

_CONTINUE = Advice()
_ALLOWED = Permit()


def _advice(fields: dict[str, Any] | None) -> Advice:
    return _CONTINUE if fields is None else Advice(**fields)


def _call_as_text(call: object) -> object:
    """What is no call goes on as it is, for the engine to name."""
    if not isinstance(call, dict | Mapping):
        return call
    texts = {key: as_text(value) for key in ("arguments", "result") if (value := call.get(key)) is not None}
    return {**call, **texts}


def _step_as_text(step: object) -> object:
    if not isinstance(step, dict | Mapping):
        return {"response": dumped(step)}
    fields = {**step, "usage": dumped(step.get("usage"))}
    if "response" in fields:
        fields["response"] = dumped(fields["response"])
    if isinstance(calls := fields.get("calls"), list | Iterable) and not isinstance(calls, str | dict):
        fields["calls"] = [_call_as_text(call) for call in calls]
    return fields


class Guard:
    """Watches one conversation. Ask it before each model or tool call, and report after."""

    def __init__(
        self,
        policy: Document | None = None,
        *,
        model: str | None = None,
        task_type: str | None = None,
        id: str | None = None,
        effects: str | PathLike[str] | None = None,
        embed: Callable[[str], Iterable[float]] | None = None,
        same_meaning: float | None = None,
        observe_only: bool = False,
        record: bool | str | PathLike[str] = False,
        catalog: Document | None = None,
        on_alert: Callable[[Alert], object] | None = None,
        alert_to: Sequence[Destination] = (),
    ) -> None:
        """`record` is True to keep steps for `trace`, or the path of a file to append them to.

        `effects` is a file in which the record of effects outlives the process. It needs an `id`.
        `embed` gives a text's vector, and `same_meaning` is the least cosine similarity of a rewording.
        """
        path = None if isinstance(record, bool) else record
        self._settings = {
            "policy": read(policy),
            "model": model,
            "task_type": task_type,
            "id": id,
            "embeds": embed is not None,
            "same_meaning": same_meaning,
            "observe_only": observe_only,
            "record": "stream" if path else "memory" if record else "off",
            "catalog": read(catalog),
            "alert_to": list(alert_to or ()),
        }
        self._engine = Engine(on_alert, path, effects, embed).create_guard(self._settings)
        # The rest is for adapters, which make a guard like this one for each conversation.
        self._family = uuid4().hex[:12]
        self._conversations: Conversations | None = None
        self._prepared_for: Literal["task", "turn"] | None = None
        self._parent: tuple[Guard, str, Engine] | None = None

    def before_model(self) -> Advice:
        """Asks before a model call. Raises a `StoppedError` once the agent is stopped."""
        return _advice(self._engine.call("before_model"))

    def after_step(self, step: Step | ProviderObject) -> Advice:
        """Reports a model call together with its tools' results."""
        return _advice(self._engine.call("after_step", _step_as_text(step)))

    def after_model(self, step: Step | ProviderObject) -> Advice:
        """Reports a model call whose tools have yet to run."""
        return _advice(self._engine.call("after_model", _step_as_text(step)))

    def before_tool(self, name: str, arguments: object = "") -> Permit:
        """Asks before a tool call. Raises a `StoppedError` once the agent is stopped."""
        fields = self._engine.call("before_tool", _call_as_text({"name": name, "arguments": arguments}))
        return _ALLOWED if fields is None else Permit(**fields)

    def after_tool(self, call: ToolCall) -> Advice:
        """Reports a tool call's result."""
        return _advice(self._engine.call("after_tool", _call_as_text(call)))

    def pause_tool(self, name: str, arguments: object = "") -> None:
        """Reports that a tool call has broken off to wait for a person, and will be asked for again."""
        self._engine.call("pause_tool", _call_as_text({"name": name, "arguments": arguments}))

    def approve(self, name: str, arguments: object = "") -> None:
        """Lets this call run once, though it is irreversible or has run before."""
        self._engine.call("approve", _call_as_text({"name": name, "arguments": arguments}))
        self._prepared_for = self._prepared_for or "turn"

    def start(self, request: str, checklist: Sequence[str] = ()) -> None:
        """Begins a task for a person's request, with fresh budgets."""
        self._engine.call("start", {"request": request, "checklist": checklist})
        self._prepared_for = "task"

    def hear(self, text: str, speaker: Speaker = "user") -> None:
        """Reports a message to the model. If it reads as a new request, it begins a task."""
        self._engine.call("hear", {"from": speaker, "text": text})
        self._prepared_for = self._prepared_for or "turn"

    def check_off(self, item: str, evidence: str) -> bool:
        """Marks a checklist item done. Returns False for an unknown item or blank evidence."""
        return bool(self._engine.call("check_off", {"item": item, "evidence": evidence}))

    def finish(self, result: str, verify: Verifier, confidence: float | None = None) -> bool:
        """Claims success. If that is refused, the next `before_model` says why, or raises."""
        engine, passed = self._engine, False
        if not engine.call("claim", {"result": result, "confidence": confidence}):
            return False
        try:
            passed = bool(waited_for(verify(result), "use `await guard.afinish(...)`"))
        finally:
            accepted = bool(engine.call("conclude", {"passed": passed}))
        return accepted

    async def afinish(self, result: str, verify: Verifier, confidence: float | None = None) -> bool:
        """`finish`, for asynchronous code."""
        engine, passed = self._engine, False
        if not engine.call("claim", {"result": result, "confidence": confidence}):
            return False
        try:
            passed = bool(await awaited(verify(result)))
        finally:
            accepted = bool(engine.call("conclude", {"passed": passed}))
        return accepted

    def delegate(self, name: str) -> "Guard":
        """A guard for a sub-agent, which draws on this one's budget."""
        child = self._copy_on(self._engine.create_sub_agent("delegate", name))
        child._parent = (self, name, self._engine)
        return child

    def stop(self, reason: str) -> None:
        """Stops the agent by hand."""
        self._engine.call("stop", {"reason": reason})

    def resume(self, steps: int) -> None:
        """Overrides the guard for this many steps."""
        self._engine.call("resume", {"steps": steps})
        self._prepared_for = self._prepared_for or "turn"

    def reset(self) -> None:
        """Begins a new run. Effects that have happened stay on record."""
        self._engine.call("reset")
        self._prepared_for = "task"

    def remaining(self) -> str:
        """What is left of the task's budgets, as text for the prompt."""
        return str(self._engine.call("remaining"))

    def metrics(self) -> Metrics:
        """The run so far."""
        return Metrics(**self._engine.call("metrics"))

    def handoff(self) -> Handoff:
        """Where the task stands."""
        return Handoff(**self._engine.call("handoff"))

    def trace(self) -> str:
        """The run as JSON that the page opens. Needs `record=True`."""
        return str(self._engine.call("trace"))

    def _another(self, name: str) -> "Guard":
        """A guard for another instance of this sub-agent, which counts towards no limit on sub-agents."""
        return self._copy_on(self._engine.create_sub_agent("another", name))

    def _create_like(self, conversation: str | None) -> "Guard":
        """A new guard with the same policy and options. Those of one conversation share an id."""
        run = self._settings["id"] or (conversation and f"{conversation} {self._family}")
        return self._copy_on(self._engine.create_guard({**self._settings, "id": run}))

    def _copy_on(self, engine: Engine) -> "Guard":
        guard = copy.copy(self)
        guard._engine, guard._conversations, guard._parent = engine, None, None
        return guard
