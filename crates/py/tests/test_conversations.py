"""One guard, passed to an adapter that serves many conversations."""

import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import drivers
import pytest
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Send
from scripted import CITIES, MAIL, Script, Scripts

import loopmeter.autogen
import loopmeter.crewai
from loopmeter import Guard, LoopError, _conversations, analyze
from loopmeter.langchain import GuardMiddleware


def mailing():
    return Script([*(("get_weather", {"city": city}) for city in CITIES), MAIL, "Ana knows."])


def mixed():
    return Scripts({"<loop>": Script.looping(), **{f"<{number}>": mailing() for number in range(8)}})


def make_agent(guard, script, as_graph=False, checkpointer=None):
    middleware = guard if isinstance(guard, GuardMiddleware) else GuardMiddleware(guard)
    model = drivers.LangChainModel(script=script)
    return drivers.make_graph(middleware, model, script.tools(), as_graph, checkpointer)


def thread(name):
    return {"configurable": {"thread_id": name}}


def langchain(guard, scripts, as_graph=False, has_threads=False):
    agent = make_agent(guard, scripts, as_graph, InMemorySaver() if has_threads else None)
    return lambda name: agent.invoke({"messages": [name]}, thread(name) if has_threads else None)


SERVERS = {
    "langchain": langchain,
    "langchain-threads": lambda *given: langchain(*given, has_threads=True),
    "langgraph": lambda *given: langchain(*given, as_graph=True),
    "langgraph-threads": lambda *given: langchain(*given, as_graph=True, has_threads=True),
    "autogen": lambda guard, scripts: lambda name: drivers.autogen(guard, scripts, request=name),
    "crewai": lambda guard, scripts: lambda name: kick_off(guard, drivers.make_crew(scripts, request=name)),
}


def kick_off(guard, crew):
    with loopmeter.crewai.guarded(guard):
        crew.kickoff()


@pytest.mark.parametrize("serve", SERVERS.values(), ids=SERVERS)
@pytest.mark.parametrize("threads", [1, 4])
def test_each_conversation_fares_as_it_would_alone(serve, threads):
    alone, scripts, alerts = mixed(), mixed(), []
    with pytest.raises(LoopError):
        serve(Guard(), alone)("<loop>")
    converse = serve(Guard(on_alert=alerts.append), scripts)
    with ThreadPoolExecutor(threads) as pool:
        errors = [run.exception() for run in [pool.submit(converse, name) for name in scripts.scripts]]
    assert isinstance(errors[0], LoopError) and errors[1:] == [None] * 8
    assert len(scripts.scripts["<loop>"].prompts) == len(alone.scripts["<loop>"].prompts)
    assert len(set(scripts.keys)) == 8 and len({alert.run for alert in alerts}) == 1


def guards_alive():
    gc.collect()
    return sum(type(thing) is Guard for thing in gc.get_objects())


@pytest.mark.parametrize("name", ["langchain", "langgraph", "langgraph-threads", "autogen"])
def test_guards_are_freed(name, monkeypatch):
    monkeypatch.setattr(_conversations, "KEPT", 3)
    before, converse = guards_alive(), SERVERS[name](Guard(), Script(repeat("Hello.")))
    for number in range(20):
        converse(f"Greet guest {number}.")
    assert guards_alive() - before <= (4 if "threads" in name else 2)


@pytest.mark.parametrize("has_thread", [False, True])
def test_a_loop_across_the_turns_of_a_conversation_is_stopped(has_thread):
    script = Script(repeat("I cannot do that."))
    agent, history = make_agent(Guard(), script, checkpointer=InMemorySaver() if has_thread else None), []
    with pytest.raises(LoopError):
        for number in range(50):
            state = agent.invoke({"messages": [*history, "Go on."]}, thread("a") if has_thread else None)
            history = [] if has_thread else state["messages"]
            agent.invoke({"messages": ["Go on."]}, thread(number) if has_thread else None)


def test_the_given_guard_stands_for_the_latest_conversation():
    guard, scripts = Guard(), Scripts({"short": Script(["Hello.", "Bye."]), "long": Script.healthy()})
    middleware = GuardMiddleware(guard)
    agent, steps = make_agent(middleware, scripts, checkpointer=InMemorySaver()), []
    for name in ("short", "long", "short"):
        agent.invoke({"messages": [name]}, thread(name))
        steps.append(guard.metrics().steps)
    assert (steps, middleware.guard_for("long").metrics().steps) == ([1, 4, 2], 4)


@pytest.mark.parametrize("serve", SERVERS.values(), ids=SERVERS)
def test_a_task_that_is_started_by_hand_goes_to_the_next_conversation(serve):
    guard = Guard()
    converse = serve(guard, mixed())
    for name in ("<1>", "<2>"):
        guard.start(name, ["forecast sent"])
        converse(name)
        assert guard.handoff().not_done == ["forecast sent"]
    assert guard.metrics().tokens == 10_000


def test_conversations_that_share_a_file_replay_apart(tmp_path):
    converse = langchain(Guard(record=tmp_path / "runs.jsonl"), mixed())
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(converse, ["<1>", "<2>", "<3>"]))
    assert [report["steps"] for report in analyze((tmp_path / "runs.jsonl").read_text())] == [5, 5, 5]


def test_parallel_branches_are_judged_apart_on_one_budget():
    guard, scripts = Guard(record=True), Scripts({f"<{number}>": Script.healthy() for number in range(6)})
    graph = StateGraph(MessagesState).add_node("worker", make_agent(guard, scripts))
    graph.add_conditional_edges(START, lambda _: [Send("worker", {"messages": [n]}) for n in scripts.scripts])
    graph.compile().invoke({"messages": []})
    metrics = guard.metrics()
    assert (metrics.state, metrics.nudges, metrics.tokens, metrics.tool_calls) == ("running", 0, 24_000, 18)


@pytest.mark.parametrize("is_delegated", [True, False])
@pytest.mark.parametrize("run", [drivers.langchain, drivers.autogen])
def test_an_agent_inside_a_tool_draws_on_the_conversation_that_calls_it(run, is_delegated):
    guard = Guard()
    helper = guard.delegate("helper") if is_delegated else guard

    def ask_helper() -> str:
        """Asks a colleague."""
        return run(helper, Script(["Lima."]), request="Which city?")

    model = drivers.LangChainModel(script=Script([("ask_helper", {}), "Go to Lima."] * 3))
    agent = drivers.make_graph(GuardMiddleware(guard), model, [ask_helper])
    for _ in range(3):
        agent.invoke({"messages": [drivers.REQUEST]})
        assert guard.metrics().tokens == 3000


def test_each_autogen_team_has_one_guard():
    guard, script = Guard(), Script(map("Verse {}.".format, range(6)))
    for _ in range(2):
        agents = [
            AssistantAgent(
                **loopmeter.autogen.guarded(guard, name, drivers.AutoGenClient(script), script.tools())
            )
            for name in ("writer", "critic")
        ]
        asyncio.run(RoundRobinGroupChat(agents, max_turns=3).run(task="Write a poem."))
        assert guard.metrics().steps == 3


@pytest.mark.parametrize("at_once", [False, True])
def test_copies_of_a_crew_that_share_an_llm_are_judged_and_counted_apart(at_once):
    scripts = Scripts({f"<{number}>": Script.healthy() for number in range(6)})
    crew, inputs = drivers.make_crew(scripts, request="{name}"), [{"name": name} for name in scripts.scripts]
    with loopmeter.crewai.guarded(Guard({"live": {"max_sub_agents": 2}})) as guard:
        asyncio.run(crew.kickoff_for_each_async(inputs)) if at_once else crew.kickoff_for_each(inputs)
    metrics = guard.metrics()
    assert (metrics.state, metrics.nudges, metrics.steps, metrics.tokens) == ("running", 0, 24, 24_000)
