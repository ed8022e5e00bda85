"""A scripted model behind each provider's API, whole or streamed, on a local server."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from scripted import MODEL


def chat(move, call_id, model):
    usage = {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000}
    message = {"role": "assistant", "content": move}
    if not isinstance(move, str):
        call = {"index": 0, "id": call_id, "type": "function", "function": function(move)}
        message = {"role": "assistant", "tool_calls": [call]}
    head = {"id": uuid4().hex, "model": model, "object": "chat.completion.chunk"}
    choice = {"index": 0, "finish_reason": "stop"}
    events = [{**head, "choices": [{**choice, "delta": message}]}, {**head, "choices": [], "usage": usage}]
    whole = {**head, "object": "chat.completion", "choices": [{**choice, "message": message}], "usage": usage}
    return whole, events


def responses(move, call_id, model):
    usage = {"input_tokens": 900, "output_tokens": 100, "total_tokens": 1000}
    text = [{"type": "output_text", "text": move, "annotations": []}]
    item = {"type": "message", "id": uuid4().hex, "role": "assistant", "status": "completed", "content": text}
    if not isinstance(move, str):
        item = {"type": "function_call", "call_id": call_id, **function(move)}
    head = {"id": uuid4().hex, "object": "response", "model": model, "output": []}
    whole = {**head, "output": [item], "usage": usage}
    return whole, [
        {"type": "response.created", "response": head},
        {"type": "response.completed", "response": whole},
    ]


def messages(move, call_id, _):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 500, "cache_creation_input_tokens": 300}
    head = {"id": uuid4().hex, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
    if isinstance(move, str):
        block, empty, delta = (
            {"type": "text", "text": move},
            {"text": ""},
            {"type": "text_delta", "text": move},
        )
    else:
        block, empty = {"type": "tool_use", "id": call_id, "name": move[0], "input": move[1]}, {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(move[1])}
    end = {"stop_reason": "end_turn" if isinstance(move, str) else "tool_use"}
    events = [
        {"type": "message_start", "message": {**head, "content": [], "usage": {**usage, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {**block, **empty}},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": {"output_tokens": 100}},
        {"type": "message_stop"},
    ]
    return {**head, **end, "content": [block], "usage": {**usage, "output_tokens": 100}}, events


def function(move):
    return {"name": move[0], "arguments": json.dumps(move[1])}


APIS = {"completions": chat, "responses": responses, "messages": messages}


@contextmanager
def serving(script, log=None, statuses=(), model=MODEL):
    """Yields the options that point a client at it. The first requests fail with `statuses`."""
    statuses = iter(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if status := next(statuses, None):
                self.wfile.write(f"HTTP/1.0 {status} No\r\nretry-after-ms: 1\r\n\r\n".encode())
                return
            listed = request.get("messages") or request["input"]
            own, last = script.of(json.dumps(listed)), listed[-1].get("content", "")
            move = own.reply(last, request.get("tool_choice") not in ("none", {"type": "none"}))
            # Like some local models, it numbers its calls from 1 in every conversation.
            api = APIS[self.path.rpartition("/")[2].partition("?")[0]]
            whole, events = api(move, f"call_{len(own.prompts)}", model)
            if log is not None:
                log.append({"request": request, "response": whole})
            kind, body = "application/json", json.dumps(whole)
            if request.get("stream"):
                lines = (f"event: {e.get('type', '')}\ndata: {json.dumps(e)}\n\n" for e in events)
                kind, body = "text/event-stream", "".join(lines)
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n\r\n{body}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield {"base_url": f"http://127.0.0.1:{server.server_port}", "api_key": "dummy"}
        finally:
            server.shutdown()
