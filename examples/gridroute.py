"""A gridroute client in the standard library alone. Copy it into your game."""

import http.client
import json
import sys
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]
Point = list[int]


class Problem(Exception):
    """The server refused a request. "No route" is an answer, never a Problem."""

    def __init__(self, document: Json) -> None:
        super().__init__(f"{document['code']}: {document['detail']}")
        self.code: str = document["code"]


class Client:
    """One kept-alive connection. Give each thread its own."""

    def __init__(self, url: str) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        payload = None if body is None else json.dumps(body).encode()
        try:
            status, text = self._exchange(method, path, payload)
        except ConnectionError:
            # The server closes idle connections. Every call that the examples make is
            # safe to repeat.
            self._connection.close()
            status, text = self._exchange(method, path, payload)
        answer: Json = json.loads(text) if text else {}
        if status >= 400:
            raise Problem(answer)
        return answer

    def _exchange(
        self, method: str, path: str, payload: bytes | None
    ) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json"}
        self._connection.request(method, path, payload, headers)
        response = self._connection.getresponse()
        return response.status, response.read()


def from_command_line() -> Client:
    """Connects to the URL in the first argument, or else to a server on this machine."""
    return Client(sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8080")
