"""Runs the caller's functions, which may be asynchronous."""

import asyncio
import logging
from collections.abc import Awaitable
from inspect import isawaitable, iscoroutine
from typing import Any, TypeVar

from ._errors import InputError

log = logging.getLogger("loopmeter")

_T = TypeVar("_T")

_GRACE_SECONDS = 4
# An event loop holds its tasks only weakly.
_under_way: set[asyncio.Task[None]] = set()


async def awaited(outcome: _T | Awaitable[_T]) -> _T:
    return await outcome if isawaitable(outcome) else outcome


def waited_for(outcome: _T | Awaitable[_T], remedy: str) -> _T:
    """The outcome, for synchronous code. That cannot wait while its own event loop is running."""
    if not isawaitable(outcome):
        return outcome
    if _is_loop_running():
        if iscoroutine(outcome):
            outcome.close()
        raise InputError(f"an asynchronous function cannot be waited for inside an event loop; {remedy}")
    return asyncio.run(awaited(outcome))


def see_through(outcome: object) -> None:
    """Runs a callback's coroutine: as a task if an event loop is running, or else at once."""
    if not isawaitable(outcome):
        return
    if _is_loop_running():
        task = _LingeringTask(_logging_errors(outcome))
        _under_way.add(task)
        task.add_done_callback(_under_way.discard)
    else:
        asyncio.run(_logging_errors(outcome))


class _LingeringTask(asyncio.Task[None]):
    """A stop often ends `asyncio.run`, which cancels every task. This one gets time to finish."""

    def cancel(self, msg: Any = None) -> bool:
        if self.done() or self.get_loop().is_running():
            return super().cancel(msg)
        self.get_loop().call_later(_GRACE_SECONDS, super().cancel, msg)
        return True


async def _logging_errors(outcome: Awaitable[object]) -> None:
    try:
        await outcome
    except Exception:
        log.exception("could not pass on an alert")


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
