"""Calls into Rust, and the I/O that Rust leaves to its host."""

import atexit
import copy
import json
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from . import _native
from ._callbacks import log, see_through
from ._errors import InputError, from_engine
from ._types import Alert, Document
from ._values import as_text


def read(document: Document | None) -> str | None:
    if document is None:
        return None
    if isinstance(document, Mapping):
        return json.dumps(dict(document), default=str)
    data = Path(document).read_bytes()
    return data.decode(json.detect_encoding(data), "replace")


def unwrap(reply: Mapping[str, Any]) -> Any:
    if "error" in reply:
        raise from_engine(reply["error"])
    return reply["value"]


class Engine:
    """One guard or router in Rust."""

    def __init__(
        self,
        on_alert: Callable[[Alert], object] | None = None,
        trace_path: str | PathLike[str] | None = None,
        effects: str | PathLike[str] | None = None,
        embed: Callable[[str], Iterable[float]] | None = None,
    ) -> None:
        self._embed = embed
        self._effects = None if effects is None else Path(effects).absolute()
        self._binding = _native.Binding(None)
        self._on_alert = on_alert
        self._trace_path = None if trace_path is None else Path(trace_path).absolute()
        if self._trace_path:
            self._trace_path.touch(0o600)

    def create_guard(self, settings: Mapping[str, object]) -> "Engine":
        """An engine for a new guard, whose alerts and steps go where this one's do."""
        engine = Engine(self._on_alert, self._trace_path, self._effects, self._embed)
        try:
            engine._binding = _native.Binding(self._effects)
        except ValueError as error:
            raise InputError(f"effects: {error}") from None
        engine.call("guard", settings)
        if self._trace_path:
            # The last step may still be waiting for a result. A callback would keep the guard alive.
            writer = Engine(None, self._trace_path)
            writer._binding = engine._binding
            weakref.finalize(engine, writer.call, "close_steps")
        return engine

    def create_sub_agent(self, method: str, name: str) -> "Engine":
        engine = copy.copy(self)
        engine._binding = self._binding.copy()
        engine.call(method, {"name": name})
        return engine

    def call(self, method: str, argument: object = None) -> Any:
        """Returns None for the usual answer: carry on."""
        text = self._binding.call(method, argument)
        if text is None:
            return None
        reply = json.loads(text)
        if reply.get("error", {}).get("kind") == "not_json":
            # It may hold a UUID, or a lone surrogate, which Rust's strings cannot.
            plain = json.loads(as_text(argument).encode(errors="replace"))
            if isinstance(plain, dict):
                reply = json.loads(self._binding.call(method, plain) or '{"value": null}')
        for event in reply.get("events", ()):
            try:
                self._handle(event)
            except Exception:
                log.exception("could not pass on an alert, a recorded step or an embedding")
        return unwrap(reply)

    def _handle(self, event: Mapping[str, Any]) -> None:
        if "request" in event:
            _post(event["request"])
        elif "alert" in event and self._on_alert:
            see_through(self._on_alert(Alert(**event["alert"])))
        elif "embed" in event:
            vector = None
            try:
                vector = self._embed and [float(number) for number in self._embed(event["embed"])]
            finally:
                self.call("embedded", {"ticket": event["ticket"], "vector": vector})
        elif "line" in event and self._trace_path:
            with self._trace_path.open("ab") as trace:
                trace.write(event["line"].encode())


def _post(request: Mapping[str, Any]) -> None:
    """Rust sends it. The program must not end before the answer or the timeout."""
    delivery = _native.Delivery(json.dumps(request))

    def wait() -> None:
        if failure := delivery.wait():
            log.warning("could not send an alert: %s", failure)

    try:
        threading.Thread(target=wait, daemon=False).start()
    except RuntimeError:  # Python 3.12 may start no thread once the main one has ended.
        atexit.register(wait)
