"""A Chat Completions server that answers from a script, in place of a language model.

with scripted_model(calls("add_todo", {"title": "milk"}), "Added.") as model:
    run_cli("ask", url, "add milk", env=model.env)
    assert model.requests[0]["messages"][-1]["content"] == "add milk"
"""

import itertools
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()
"""A reply that never comes."""

_call_ids = itertools.count(1)


@dataclass
class Raw:
    """A reply with this status and body, as they are."""

    status: int
    body: str = ""


def calls(name, arguments=None, *more):
    """A reply that asks for a tool call. `more` are further (name, arguments) pairs. Text arguments go as they are."""
    return {
        "content": None,
        "tool_calls": [
            {
                "id": f"call_{next(_call_ids)}",
                "type": "function",
                "function": {"name": name, "arguments": each if isinstance(each, str) else json.dumps(each or {})},
            }
            for name, each in [(name, arguments), *more]
        ],
    }


@dataclass
class ScriptedModel:
    """A reply is text, `calls(...)`, `Raw(...)`, `HANG`, or a function from the request's body to one of those."""

    replies: list
    """Used once each, in order. A test may add more."""
    default: object
    """The reply once `replies` is empty."""
    url: str = ""
    requests: list = field(default_factory=list)
    """The body of each request so far."""
    headers: list = field(default_factory=list)
    """The headers of each request so far, with lowercase names."""

    @property
    def env(self):
        return {"BOTHWAYS_MODEL": "scripted", "BOTHWAYS_MODEL_URL": self.url}


def _response(request, reply):
    """The status, media type and body for a reply. A token is four characters."""
    if isinstance(reply, Raw):
        return reply.status, "application/json", reply.body
    message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
    used, made = len(json.dumps(request["messages"])) // 4, len(json.dumps(reply)) // 4 + 1
    usage = {"prompt_tokens": used, "completion_tokens": made, "total_tokens": used + made}
    choice = {"index": 0, "finish_reason": "tool_calls" if message.get("tool_calls") else "stop"}
    body = {"id": "chatcmpl-1", "created": 0, "model": request["model"], "usage": usage}
    if not request.get("stream"):
        body |= {"object": "chat.completion", "choices": [{**choice, "message": message}]}
        return 200, "application/json", json.dumps(body)
    if "tool_calls" in message:
        message["tool_calls"] = [{"index": index, **each} for index, each in enumerate(message["tool_calls"])]
    body |= {"object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
    return 200, "text/event-stream", f"data: {json.dumps(body)}\n\ndata: [DONE]\n\n"


@contextmanager
def scripted_model(*replies, default=None):
    """Serve the script on loopback, from a thread. Past its end, and with no `default`, the server answers 500."""
    model = ScriptedModel(list(replies), Raw(500, "The script has ended.") if default is None else default)
    stopping, lock = threading.Event(), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            with lock:
                model.requests.append(request)
                model.headers.append({name.lower(): value for name, value in self.headers.items()})
                if self.path != "/v1/chat/completions":
                    reply = Raw(404, "No such path.")
                else:
                    reply = model.replies.pop(0) if model.replies else model.default
            reply = reply(request) if callable(reply) else reply
            if reply is HANG:
                stopping.wait()
                return
            status, media_type, body = _response(request, reply)
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("content-type", media_type)
                self.send_header("content-length", str(len(body.encode())))
                self.end_headers()
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}/v1"
        thread = threading.Thread(target=server.serve_forever, args=[0.05])
        thread.start()
        try:
            yield model
        finally:
            stopping.set()
            server.shutdown()
            thread.join()
