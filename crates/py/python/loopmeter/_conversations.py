"""Gives each of an adapter's conversations a guard of its own."""

from collections import OrderedDict
from collections.abc import Hashable
from contextvars import ContextVar
from threading import RLock
from weakref import WeakKeyDictionary, WeakValueDictionary, finalize

from ._engine import Engine
from ._guard import Guard

# No framework says when a named conversation is over, so this many of the latest are kept.
KEPT = 256

current: ContextVar["Conversation | None"] = ContextVar("loopmeter_conversation", default=None)
"""Inside a tool, the conversation that called it."""

_lock = RLock()


class Conversation:
    """One conversation's guard. Agents that work in it at the same time are sub-agents."""

    def __init__(self, guard: Guard, given: Guard, name: str | None = None) -> None:
        self.guard = guard
        self.given = given
        self.name = name
        self._run: object = None
        self._hold: finalize[..., object] | None = None
        self._at_work: dict[Hashable, Guard] = {}
        self._interrupted: dict[Hashable, Guard] = {}
        self._sub_agents: list[Guard] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._at_work)

    def enter(self, agent: Hashable, run: object = None) -> Guard:
        """The guard of this agent, which is its own until it leaves or another run takes it."""
        with _lock:
            if run is not self._run:
                self._run, self._interrupted, self._at_work = run, self._at_work, {}
            if agent not in self._at_work:
                self._at_work[agent] = self._free_guard(self._interrupted.pop(agent, None))
            return self._at_work[agent]

    def leave(self, agent: Hashable) -> None:
        with _lock:
            self._at_work.pop(agent, None)

    def live_as_long_as(self, reply: object, key: Hashable) -> None:
        """Lets a run that continues from this reply find the conversation under `key`."""
        with _lock:
            known = Conversations.of(self.given)._known
            if self._hold and (held := self._hold.detach()):
                known.pop(held[2][1], None)
            self._hold = finalize(reply, lambda *_: None, self, key)
            if key is not None:
                known[key] = self

    def show(self) -> None:
        """Makes the guard that the caller holds stand for this conversation."""
        with _lock:
            self.given._engine, self.given._prepared_for = self.guard._engine, None
            Conversations.of(self.given)._shown = self

    def _free_guard(self, preferred: Guard | None) -> Guard:
        for guard in (preferred, self.guard, *self._sub_agents):
            if guard and guard not in self._at_work.values():
                return guard
        first = self._sub_agents[0] if self._sub_agents else None
        self._sub_agents.append(first._another("agent") if first else self.guard.delegate("agent"))
        return self._sub_agents[-1]


class Conversations:
    """The conversations of all adapters that were given one guard. Each lives while something holds it."""

    def __init__(self, given: Guard) -> None:
        self._given = given
        self._first_engine = given._engine
        self._shown: Conversation | None = None
        self._known: WeakValueDictionary[Hashable, Conversation] = WeakValueDictionary()
        self._latest: OrderedDict[Conversation, None] = OrderedDict()
        self._by_parent: WeakKeyDictionary[Engine, Conversation] = WeakKeyDictionary()

    @classmethod
    def of(cls, guard: Guard) -> "Conversations":
        with _lock:
            guard._conversations = guard._conversations or cls(guard)
            return guard._conversations

    def find(
        self, key: Hashable, *, name: str | None = None, after: Hashable = None, is_first: bool = False
    ) -> Conversation:
        """The conversation under this key, or else the one under `after`, or else a new one.

        An agent that runs inside a tool is in that tool's conversation, unless it has a `name`.
        `is_first` says that the adapter is new, so that it may go on where the given guard is.
        """
        calling = current.get()
        if calling and calling.given is self._given and name is None:
            return calling
        with _lock:
            if self._given._parent:
                return self._as_sub_agent(*self._given._parent)
            found = self._known.get(key) or self._known.pop(after, None) or self._begin(name, is_first)
            self._known[key] = found
            return found

    def keep(self, conversation: Conversation) -> None:
        """Holds a conversation until `KEPT` others have been used after it."""
        with _lock:
            self._latest[conversation] = None
            self._latest.move_to_end(conversation)
            if len(self._latest) > KEPT:
                self._latest.popitem(last=False)

    def _begin(self, name: str | None, is_first: bool) -> Conversation:
        given, shown = self._given, self._shown
        if shown is not None:
            is_next_turn = given._prepared_for == "turn" or (is_first and not shown.is_busy)
            if given._prepared_for != "task" and not (is_next_turn and name is None and shown.name is None):
                return Conversation(given._create_like(name), given, name)
            shown.guard, shown._at_work, shown._sub_agents = given._create_like(shown.name), {}, []
        conversation = Conversation(given._copy_on(given._engine), given, name)
        conversation.show()
        return conversation

    def _as_sub_agent(self, parent: Guard, name: str, first_parent: Engine) -> Conversation:
        """A sub-agent's guard belongs to whichever conversation its parent is in."""
        calling = current.get()
        parent = calling.guard if calling and calling.given is parent else parent
        if parent._engine not in self._by_parent:
            is_first = parent._engine is first_parent
            engine = self._first_engine if is_first else parent._engine.create_sub_agent("delegate", name)
            self._by_parent[parent._engine] = Conversation(self._given._copy_on(engine), self._given)
        return self._by_parent[parent._engine]
