"""Limits on messages between agents."""

from ._engine import Engine, read
from ._types import DeadLetters, Document, Envelope


class Router:
    """Says whether each message between agents may be delivered. Threads may share it."""

    def __init__(self, policy: Document | None = None) -> None:
        self._engine = Engine()
        self._engine.call("router", {"policy": read(policy)})

    def admit(self, envelope: Envelope) -> Envelope | None:
        """Returns the message with one more hop, or None when it has become a dead letter."""
        admitted: Envelope | None = self._engine.call("admit", envelope)
        return admitted

    def progress(self, agent: str) -> None:
        """Reports that an agent got something done."""
        self._engine.call("progress", {"agent": agent})

    def stalled(self) -> list[str]:
        """The agents that took a message and have made no progress in time."""
        return list(self._engine.call("stalled"))

    def take_dead_letters(self) -> DeadLetters:
        """Empties the dead-letter queue."""
        return DeadLetters(**self._engine.call("take_dead_letters"))
