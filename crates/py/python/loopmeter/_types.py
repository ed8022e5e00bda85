"""What crosses to and from the engine. The guard's manual describes each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict

Document = str | PathLike[str] | Mapping[str, Any]
"""A JSON file's path, or its parsed content."""

Action = Literal["continue", "nudge", "degrade", "stop"]
Rung = Literal["fewer_tools", "cheaper_model", "last_answer", "person"]
Speaker = Literal["system", "person", "harness", "user"]
State = Literal[
    "running", "verifying", "succeeded", "stopped_on_budget", "stopped_on_stagnation", "escalated"
]

Message = TypedDict("Message", {"from": Speaker, "text": str})


class ProviderObject(Protocol):
    """A response or a usage object from a provider's client."""

    def model_dump(self) -> dict[str, Any]: ...


class Usage(TypedDict, total=False):
    """Cached tokens count inside `input`, and reasoning inside `output`."""

    input: int | None
    cache_read: int | None
    cache_write: int | None
    cache_write_1h: int | None
    output: int | None
    web_searches: int | None


class ToolCall(TypedDict, total=False):
    """Arguments and a result that are not text are written as JSON."""

    name: str
    arguments: object
    result: object
    failed: bool | None


class Step(TypedDict, total=False):
    """One model call with its tool calls. `time` is in milliseconds since 1970."""

    agent: str | None
    parent: str | None
    delegated: bool | None
    model: str | None
    time: float | None
    messages: Sequence[Message] | None
    compacted: bool | None
    reasoning: str | None
    output: str | None
    calls: Sequence[ToolCall] | None
    usage: Usage | Mapping[str, Any] | ProviderObject | None
    billing: Mapping[str, Any] | None
    response: object
    state: str | None
    progress: str | None
    distance: float | None


class Destination(TypedDict, total=False):
    """Where alerts go. Slack needs `url`; PagerDuty and Datadog need `key`."""

    service: Literal["slack", "pagerduty", "datadog"]
    url: str
    key: str


class Envelope(TypedDict, total=False):
    """A message between agents. A forwarded one keeps the `hops` that it arrived with."""

    sender: str
    recipient: str
    kind: str
    hops: int
    body: str


@dataclass(frozen=True)
class Advice:
    """What the agent should do next."""

    action: Action = "continue"
    observed: Action = "continue"
    code: str | None = None
    reason: str | None = None
    message: str | None = None
    compress: bool = False
    rung: Rung | None = None
    tools: list[str] | None = None


@dataclass(frozen=True)
class Permit:
    """Whether a tool call may run. If not, `message` is its result."""

    allowed: bool = True
    key: str | None = None
    message: str | None = None
    needs_approval: bool = False

    def __bool__(self) -> bool:
        return self.allowed


@dataclass(frozen=True)
class Handoff:
    """Where the task stands, for whoever takes it over."""

    state: State
    code: str | None
    why: str
    step: int
    done: list[str]
    not_done: list[str]
    next_step: str
    partial_result: str


@dataclass(frozen=True)
class Alert:
    """Something that a person should know. It quotes no prompt, argument or result."""

    severity: Literal["warning", "critical"]
    code: str
    run: str
    agent: str | None
    step: int
    summary: str
    cost_usd: float | None


@dataclass(frozen=True)
class Metrics:
    """The run so far."""

    state: State
    steps: int
    tool_calls: int
    tasks: int
    tokens: int
    estimated_tokens: int
    cost_usd: float | None
    unpriced_steps: int
    assumed_model: str | None
    caveats: list[str]
    risk: float
    nudges: int
    refused_calls: int
    stop_step: int | None


class DeadLetter(TypedDict):
    """A message that was not delivered."""

    envelope: Envelope
    cause: Literal["too_many_hops", "stalled", "circuit_open", "rate_limited"]
    time: int


@dataclass(frozen=True)
class DeadLetters:
    """The latest refused messages, and how many older ones there was no room for."""

    letters: list[DeadLetter]
    dropped: int
