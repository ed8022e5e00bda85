"""The record of effects, shared by real processes."""

import json
import sqlite3
import subprocess
import sys

import pytest

from loopmeter import Guard, InputError

# It prints each order that it sends, with its key, and waits for a line before it reports order `argv[2]`.
BATCH = """
import json, sys
from loopmeter import Guard
guard = Guard(id="invoices", effects=sys.argv[1])
guard.start("Send each customer their invoice.")
for order in range(40):
    guard.before_model()
    call = {"name": "send_email", "arguments": {"to": f"customer{order}@example.com"}}
    permit = guard.before_tool(**call)
    if permit.allowed:
        print(json.dumps([order, permit.key]), flush=True)
        if str(order) == sys.argv[2]:
            input()
    guard.after_step({"calls": [{**call, "result": permit.message or "Sent."}]})
"""
MAIL = {"name": "send_email", "arguments": {"to": "ana@example.com"}}


def start(file, waits_at=None):
    command = [sys.executable, "-c", BATCH, file, str(waits_at)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def sent_by(process):
    lines = process.communicate(timeout=60)[0].splitlines()
    assert process.returncode == 0
    return [json.loads(line) for line in lines]


def test_a_killed_batch_goes_on_and_the_call_under_way_keeps_its_key(tmp_path):
    with start(tmp_path / "effects.db", waits_at=30) as killed:
        before = [json.loads(killed.stdout.readline()) for _ in range(31)]
        killed.kill()
    after = sent_by(start(tmp_path / "effects.db"))
    assert after[0] == before[30]
    assert [order for order, _ in before + after[1:]] == list(range(40))
    assert b"customer" not in (tmp_path / "effects.db").read_bytes()


def test_processes_at_the_same_time_send_each_order_once(tmp_path):
    with start(tmp_path / "effects.db", waits_at=0) as slow:
        assert json.loads(slow.stdout.readline())[0] == 0
        others = [start(tmp_path / "effects.db") for _ in range(3)]
        assert sorted(order for other in others for order, _ in sent_by(other)) == list(range(1, 40))
        slow.kill()


def test_equal_calls_for_several_requests_are_each_remembered(tmp_path):
    def allowed():
        guard = Guard(id="reminders", effects=tmp_path / "effects.db")
        for request in ("Remind Ana of the rent.", "Remind Ana of the party."):
            guard.start(request)
            yield guard.before_tool(**MAIL).allowed
            guard.after_tool({**MAIL, "result": "Sent."})

    assert (list(allowed()), list(allowed())) == ([True, True], [False, False])


def test_a_file_that_fails_refuses_outward_calls_and_raises_an_alert(tmp_path):
    alerts, file = [], tmp_path / "effects.db"
    guard = Guard(id="run", effects=file, on_alert=alerts.append)
    sqlite3.connect(file).execute("DROP TABLE loopmeter_effects").connection.close()
    assert not guard.before_tool(**MAIL).allowed and guard.before_tool("get_weather").allowed
    assert [alert.code for alert in alerts] == ["effect-store"]


def test_a_wrong_set_up_is_named_and_harms_no_file(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Buy milk. " * 100)
    with pytest.raises(InputError, match="not a database"):
        Guard(id="run", effects=notes)
    assert notes.read_text() == "Buy milk. " * 100
    with pytest.raises(InputError, match="needs an `id`"):
        Guard(effects=tmp_path / "effects.db")
