"""A scripted model server on loopback, for faults and plumbing. It speaks both protocols."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "scripted"


def answer(option, **arguments):
    chosen = {"name": option, **arguments} if arguments else option
    return json.dumps({"reason": "scripted", "answer": chosen})


def plan(**steps):
    """Each tool with its one argument, or with None."""
    names = {"forward": "metres", "turn_left": "degrees", "back_up": "metres"}
    listed = [{"name": t, **({names[t]: value} if value else {})} for t, value in steps.items()]
    return json.dumps({"steps": listed})


def offered(body):
    """The options in a request's schema."""
    schema = body.get("format") or body["response_format"]["json_schema"]["schema"]
    fields = schema["properties"]
    chosen = fields["steps"]["items"] if "steps" in fields else fields["answer"]
    calls = chosen.get("anyOf", ())
    return sorted(call["properties"]["name"]["const"] for call in calls) or chosen["enum"]


class Exchange(BaseHTTPRequestHandler):
    """One request. A step of the script is a text, or a function of this that may return one."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server, model = self.server, self.body["model"]
        with suppress(ConnectionError):
            if model not in server.models:
                self.send(404, {"error": f"model '{model}' not found"})
            elif self.path == "/api/show":
                self.send(
                    200, {"capabilities": server.models[model], **server.shown.get(model, {})}
                )
            elif self.path == "/api/generate":
                server.loads.append(self.body)
                self.send(200, {"response": "", "done": True})
            elif self.body["messages"][-1]["content"] == "Ready?":
                self.say("")
            else:
                self._play()

    def _play(self):
        self.server.requests.append(self)
        script = self.server.script
        step = script.pop(0) if len(script) > 1 else script[0]
        text = step(self) if callable(step) else step
        if text is not None:
            self.say(text)

    @property
    def text(self):
        return json.dumps(self.body["messages"], ensure_ascii=False)

    def say(self, text, ending="stop"):
        message = {"role": "assistant", "content": text}
        if self.path == "/api/chat":
            counts = {"prompt_eval_count": 100, "eval_count": 10}
            self.send(200, {"message": message, "done_reason": ending, **counts})
        else:
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            choice = {"message": message, "finish_reason": ending}
            self.send(200, {"choices": [choice], "usage": usage})

    def send(self, status, body, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.begin(status, **{"content_length": len(data), **headers})
        self.wfile.write(data)

    def begin(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def pause(self, seconds):
        """False once the server is closing."""
        return not self.server.closing.wait(seconds)


def hang(exchange):
    exchange.pause(None)


def drip(exchange):
    exchange.begin(200, content_length=10**6)
    while exchange.pause(0.05):
        exchange.wfile.write(b" ")


def flood(exchange):
    exchange.begin(200)
    while exchange.pause(0):
        exchange.wfile.write(b" " * 65536)


def status(code, body="no", **headers):
    return lambda exchange: exchange.send(code, {"error": body}, **headers)


def slow(seconds, text):
    return lambda exchange: text if exchange.pause(seconds) else None


class ModelServer(ThreadingHTTPServer):
    """Plays its script step by step, and the last step for ever."""

    request_queue_size = 64

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.script = list(script)
        self.models = {MODEL: ["completion"]}
        self.shown = {}  # what else /api/show tells of a model
        self.requests, self.loads = [], []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def settings(self, backend="ollama", **more):
        url = f"http://127.0.0.1:{self.server_port}{'/v1' if backend == 'openai' else ''}"
        return {"backend": backend, "url": url, "model": MODEL, **more}


@contextmanager
def dead_url():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
