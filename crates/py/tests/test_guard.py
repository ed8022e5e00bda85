import asyncio
import json
import pickle
import runpy
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest

from loopmeter import (
    BudgetError,
    DelegationError,
    EscalatedError,
    Guard,
    InputError,
    LoopError,
    Router,
    Step,
    analyze,
)

STUCK = {"calls": [{"name": "get_order", "arguments": {"id": 7}, "result": "Error: unreachable"}]}
SNIPPET = Path("snippets/guard.py").absolute()


def run_until_stopped(guard):
    with pytest.raises(LoopError) as stop:
        for _ in range(100):
            guard.before_model()
            guard.after_step(STUCK)
    return stop.value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_snippet_runs(tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    Path("policy.json").write_text('{"limits": {"steps": 2}}', encoding)
    agent = SimpleNamespace(done=False, step=lambda _: STUCK)
    with pytest.raises(BudgetError, match="2 steps"):
        runpy.run_path(SNIPPET, {"agent": agent})


def test_a_stop_crosses_processes_with_its_handoff():
    stop = pickle.loads(pickle.dumps(run_until_stopped(Guard())))
    assert (stop.handoff.code, str(stop)) == ("tool-retry", stop.handoff.why)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Guard({"limit": {}}), "unknown key `limit`"),
        (lambda: Guard({"limits": {"cost_usd": 5}}, model="my-local-model"), "no price for my-local-model"),
        (lambda: Guard(alert_to=[{"service": "slack", "url": ""}]), "URL"),
        (lambda: Guard().after_step({"tool_calls": []}), "tool_calls"),
        (lambda: Guard().after_step({"usage": {"input": 5, "ouput": 1}}), "usage.ouput"),
        (lambda: Guard().after_step({"usage": {"input": -5}}), "usage.input"),
        (lambda: Guard().after_step({"usage": {"prompt_tokens": "1.2k"}}), "usage.prompt_tokens"),
        (lambda: Guard().after_step({"calls": [{"name": "a"}, {"name": 7}]}), r"calls\[1\].name"),
        (lambda: Guard().after_step({"calls": "read"}), "calls"),
        (lambda: Guard().after_step({"time": "noon"}), "time"),
        (lambda: Guard().after_step({"response": "Hello"}), "response"),
        (lambda: Guard().after_tool({"name": "read", "failed": "yes"}), "failed"),
        (lambda: Guard().before_tool(None), "name"),
        (lambda: Guard().resume(-1), "steps"),
        (lambda: Guard(observe_only="yes"), "observe_only"),
        (lambda: Router().admit({"sender": 1, "recipient": "b", "kind": "c"}), "sender"),
        (lambda: Guard().start("Go.", "one item"), "checklist"),
        (lambda: Guard().trace(), "record"),
        (lambda: analyze("not a trace"), "trace"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_any_result_can_be_reported():
    guard = Guard(record=True)
    for result in ["bad byte \udcff", {"due": date(2027, 1, 2)}, b"raw", KeyError("id")]:
        guard.after_step({"output": None, "calls": [{"name": "read", "result": result}]})
    results = [step["calls"][0]["result"] for step in json.loads(guard.trace())["steps"]]
    assert results == ["bad byte ?", '{"due": "2027-01-02"}', "\"b'raw'\"", "\"KeyError: 'id'\""]


def test_a_float_time_and_a_null_field_are_fine():
    guard = Guard(record=True)
    guard.after_step(dict.fromkeys(Step.__annotations__))
    for time in (1798761600000.4, 1798761600.0):
        guard.after_step({"time": time, "calls": [{"name": "read", "arguments": None, "failed": None}]})
    assert [step["time"] for step in json.loads(guard.trace())["steps"][1:]] == [1798761600000] * 2


def test_a_step_that_holds_itself_is_refused():
    step = {}
    step["response"] = step
    with pytest.raises(InputError, match="response"):
        Guard().after_step(step)


def test_a_last_step_that_gets_no_result_is_recorded(tmp_path):
    Guard(record=tmp_path / "run.jsonl").after_model({"calls": [{"name": "hand_off"}]})
    assert analyze((tmp_path / "run.jsonl").read_text())[0]["steps"] == 1


@pytest.mark.parametrize("passes", [True, False])
def test_an_asynchronous_verifier_is_waited_for(passes):
    async def verify(_):
        await asyncio.sleep(0)
        return passes

    async def inside_a_loop(guard):
        with pytest.raises(InputError, match="afinish"):
            guard.finish("Done.", verify)
        assert guard.metrics().state == "running"
        return await guard.afinish("Done.", verify)

    assert Guard().finish("Done.", verify) is passes
    assert asyncio.run(inside_a_loop(Guard())) is passes


def test_a_confidence_that_is_no_number_escalates():
    assert not Guard().finish("Done.", lambda _: True, float("nan"))


def test_a_streamed_trace_replays_alike(tmp_path):
    stop = run_until_stopped(Guard(record=tmp_path / "run.jsonl"))
    assert analyze((tmp_path / "run.jsonl").read_text())[0]["stop_step"] == stop.handoff.step


def test_finishing_and_overriding():
    guard = Guard()
    guard.start("Fix it.", ["tests"])
    assert not guard.finish("Fixed.", lambda _: True)
    assert guard.check_off("tests", "41 passed")
    with pytest.raises(ZeroDivisionError):
        guard.finish("Fixed.", lambda _: 1 / 0)
    assert guard.metrics().state == "running"
    assert guard.finish("Fixed.", lambda _: guard.metrics().state == "verifying", confidence=0.9)
    guard.stop("enough")
    with pytest.raises(EscalatedError, match="enough"):
        guard.before_tool("read")
    guard.resume(1)
    assert guard.before_tool("read")
    guard.reset()
    assert guard.remaining() == Guard().remaining()


def test_threads_share_one_budget():
    guard = Guard({"sensitivity": 0, "limits": {"steps": 400}, "live": {"max_sub_agents": 8}})

    def work(agent):
        with pytest.raises(BudgetError):
            while True:
                agent.before_model()
                agent.after_step(STUCK)

    agents = [guard.delegate("worker") for _ in range(8)]
    with pytest.raises(DelegationError):
        guard.delegate("one too many")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, agents))
    assert guard.metrics().steps == 400


def test_a_forwarded_message_dies_at_the_hop_limit():
    router, message = (
        Router({"live": {"messages": {"max_hops": 3}}}),
        {"sender": "a", "recipient": "b", "kind": "ping"},
    )
    while message := router.admit(message):
        router.progress("b")
    [letter] = router.take_dead_letters().letters
    assert (letter["cause"], letter["envelope"]["hops"], router.stalled()) == ("too_many_hops", 3, [])


@pytest.mark.parametrize(("embed", "state"), [(lambda _: (3, 4), "stopped_on_stagnation"), (len, "running")])
def test_an_embedding_function_finds_rewordings_and_a_broken_one_harms_nothing(embed, state):
    guard = Guard(embed=embed)
    for body in (
        "Your parcel is delayed.",
        "The package runs late.",
        "This shipment lags behind.",
        "Expect a slower delivery.",
        "We missed our date.",
    ):
        call = {"name": "send_email", "arguments": {"to": "ana", "body": body}, "result": "Sent."}
        guard.after_step({"calls": [call]})
    assert guard.metrics().state == state
