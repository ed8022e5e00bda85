"""Guards LangChain agents and LangGraph graphs."""

import weakref
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph._internal._constants import CONFIG_KEY_RUNTIME
from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime
from langgraph.types import Command

from ._adapter import Approver, GuardedCall, offers, wants_cheaper
from ._conversations import Conversation, Conversations, current
from ._guard import Guard
from ._responses import Answers, expect_answers, noting
from ._types import Permit, Step

_Result = ToolMessage | Command[Any]


class GuardMiddleware(AgentMiddleware):
    """Pass it to `create_agent`, or build a graph from its `model_node` and `tool_node`."""

    def __init__(
        self,
        guard: Guard | Callable[[], Guard],
        *,
        cheaper_model: BaseChatModel | None = None,
        approve: Approver | None = None,
    ) -> None:
        """Each conversation gets a guard like `guard`. A function picks each call's guard itself."""
        self._guard = guard
        self._cheaper_model = cheaper_model
        self._approve = approve
        self._is_new = True
        # LangGraph makes a stream writer for each run, and drops it at the end.
        self._running: weakref.WeakKeyDictionary[object, Conversation] = weakref.WeakKeyDictionary()

    def guard_for(self, thread_id: object) -> Guard:
        """The guard of this thread's conversation."""
        return self._guard() if callable(self._guard) else _thread(self._guard, thread_id).guard

    def model_node(
        self, model: BaseChatModel, tools: Sequence[BaseTool]
    ) -> Runnable[Any, dict[str, list[BaseMessage]]]:
        """A LangGraph node that sends the state's `messages` to the model."""

        def request(state: Any, config: RunnableConfig) -> ModelRequest:
            messages = state["messages"] if isinstance(state, dict) else state.messages
            return ModelRequest(model=model, messages=messages, tools=list(tools), runtime=_runtime(config))

        def bound(request: ModelRequest) -> Runnable[Any, AIMessage]:
            if not request.tools:
                return request.model
            return request.model.bind_tools(request.tools, tool_choice=request.tool_choice)

        def send(request: ModelRequest) -> ModelResponse:
            return ModelResponse([bound(request).invoke(request.messages)])

        async def asend(request: ModelRequest) -> ModelResponse:
            return ModelResponse([await bound(request).ainvoke(request.messages)])

        def call(state: object, config: RunnableConfig) -> dict[str, list[BaseMessage]]:
            return {"messages": self.wrap_model_call(request(state, config), send).result}

        async def acall(state: object, config: RunnableConfig) -> dict[str, list[BaseMessage]]:
            return {"messages": (await self.awrap_model_call(request(state, config), asend)).result}

        return RunnableLambda(call, acall)

    def tool_node(self, tools: Sequence[BaseTool], **options: Any) -> ToolNode:
        """A LangGraph `ToolNode` whose calls the guard sees."""
        return ToolNode(
            tools, wrap_tool_call=self.wrap_tool_call, awrap_tool_call=self.awrap_tool_call, **options
        )

    def wrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]
    ) -> ModelResponse:
        agent = self._agent(request.runtime, request.messages)
        with agent.calling_model() as answers:
            response = handler(self._advise(agent.guard, request))
        return agent.report(response, answers)

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        agent = self._agent(request.runtime, request.messages)
        with agent.calling_model() as answers:
            response = await handler(self._advise(agent.guard, request))
        return agent.report(response, answers)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        with self._calling_tool(request) as call:
            result = _refusal(request, call.ask()) or handler(request)
        return _report_result(call, result)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        with self._calling_tool(request) as call:
            result = _refusal(request, await call.aask()) or await handler(request)
        return _report_result(call, result)

    def _agent(self, runtime: Runtime[Any] | None, messages: Sequence[object] = ()) -> "_Agent":
        """A conversation is a thread. Without one, it is a run and the runs that continue its messages."""
        given, info = self._guard, runtime and runtime.execution_info
        if callable(given):
            return _Agent(given())
        if not runtime or not info:
            return _Agent(given)
        graph = info.checkpoint_ns.rpartition("|")[0]
        if info.thread_id is not None:
            conversation = _thread(given, info.thread_id)
        else:
            last_reply = next((each.id for each in reversed(messages) if isinstance(each, AIMessage)), None)
            conversations = Conversations.of(given)
            conversation = conversations.find(runtime.control, after=last_reply, is_first=self._is_new)
            if graph:  # The outer graph may go on to another agent.
                conversations.keep(conversation)
        self._running[runtime.stream_writer], self._is_new = conversation, False
        return _Agent(conversation.enter(graph, runtime.control), conversation, graph)

    def _advise(self, guard: Guard, request: ModelRequest) -> ModelRequest:
        if request.messages and isinstance(last := request.messages[-1], HumanMessage):
            guard.hear(last.text)
        advice = guard.before_model()
        if advice.message:
            request = request.override(messages=[*request.messages, HumanMessage(advice.message)])
        if self._cheaper_model and wants_cheaper(advice):
            request = request.override(model=self._cheaper_model)
        if advice.tools is None:
            return request
        names = (tool.get("name") if isinstance(tool, dict) else tool.name for tool in request.tools)
        tools = [tool for tool, name in zip(request.tools, names, strict=True) if offers(advice, name)]
        return request.override(tools=tools, tool_choice=None)

    @contextmanager
    def _calling_tool(self, request: ToolCallRequest) -> Iterator[GuardedCall]:
        agent = self._agent(_runtime(request.runtime.config))
        call = GuardedCall(agent.guard, request.tool_call["name"], request.tool_call["args"], self._approve)
        token = current.set(agent.conversation)
        try:
            yield call
        except ParentCommand as hand_off:
            call.report(repr(hand_off))
            agent.leave()
            raise
        except GraphBubbleUp:  # An interrupt: LangGraph runs the tool again when the graph resumes.
            call.pause()
            raise
        except BaseException as error:
            call.report(repr(error), True)
            raise
        finally:
            current.reset(token)


class _Agent:
    """The graph that is making a call, with its guard and its conversation."""

    def __init__(self, guard: Guard, conversation: Conversation | None = None, graph: Hashable = "") -> None:
        self.guard = guard
        self.conversation = conversation
        self._graph = graph

    @contextmanager
    def calling_model(self) -> Iterator[Answers]:
        if self.conversation:
            self.conversation.show()
        try:
            with noting(answers := expect_answers()):
                yield answers
        except BaseException:
            self.leave()
            raise

    def report(self, response: ModelResponse, answers: Answers) -> ModelResponse:
        # A call for structured output comes with its result.
        results = {each.tool_call_id: each for each in response.result if isinstance(each, ToolMessage)}
        for reply in response.result:
            if isinstance(reply, AIMessage):
                self.guard.after_model(_step(reply, results, answers))
                answers = Answers()
                if all(call["id"] in results for call in reply.tool_calls):
                    self.leave()
                if self.conversation and self.conversation.name is None:
                    self.conversation.live_as_long_as(reply, reply.id)
        return response

    def leave(self) -> None:
        if self.conversation:
            self.conversation.leave(self._graph)


def _thread(guard: Guard, thread_id: object) -> Conversation:
    conversations, name = Conversations.of(guard), str(thread_id)
    conversation = conversations.find(("thread", name), name=name)
    conversations.keep(conversation)
    return conversation


def _runtime(config: RunnableConfig) -> Runtime[Any] | None:
    """`get_runtime` fails in asynchronous code on Python 3.10."""
    return config.get("configurable", {}).get(CONFIG_KEY_RUNTIME)


def _refusal(request: ToolCallRequest, permit: Permit) -> ToolMessage | None:
    if permit.allowed:
        return None
    call = request.tool_call
    return ToolMessage(permit.message or "", name=call["name"], tool_call_id=call["id"], status="error")


def _report_result(call: GuardedCall, result: _Result) -> _Result:
    if isinstance(result, ToolMessage):
        # A tool that returns an error as text still has the status "success".
        call.report(result.text or result.content, result.status == "error" or None)
    else:
        call.report(repr(result))
    return result


def _step(reply: AIMessage, results: dict[str, ToolMessage], answers: Answers) -> Step:
    texts: dict[str | None, str] = {call: str(result.text) for call, result in results.items()}
    step: Step = {
        "output": str(reply.text),
        "calls": [
            {"name": call["name"], "arguments": call["args"], "result": texts.get(call["id"])}
            for call in reply.tool_calls
        ],
        "model": reply.response_metadata.get("model_name") or reply.response_metadata.get("model"),
    }
    # LangChain marks a reply from its cache with a cost of 0.
    if not answers.responses and dict(reply.usage_metadata or {}).get("total_cost") == 0:
        step["usage"] = {"input": 0, "output": 0}
    else:
        step["response"] = answers.responses or reply
    return step
