"""Guards OpenAI's and Anthropic's clients. The bodies of requests and responses are read in Rust."""

import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import iscoroutinefunction
from typing import Any, TypeVar

from ._engine import Engine
from ._errors import InputError
from ._guard import Guard
from ._values import dumped

_Client = TypeVar("_Client")

_MODEL_CALL = re.compile(r"(/chat/completions|/responses|/v1/messages)(\?.*)?")


def wrap(client: _Client, guard: Guard | None = None) -> _Client:
    """Guards this client and the copies that it makes, and returns it.

    Each conversation gets a guard like `guard`. A request raises a `StoppedError` once its
    conversation is stopped.
    """
    base: Any = getattr(client, "_loopmeter_base", type(client))
    if not hasattr(base, "_process_response"):
        raise InputError(f"wrap takes a client of the openai or anthropic package, not {base.__name__}")
    # A copy is made from the client's class, so that is what holds the guard.
    client.__class__ = type(base.__name__, (base,), _overrides(base, (guard or Guard())._engine))
    return client


class _Exchange:
    """One call of the model, from its request to the end of its response."""

    def __init__(self, engine: Engine, options: Any) -> None:
        body = dict(options.json_data)
        clearance = engine.call("before_request", {"body": json.dumps(body, default=_as_plain)})
        if clearance["message"]:
            listed = body.get(clearance["list_key"], [])
            messages = [_from_user(listed)] if isinstance(listed, str) else listed
            body[clearance["list_key"]] = [*messages, _from_user(clearance["message"])]
        if clearance["forbid_tools"]:
            body["tool_choice"] = {"type": "none"} if options.url.startswith("/v1/messages") else "none"
        self.options = options.model_copy(update={"json_data": body})
        self._engine = engine
        self._ticket: int | None = clearance["ticket"]
        self._chunks: list[bytes] = []

    def follow(self, response: Any) -> None:
        """Takes a response's bytes as its reader does, so that a stream is not held up."""
        if not response.is_success:
            return
        if response.is_closed:
            self._chunks = [response.content]
            self.end()
            return
        read, aread = response.iter_bytes, response.aiter_bytes
        close, aclose = response.close, response.aclose

        def iter_bytes(*arguments: Any, **keywords: Any) -> Iterator[bytes]:
            try:
                for chunk in read(*arguments, **keywords):
                    self._chunks.append(chunk)
                    yield chunk
            finally:
                self.end()

        async def aiter_bytes(*arguments: Any, **keywords: Any) -> AsyncIterator[bytes]:
            try:
                async for chunk in aread(*arguments, **keywords):
                    self._chunks.append(chunk)
                    yield chunk
            finally:
                self.end()

        def end_and_close() -> None:
            self.end()
            close()

        async def end_and_aclose() -> None:
            self.end()
            await aclose()

        response.iter_bytes, response.aiter_bytes = iter_bytes, aiter_bytes
        response.close, response.aclose = end_and_close, end_and_aclose

    def end(self) -> None:
        ticket, self._ticket = self._ticket, None
        if ticket is not None:
            body = b"".join(self._chunks).decode(errors="replace")
            self._engine.call("after_response", {"ticket": ticket, "body": body})


_exchange: ContextVar[_Exchange | None] = ContextVar("loopmeter_exchange", default=None)


def _as_plain(value: Any) -> object:
    """A request may hold the client's own objects, such as the blocks of an earlier reply."""
    return dumped(value) if hasattr(value, "model_dump") else str(value)


def _from_user(text: str) -> dict[str, str]:
    return {"role": "user", "content": text}


@contextmanager
def _guarding(engine: Engine, options: Any) -> Iterator[Any]:
    """Yields the options to send in place of these."""
    is_model_call = options.method == "post" and _MODEL_CALL.fullmatch(options.url) and options.json_data
    exchange = _Exchange(engine, options) if is_model_call else None
    token = _exchange.set(exchange)
    try:
        yield exchange.options if exchange else options
    except BaseException:
        if exchange:
            exchange.end()
        raise
    finally:
        _exchange.reset(token)


def _overrides(base: Any, engine: Engine) -> dict[str, object]:
    def request(client: object, cast_to: Any, options: Any, **keywords: Any) -> Any:
        with _guarding(engine, options) as sent:
            return base.request(client, cast_to, sent, **keywords)

    async def arequest(client: object, cast_to: Any, options: Any, **keywords: Any) -> Any:
        with _guarding(engine, options) as sent:
            return await base.request(client, cast_to, sent, **keywords)

    def process_response(client: object, **keywords: Any) -> Any:
        if exchange := _exchange.get():
            exchange.follow(keywords["response"])
        return base._process_response(client, **keywords)

    return {
        "_loopmeter_base": base,
        "request": arequest if iscoroutinefunction(base.request) else request,
        "_process_response": process_response,
    }
