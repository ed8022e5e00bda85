"""Notes what providers answer during a guarded model call.

Frameworks pass on only part of a response. They drop cached tokens, the tier or the model's true name,
and each of those sets the price. So this wraps the method in which OpenAI's and Anthropic's clients
parse every response and stream event. Outside a guarded call, the wrapper does nothing.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from threading import Lock
from typing import Any

_SDK_MODULES = ("openai._base_client", "anthropic._base_client")


@dataclass
class Answers:
    """What came back during one model call."""

    responses: list[dict[str, Any]] = field(default_factory=list)
    """Whole responses, and the stream events that name the model or hold usage."""
    usages: list[object] = field(default_factory=list)
    """Usage objects, as the framework was given them."""
    is_open: bool = True

    def close(self) -> list[dict[str, Any]]:
        """Takes the responses and notes no more, for an adapter that cannot leave the call's context."""
        responses, self.responses, self.is_open = self.responses, [], False
        return responses


answers: ContextVar[Answers | None] = ContextVar("loopmeter_answers", default=None)

_lock = Lock()


def observe(cls: type, method: str, note: Callable[..., None]) -> None:
    """From now on, shows `note` the current `Answers` and the arguments of each call of this method."""
    with _lock:
        owner = next((base for base in cls.__mro__ if method in vars(base)), None)
        original = getattr(owner, method, None)
        if original is None or hasattr(original, "loopmeter_observes"):
            return

        @wraps(original)
        def observed(self: object, *arguments: Any, **keywords: Any) -> Any:
            if (noted := answers.get()) is not None and noted.is_open:
                note(noted, *arguments, *keywords.values())
            # An override may call a method that is observed too.
            with noting(None):
                return original(self, *arguments, **keywords)

        vars(observed)["loopmeter_observes"] = True
        setattr(owner, method, observed)


def expect_answers() -> Answers:
    for name in _SDK_MODULES:
        if client := getattr(sys.modules.get(name), "BaseClient", None):
            observe(client, "_process_response_data", _note_response)
    return Answers()


@contextmanager
def noting(noted: Answers | None) -> Iterator[None]:
    token = answers.set(noted)
    try:
        yield
    finally:
        answers.reset(token)


def _note_response(noted: Answers, data: object = None, *_: object) -> None:
    # An embedding is a list, and no model call.
    if not isinstance(data, dict) or data.get("object") == "list":
        return
    bodies = [body for body in (data, data.get("message"), data.get("response")) if isinstance(body, dict)]
    if any(body.get("usage") or (body.get("model") and not noted.responses) for body in bodies):
        noted.responses.append(data)
