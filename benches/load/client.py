"""A server on loopback, and a small HTTP client that costs little CPU."""

import asyncio
import json
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager


@contextmanager
def serving(binary: str, *flags: str) -> Iterator[int]:
    """Runs the server in an empty folder, and gives its port."""
    # Callers are on other machines in real use. Here busy workers would starve them,
    # and they would fall behind their pace and then connect in thousands.
    command = ["nice", binary, "--listen", "127.0.0.1:0", "--log", "warn", *flags]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, env={}) as server,
    ):
        try:
            assert server.stdout
            yield int(server.stdout.readline().rsplit(b":", 1)[1])
        finally:
            server.terminate()


def request(call: str, body: object = None, headers: str = "") -> bytes:
    text = "" if body is None else json.dumps(body)
    head = f"{call} HTTP/1.1\r\nHost: load\r\n{headers}Content-Length: {len(text)}"
    return f"{head}\r\n\r\n{text}".encode()


def marsh(side: int) -> dict[str, object]:
    """A map of uneven cost with no walls, so that every route exists."""
    rows = [
        "".join(".~"[(x * x + 3 * y) % 7 < 3] for x in range(side)) for y in range(side)
    ]
    return {"rows": rows, "terrain": {"~": 3}}


class Client:
    """Opens a connection whenever all that it has are busy."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def send(self, message: bytes) -> tuple[int, bytes]:
        if self.idle:
            reader, writer = self.idle.pop()
        else:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(message)
        head = await reader.readuntil(b"\r\n\r\n")
        length = head.partition(b"content-length: ")[2].partition(b"\r")[0]
        body = await reader.readexactly(int(length or 0))
        if b"connection: close" in head:
            writer.close()
        else:
            self.idle.append((reader, writer))
        return int(head[9:12]), body

    async def metrics(self) -> dict[str, float]:
        _, page = await self.send(request("GET /metrics"))
        lines = (line.rsplit(" ", 1) for line in page.decode().splitlines())
        return {name: float(value) for name, value in lines if name[0] != "#"}

    def close(self) -> None:
        while self.idle:
            self.idle.pop()[1].close()


async def paced(
    rate: float, seconds: float, action: Callable[[int], Awaitable[None]]
) -> None:
    """Begins `rate` actions a second, however slowly the earlier ones end."""

    async def act(number: int) -> None:
        await action(number)

    began = time.monotonic()
    async with asyncio.TaskGroup() as actions:
        for number in range(int(rate * seconds)):
            if (early := began + number / rate - time.monotonic()) > 0:
                await asyncio.sleep(early)
            actions.create_task(act(number))
