"""Runs a script through each real framework, and returns the agent's answer."""

import asyncio
import json
from functools import partial
from typing import Any
from uuid import uuid4

import agents
import crewai
import openai
import pydantic_ai
from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall
from autogen_core.models import ChatCompletionClient, CreateResult, RequestUsage
from crewai.tools import tool as crewai_tool
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool as langchain_tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from provider import serving
from pydantic_ai.models.function import FunctionModel
from scripted import MODEL

import loopmeter.autogen
import loopmeter.crewai
import loopmeter.openai_agents
from loopmeter.langchain import GuardMiddleware
from loopmeter.pydantic_ai import GuardCapability

REQUEST = "Where is the weather best?"


class LangChainModel(BaseChatModel):
    script: Any
    has_tools: bool = False

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self.model_copy(update={"has_tools": bool(tools)})

    def _generate(self, messages, *_, **__):
        move = self.script.of(messages[0].text).reply(messages[-1].text, self.has_tools)
        is_answer = isinstance(move, str)
        message = AIMessage(
            move if is_answer else "",
            tool_calls=[] if is_answer else [{"name": move[0], "args": move[1], "id": uuid4().hex}],
            usage_metadata={"input_tokens": 900, "output_tokens": 100, "total_tokens": 1000},
            response_metadata={"model_name": MODEL},
        )
        return ChatResult(generations=[ChatGeneration(message=message)])


def make_graph(middleware, model, tools, as_graph=False, checkpointer=None):
    tools = [langchain_tool(tool) for tool in tools]
    if as_graph:
        graph = StateGraph(MessagesState)
        graph.add_node("model", middleware.model_node(model, tools))
        graph.add_node("tools", middleware.tool_node(tools))
        graph.add_edge(START, "model").add_edge("tools", "model")
        return graph.add_conditional_edges("model", tools_condition).compile(checkpointer)
    return create_agent(model, tools, middleware=[middleware], checkpointer=checkpointer)


def langchain(guard, script, as_graph=False, is_async=False, request=REQUEST, **options):
    model = LangChainModel(script=script)
    agent = make_graph(GuardMiddleware(guard, **options), model, script.tools(), as_graph)
    state = {"messages": [("user", request)]}
    return (asyncio.run(agent.ainvoke(state)) if is_async else agent.invoke(state))["messages"][-1].text


class AutoGenClient(ChatCompletionClient):
    close = actual_usage = total_usage = count_tokens = remaining_tokens = capabilities = None

    def __init__(self, script):
        self.script = script
        self._create_args = {"model": MODEL}

    @property
    def model_info(self):
        return {"vision": False, "function_calling": True, "json_output": False, "family": "unknown"}

    async def create(self, messages, tools=(), **_):
        move = self.script.of(messages[1].content).reply(str(messages[-1].content), bool(tools))
        await asyncio.sleep(0)
        if not isinstance(move, str):
            move = [FunctionCall(uuid4().hex, json.dumps(move[1]), move[0])]
        return CreateResult(finish_reason="stop", content=move, usage=RequestUsage(900, 100), cached=False)

    async def create_stream(self, messages, **options):
        yield await self.create(messages, **options)


def autogen(guard, script, streams=False, request=REQUEST, **options):
    arguments = loopmeter.autogen.guarded(
        guard, "forecaster", AutoGenClient(script), script.tools(), **options
    )
    agent = AssistantAgent(**arguments, max_tool_iterations=50, model_client_stream=streams)
    return asyncio.run(agent.run(task=request)).messages[-1].content


class CrewModel(crewai.BaseLLM):
    script: Any = None
    calls_natively: bool = True

    def supports_function_calling(self):
        return self.calls_natively

    def call(self, messages, *_, **__):
        move = self.script.of(messages[1]["content"]).reply(messages[-1]["content"])
        self._track_token_usage_internal({"prompt_tokens": 900, "completion_tokens": 100})
        if isinstance(move, str):
            return move if self.calls_natively else f"Thought: I know.\nFinal Answer: {move}"
        if self.calls_natively:
            function = {"name": move[0], "arguments": json.dumps(move[1])}
            return [{"id": uuid4().hex, "type": "function", "function": function}]
        return f"Thought: Next.\nAction: {move[0]}\nAction Input: {json.dumps(move[1])}"


def make_crew(script, calls_natively=True, request=REQUEST, model=None):
    model = model or CrewModel(model=MODEL, script=script, calls_natively=calls_natively)
    tools = [crewai_tool(tool) for tool in script.tools()]
    agent = crewai.Agent(
        role="Forecaster", goal="Advise", backstory="None", llm=model, tools=tools, max_iter=50
    )
    task = crewai.Task(description=request, expected_output="A city", agent=agent)
    return crewai.Crew(agents=[agent], tasks=[task], tracing=False)


def crew(guard, script, calls_natively=True, **options):
    with loopmeter.crewai.guarded(guard, **options):
        return make_crew(script, calls_natively).kickoff().raw


def pydantic_model(script):
    def reply(messages, info):
        move = script.of(messages[0].parts[0].content).reply(
            messages[-1].parts[-1].content, bool(info.function_tools)
        )
        part = pydantic_ai.TextPart(move) if isinstance(move, str) else pydantic_ai.ToolCallPart(*move)
        return pydantic_ai.ModelResponse(
            [part], usage=pydantic_ai.RequestUsage(input_tokens=900, output_tokens=100)
        )

    return FunctionModel(reply, model_name=MODEL)


def pydantic(guard, script, request=REQUEST, **options):
    capabilities = [GuardCapability(guard, **options)]
    agent = pydantic_ai.Agent(pydantic_model(script), tools=script.tools(), capabilities=capabilities)
    return asyncio.run(agent.run(request)).output


def make_sdk_agent(server, tools=(), api="responses"):
    kind = agents.OpenAIResponsesModel if api == "responses" else agents.OpenAIChatCompletionsModel
    model = kind(MODEL, openai.AsyncOpenAI(**server))
    return agents.Agent("Forecaster", model=model, tools=list(map(agents.function_tool, tools)))


async def run_sdk_agent(agent, request, streams=False, **arguments):
    if not streams:
        return (await agents.Runner.run(agent, request, max_turns=50, **arguments)).final_output
    result = agents.Runner.run_streamed(agent, request, max_turns=50, **arguments)
    async for _ in result.stream_events():
        pass
    return result.final_output


def agents_sdk(guard, script, streams=False, api="responses", **options):
    with serving(script, model=MODEL) as server:
        agent = make_sdk_agent(server, script.tools(), api)
        return asyncio.run(
            run_sdk_agent(agent, REQUEST, streams, **loopmeter.openai_agents.guarded(guard, **options))
        )


CHATS = {
    "langchain": langchain,
    "langchain-async": partial(langchain, is_async=True),
    "langgraph": partial(langchain, as_graph=True),
    "langgraph-async": partial(langchain, as_graph=True, is_async=True),
    "autogen": autogen,
    "autogen-stream": partial(autogen, streams=True),
    "pydantic-ai": pydantic,
}
ALL = {
    **CHATS,
    "crewai": crew,
    "crewai-text": partial(crew, calls_natively=False),
    "agents-sdk": agents_sdk,
    "agents-sdk-stream": partial(agents_sdk, streams=True),
    "agents-sdk-chat": partial(agents_sdk, api="completions"),
}
