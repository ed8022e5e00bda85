"""Finds and breaks the loops of LLM agents.

`wrap` guards a provider's client. The adapters for frameworks are the modules `langchain`, `crewai`,
`autogen`, `openai_agents` and `pydantic_ai`.
"""

from ._adapter import idempotency_key
from ._analyze import analyze
from ._errors import (
    BudgetError,
    DelegationError,
    EscalatedError,
    InputError,
    LoopError,
    LoopmeterError,
    StoppedError,
)
from ._guard import Guard
from ._router import Router
from ._types import (
    Advice,
    Alert,
    DeadLetter,
    DeadLetters,
    Destination,
    Envelope,
    Handoff,
    Message,
    Metrics,
    Permit,
    Step,
    ToolCall,
    Usage,
)
from ._wrap import wrap

__all__ = [
    "Advice",
    "Alert",
    "BudgetError",
    "DeadLetter",
    "DeadLetters",
    "DelegationError",
    "Destination",
    "Envelope",
    "EscalatedError",
    "Guard",
    "Handoff",
    "InputError",
    "LoopError",
    "LoopmeterError",
    "Message",
    "Metrics",
    "Permit",
    "Router",
    "Step",
    "StoppedError",
    "ToolCall",
    "Usage",
    "analyze",
    "idempotency_key",
    "wrap",
]
