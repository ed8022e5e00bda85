"""Calls and results that are no plain JSON."""

import threading
from collections import deque
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import numpy
import pandas
import pydantic
import pytest

from loopmeter import Guard, LoopError


class Order:
    def __init__(self, number):
        self.number = number

    def __repr__(self):
        return "an order"


class Slotted:
    __slots__ = ("number",)
    __init__ = Order.__init__


class Private:
    def __init__(self, number):
        self.kind, self._number = "order", number


@dataclass(frozen=True, slots=True)
class Record:
    number: int = field(repr=False)


class Model(pydantic.BaseModel):
    number: int = pydantic.Field(repr=False)


def column(number):
    """It differs only in the middle, which an abbreviated text leaves out."""
    return numpy.array([*[0] * 600, number, *[0] * 600])


def cycle(number):
    items = [number]
    items.append(items)
    return items


COMPARABLE = {
    "object": Order,
    "slots": Slotted,
    "dataclass": Record,
    "model": lambda number: Model(number=number),
    "namespace": lambda number: SimpleNamespace(number=number),
    "set": lambda number: {"a", number},
    "deque": lambda number: deque([Decimal(number)]),
    "odd keys": lambda number: {(date(2027, 1, 2), number): "due"},
    "array": column,
    "scalar": numpy.int64,
    "frame": lambda number: pandas.DataFrame({"cents": column(number)}),
    "labels": lambda number: pandas.Series([1, 1], index=[0, number]),
}
INCOMPARABLE = {
    "private": Private,
    "secret": lambda number: pydantic.SecretStr(f"password {number}"),
    "lock": lambda _: threading.Lock(),
    "function": lambda number: lambda: number,
    "iterator": lambda number: iter([number]),
    "cycle": cycle,
}
ALL = {**COMPARABLE, **INCOMPARABLE}


def send(guard, value):
    call = {"name": "send_email", "arguments": {"to": "ana@example.com", "body": value}}
    permit = guard.before_tool(call["name"], call["arguments"])
    guard.after_tool({**call, "result": permit.message or "Sent."})
    return permit.allowed


@pytest.mark.parametrize("kind", ALL)
def test_only_an_equal_value_makes_a_duplicate(kind):
    guard = Guard()
    assert [send(guard, ALL[kind](number)) for number in (1, 2, 1)] == [True, True, kind in INCOMPARABLE]


@pytest.mark.parametrize("kind", ALL)
def test_an_approval_covers_no_other_value(kind):
    guard = Guard({"tools": {"send_email": {"irreversible": True}}})
    guard.approve("send_email", {"to": "ana@example.com", "body": ALL[kind](1)})
    assert [send(guard, ALL[kind](number)) for number in (2, 1)] == [False, kind in COMPARABLE]


def read_again_and_again(make):
    guard = Guard(record=True)
    for _ in range(40):
        guard.before_model()
        guard.after_step({"calls": [{"name": "get_order", "result": make(7)}]})
    return guard


@pytest.mark.parametrize("make", INCOMPARABLE.values(), ids=INCOMPARABLE)
def test_results_that_cannot_be_compared_are_no_loop(make):
    assert "password" not in read_again_and_again(make).trace()


def test_equal_objects_are_a_loop():
    with pytest.raises(LoopError):
        read_again_and_again(Order)
