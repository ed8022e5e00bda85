"""What the framework adapters share."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from ._callbacks import awaited, waited_for
from ._guard import Guard
from ._types import Advice, Permit
from ._values import as_text

Approver = Callable[[str, Any], bool | Awaitable[bool]]
"""Given an irreversible call's tool and arguments, says whether it may run."""

_key: ContextVar[str | None] = ContextVar("loopmeter_key", default=None)


def idempotency_key() -> str | None:
    """Inside a tool that an adapter runs, the key to send with its outward effect."""
    return _key.get()


class GuardedCall:
    """One call of a tool, from its permit to its result."""

    def __init__(self, guard: Guard, name: str, arguments: object, approve: Approver | None) -> None:
        self._guard = guard
        self._name = name
        self._arguments = arguments
        # Written once, since the tool may change its arguments, and some values are never equal.
        self._text = as_text(arguments)
        self._approve = approve

    def ask(self) -> Permit:
        permit = self._permit()
        if permit.needs_approval and self._approve:
            answer = self._approve(self._name, self._arguments)
            return self._after_approver(permit, waited_for(answer, "give `approve` a synchronous one"))
        return permit

    async def aask(self) -> Permit:
        permit = self._permit()
        if permit.needs_approval and self._approve:
            return self._after_approver(permit, await awaited(self._approve(self._name, self._arguments)))
        return permit

    def report(self, result: object, failed: bool | None = None) -> None:
        self._guard.after_tool(
            {"name": self._name, "arguments": self._text, "result": result, "failed": failed}
        )

    def pause(self) -> None:
        self._guard.pause_tool(self._name, self._text)

    def _permit(self) -> Permit:
        permit = self._guard.before_tool(self._name, self._text)
        _key.set(permit.key)
        return permit

    def _after_approver(self, refusal: Permit, answer: object) -> Permit:
        if answer is not True:
            return refusal
        self._guard.approve(self._name, self._text)
        return self._permit()


def offers(advice: Advice, tool: object) -> bool:
    return advice.tools is None or tool in advice.tools


def wants_cheaper(advice: Advice) -> bool:
    return advice.rung in ("cheaper_model", "last_answer")
