import asyncio
import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from test_guard import STUCK, run_until_stopped

from loopmeter import Guard, LoopError

PROGRAM = """import atexit, loopmeter, threading, time
atexit.register(lambda: print(time.time() - stopped))
def run():
    global stopped
    guard = loopmeter.Guard(alert_to=[{to}] * 2)
    while guard.before_model():
        guard.after_step({step})
        stopped = time.time()
"""
AFTER_THE_MAIN_THREAD = """
def refuse(_):
    raise RuntimeError("can't create new thread at interpreter shutdown")
def later():
    threading.main_thread().join()
    threading.Thread.start = refuse  # As early releases of Python 3.12 do.
    run()
threading.Thread(target=later).start()
"""
every_ending = pytest.mark.parametrize("ending", ["run()", AFTER_THE_MAIN_THREAD], ids=["main", "thread"])


@contextmanager
def service(answer):
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            received.append((self.headers["DD-API-KEY"], self.headers["Content-Type"], body["alert_type"]))
            answer(self.wfile)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/hidden", received
        finally:
            server.shutdown()


def run_program(ending, answer):
    with service(answer) as (url, received):
        program = PROGRAM.format(to={"service": "datadog", "key": "secret", "url": url}, step=STUCK)
        ended = subprocess.run([sys.executable, "-c", program + ending], capture_output=True, text=True)
    kinds = ("error", "error", "warning", "warning")
    assert sorted(received) == [("secret", "application/json", kind) for kind in kinds]
    assert "LoopError" in ended.stderr and "hidden" not in ended.stderr
    return ended


@every_ending
@pytest.mark.parametrize("status", [202, 500])
def test_alerts_go_out_though_the_stop_ends_the_program(ending, status):
    ended = run_program(ending, lambda out: out.write(b"HTTP/1.0 %d Status\r\n\r\n" % status))
    assert ("could not send" in ended.stderr) == (status == 500)


@every_ending
def test_a_slow_service_holds_the_exit_for_less_than_five_seconds(ending):
    def drip(out):
        with suppress(OSError):
            for byte in b"HTTP/1.0 202 Accepted\r\n\r\n":
                out.write(bytes([byte]))
                time.sleep(1)

    assert 1 < float(run_program(ending, drip).stdout) < 5


def test_a_callback_that_fails_does_not_break_the_agent(caplog):
    async def fail_later(_):
        raise OverflowError

    run_until_stopped(Guard(on_alert=lambda alert: 1 / 0))
    run_until_stopped(Guard(on_alert=fail_later))
    assert "ZeroDivisionError" in caplog.text and "OverflowError" in caplog.text


@pytest.mark.parametrize("is_in_a_loop", [False, True])
def test_an_asynchronous_callback_finishes_though_the_stop_ends_its_loop(is_in_a_loop):
    severities = []

    async def note(alert):
        await asyncio.sleep(0.01)
        severities.append(alert.severity)

    async def main():
        raise run_until_stopped(Guard(on_alert=note))

    if is_in_a_loop:
        with pytest.raises(LoopError):
            asyncio.run(main())
    else:
        run_until_stopped(Guard(on_alert=note))
    assert sorted(severities) == ["critical", "warning"]
