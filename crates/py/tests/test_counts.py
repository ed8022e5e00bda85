"""Real provider clients, against a local server. Every total must equal the importers'."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anthropic
import crewai
import drivers
import openai
import pydantic
import pydantic_ai
import pytest
from anthropic.resources import AsyncMessages
from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.anthropic import AnthropicChatCompletionClient
from autogen_ext.models.cache import ChatCompletionCache
from autogen_ext.models.openai import OpenAIChatCompletionClient
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from scripted import MODEL, Script

import loopmeter.autogen
import loopmeter.crewai
import loopmeter.openai_agents
from loopmeter import Guard, analyze
from loopmeter.langchain import GuardMiddleware
from loopmeter.pydantic_ai import GuardCapability

# The last part of each API's path, with its answer whole and as a stream.
APIS = json.loads(Path("responses.json").read_text())
DEPLOYMENT = "prod-eu"
every_api = pytest.mark.parametrize("api", APIS)
whole_and_streamed = pytest.mark.parametrize("streams", [False, True])


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = APIS[self.path.rpartition("/")[2]]
        kind, body = "application/json", json.dumps(answer["response"])
        if request.get("stream"):
            events = (f"event: {e.get('type', '')}\ndata: {json.dumps(e)}\n\n" for e in answer["events"])
            kind, body = "text/event-stream", "".join(events)
        self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n\r\n{body}".encode())


@pytest.fixture(scope="module")
def server():
    """The options that point a client at it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield {"base_url": f"http://127.0.0.1:{server.server_port}", "api_key": "dummy"}
        server.shutdown()


def assert_counted_as_imported(guard, api):
    [report], metrics = analyze(json.dumps(APIS[api]["response"])), guard.metrics()
    assert report["cost_usd"] > 0
    assert (metrics.tokens, metrics.estimated_tokens) == (50_200, 0)
    assert metrics.cost_usd == pytest.approx(report["cost_usd"])


def call_provider(server, api, streams=False):
    given = {"model": DEPLOYMENT, "stream": streams}
    if api == "messages":
        return anthropic.Anthropic(**server).messages.create(**given, messages=[], max_tokens=9)
    client = openai.OpenAI(**server)
    if api == "responses":
        return client.responses.create(**given, input="")
    return client.chat.completions.create(**given, messages=[])


@every_api
def test_a_step_may_be_or_hold_a_providers_response(server, api):
    response, events = call_provider(server, api), list(call_provider(server, api, streams=True))
    for step in (response, APIS[api]["response"], {"model": DEPLOYMENT, "response": response}):
        guard = Guard()
        guard.after_step(step)
        assert_counted_as_imported(guard, api)
        assert guard.handoff().partial_result == "Go to Lima."
    guard = Guard()
    guard.after_step({"output": "Go to Lima.", "response": events})
    assert_counted_as_imported(guard, api)


def test_a_step_may_hold_a_providers_usage_object(server):
    guard, response = Guard(), call_provider(server, "messages")
    guard.after_step({"model": response.model, "usage": response.usage})
    assert_counted_as_imported(guard, "messages")


def test_further_requests_for_one_step_add_up():
    responses = [APIS[api]["response"] for api in ("messages", "messages")]
    one, both = Guard(), Guard()
    one.after_step(responses[0])
    both.after_step({"response": [responses[0], {**responses[1], "id": "msg_2"}]})
    assert both.metrics().cost_usd == pytest.approx(2 * one.metrics().cost_usd)


def chat_model(server, api, **options):
    if api == "messages":
        return ChatAnthropic(model=DEPLOYMENT, **server, **options)
    return ChatOpenAI(model=DEPLOYMENT, use_responses_api=api == "responses", **server, **options)


@every_api
@whole_and_streamed
@pytest.mark.parametrize("is_async", [False, True])
def test_langchain(server, api, streams, is_async):
    guard, state = Guard(), {"messages": [drivers.REQUEST]}
    agent = create_agent(chat_model(server, api, streaming=streams), middleware=[GuardMiddleware(guard)])
    asyncio.run(agent.ainvoke(state)) if is_async else agent.invoke(state)
    assert_counted_as_imported(guard, api)


@every_api
def test_a_langchain_message_serves_where_the_response_is_not_at_hand(server, api):
    guard = Guard()
    guard.after_step(chat_model(server, api).invoke(drivers.REQUEST))
    assert_counted_as_imported(guard, api)


def run_assistant(guard, client, **options):
    agent = AssistantAgent(**loopmeter.autogen.guarded(guard, "forecaster", client), **options)
    asyncio.run(agent.run(task=drivers.REQUEST))


@pytest.mark.parametrize("api", ["completions", "messages"])
@whole_and_streamed
def test_autogen_through_a_cache(server, api, streams, monkeypatch):
    # AutoGen always sends a temperature, which Anthropic's client no longer takes.
    create = AsyncMessages.create
    monkeypatch.setattr(AsyncMessages, "create", lambda self, temperature, **rest: create(self, **rest))
    make = AnthropicChatCompletionClient if api == "messages" else OpenAIChatCompletionClient
    info = {**drivers.AutoGenClient(None).model_info, "structured_output": False}
    cache, first, again = (
        ChatCompletionCache(make(model=DEPLOYMENT, model_info=info, **server)),
        Guard(),
        Guard(),
    )
    for guard in (first, again):
        run_assistant(guard, cache, model_client_stream=streams)
    assert_counted_as_imported(first, api)
    assert (again.metrics().steps, again.metrics().tokens) == (1, 0)


def test_autogen_finds_the_model_inside_a_cache():
    guard = Guard(record=True)
    run_assistant(guard, ChatCompletionCache(drivers.AutoGenClient(Script([]))))
    assert json.loads(guard.trace())["steps"][0]["model"] == MODEL


@every_api
@whole_and_streamed
def test_crewai(server, api, streams):
    options = {"provider": "anthropic"} if api == "messages" else {"provider": "openai", "api": api}
    model = crewai.LLM(model=DEPLOYMENT, stream=streams, **options, **server)
    with loopmeter.crewai.guarded(Guard()) as guard:
        drivers.make_crew(Script([]), model=model).kickoff()
    assert_counted_as_imported(guard, api)


class City(pydantic.BaseModel):
    name: str


def test_a_last_call_for_structured_output_is_counted_and_judged():
    guard = Guard({"limits": {"tokens": 1000}})
    model = drivers.LangChainModel(script=Script([("City", {"name": "Lima"})]))
    agent = create_agent(model, middleware=[GuardMiddleware(guard)], response_format=ToolStrategy(City))
    assert agent.invoke({"messages": [drivers.REQUEST]})["structured_response"].name == "Lima"
    assert (guard.metrics().tokens, guard.metrics().state) == (1000, "stopped_on_budget")


def test_a_last_call_for_a_hand_off_is_counted():
    guard = Guard()
    run_assistant(guard, drivers.AutoGenClient(Script([("transfer_to_user", {})])), handoffs=["user"])
    assert (guard.metrics().steps, guard.metrics().tokens) == (1, 1000)


@pytest.mark.parametrize("api", ["completions", "responses"])
@whole_and_streamed
def test_the_agents_sdk(server, api, streams):
    guard, agent = Guard(), drivers.make_sdk_agent(server, api=api)
    asyncio.run(
        drivers.run_sdk_agent(agent, drivers.REQUEST, streams, **loopmeter.openai_agents.guarded(guard))
    )
    assert_counted_as_imported(guard, api)
    assert guard.handoff().partial_result == "Go to Lima."


@whole_and_streamed
def test_pydantic_ai(server, streams):
    guard, model = Guard(), AnthropicModel(DEPLOYMENT, provider=AnthropicProvider(**server))
    agent = pydantic_ai.Agent(model, capabilities=[GuardCapability(guard)], model_settings={"max_tokens": 9})

    async def stream():
        async with agent.run_stream(drivers.REQUEST) as result:
            await result.get_output()

    asyncio.run(stream() if streams else agent.run(drivers.REQUEST))
    assert_counted_as_imported(guard, "messages")
