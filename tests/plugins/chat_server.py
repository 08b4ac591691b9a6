"""An OpenAI-compatible server on loopback, which keeps what it was sent."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

PREFIXES = ("OPENAI", "AZURE_OPENAI", "LM_STUDIO", "OLLAMA", "GOOGLE_GEMINI", "ANTHROPIC")


def completion(content):
    return 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})


def descriptions(question):
    return {column["name"]: f"About {question['node']} {column['name']}." for column in question["columns"]}


class ChatServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        # From a question to a status and a body.
        self.reply = lambda question: completion(json.dumps(descriptions(question)))

    @property
    def environment(self):
        """Every provider points here, and none of the developer's own settings counts."""
        url = f"http://127.0.0.1:{self.server_port}"
        return {
            **{f"{prefix}_BASE_URL": f"{url}/{prefix.lower()}" for prefix in PREFIXES},
            **{f"{prefix}_{name}": "" for prefix in PREFIXES for name in ("API_KEY", "MODEL")},
            **dict.fromkeys(("LLM_PROVIDER", "OSMOSIS_LLM_MAX_SQL_CHARS", "OSMO_LLM_TIMEOUT"), ""),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        }

    def asked(self):
        """Each column that a request named, as the request gave it."""
        questions = (request.question for request in self.requests)
        return {f"{one['node']}.{column['name']}": column for one in questions for column in one["columns"]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        body = json.loads(text)
        question = json.loads(body["messages"][-1]["content"])
        self.server.requests.append(
            SimpleNamespace(path=self.path, headers=self.headers, text=text, model=body["model"], question=question)
        )
        status, answer = self.server.reply(question)
        # The client may have timed out.
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(answer.encode())))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(answer.encode())

    def log_message(self, *arguments):
        pass
