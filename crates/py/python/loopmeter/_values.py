"""Writes any value as text that is equal only for equal values."""

import copyreg
import dataclasses
import json
import secrets
from array import array
from collections.abc import Mapping, Sequence, Set
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from pathlib import PurePath
from string import ascii_lowercase
from types import SimpleNamespace
from typing import Any
from uuid import UUID

_to_json = json.JSONEncoder(ensure_ascii=False).encode

# Their text holds the whole value.
_SPELLED_OUT = (bytes, bytearray, date, time, timedelta, Number, PurePath, UUID, range)


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    try:
        return _to_json(value)
    except (TypeError, ValueError, RecursionError):
        pass
    try:
        return _to_json(_as_json(value))
    except Exception:  # It holds itself, or fails when it is read.
        return _to_json(_incomparable(value))


def dumped(value: Any) -> Any:
    """Plain data in place of the objects of a provider's client."""
    if isinstance(value, list):
        return [dumped(item) for item in value]
    return value.model_dump(warnings=False) if hasattr(value, "model_dump") else value


def _incomparable(value: object) -> str:
    """Text that equals no other. It is marked as an attachment, so the detector takes it for no noise."""
    letters = "".join(map(secrets.choice, [ascii_lowercase] * 16))
    return f"[attachment {letters} {type(value).__name__}]"


def _as_json(value: Any) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Enum):
        return _as_json(value.value)
    if isinstance(value, _SPELLED_OUT) and not _is_array(value):
        return str(value)
    if isinstance(value, BaseException):
        return f"{type(value).__name__}: {value}"
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _as_json(item) for key, item in value.items()}
    # The items of a data frame are its columns, and those of a column are its labelled values.
    if isinstance(value, Mapping) or (_is_array(value) and hasattr(value, "items")):
        return _typed(value, {"items": [_as_json(pair) for pair in value.items()]})
    if _is_array(value) and hasattr(value, "tolist"):
        return _as_json(value.tolist())
    if isinstance(value, Set):
        return sorted(map(_as_json, value), key=_to_json)
    if isinstance(value, Sequence | array):
        return [_as_json(item) for item in value]
    fields = _fields(value)
    # Private fields may hold secrets, and the public ones alone do not tell two objects apart.
    if not fields or any(name.startswith("_") for name in fields):
        return _incomparable(value)
    return _typed(value, {name: _as_json(item) for name, item in fields.items()})


def _is_array(value: object) -> bool:
    return hasattr(type(value), "__array__")


def _typed(value: object, fields: dict[str, object]) -> dict[str, object]:
    return {"__type__": type(value).__name__, **fields}


def _fields(value: Any) -> dict[str, object] | None:
    """An object's attributes, if they are its whole state."""
    if hasattr(type(value), "model_dump"):
        return {**dict(value), **(getattr(value, "__pydantic_private__", None) or {})}
    if isinstance(value, SimpleNamespace):
        return vars(value)
    if dataclasses.is_dataclass(type(value)) and not hasattr(value, "__dict__"):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    # Pickle's protocol knows whether there is state that no attribute shows.
    try:
        make, arguments, state, *items = value.__reduce_ex__(2)
    except (TypeError, ValueError):
        return None
    if make is not vars(copyreg)["__newobj__"] or len(arguments) > 1 or any(items):
        return None
    parts = state if isinstance(state, tuple) else (state,)  # The second part holds the slots.
    if not all(part is None or isinstance(part, dict) for part in parts):
        return None
    return {name: item for part in parts for name, item in (part or {}).items()}
