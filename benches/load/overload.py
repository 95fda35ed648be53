"""Offers four times what the server can answer, and counts what it still answers.

Usage: python3 benches/load/overload.py PATH_TO_GRIDROUTE [SECONDS_A_PHASE]
"""

import asyncio
import os
import resource
import statistics
import sys
import time
from collections import Counter

from client import Client, marsh, paced, request, serving

SIDE = 1024
CORES = os.cpu_count() or 1
TARGET = 0.8
# A shared machine's speed drifts between phases, so the median round counts.
ROUNDS = 5
# The queue takes a quarter of the time limit to fill, and only then is load shed.
WARM_UP = 4.0


def search(reach: int) -> bytes:
    route = {"map": "m", "start": [0, 0], "goal": [reach, reach], "output": "none"}
    return request("POST /path", route | {"algorithm": "dijkstra"})


async def peak_rate(client: Client, message: bytes, seconds: float) -> float:
    """The best rate of callers that each wait for their answer."""

    async def caller(until: float) -> int:
        count = 0
        while time.monotonic() < until:
            count += b'"found"' in (await client.send(message))[1]
        return count

    rates = []
    for per_core in (1, 2, 4):
        began, count = time.monotonic(), per_core * CORES
        callers = [caller(began + seconds / 3) for _ in range(count)]
        rates.append(sum(await asyncio.gather(*callers)) / (time.monotonic() - began))
    return max(rates)


async def overload(client: Client, reach: int, seconds: float) -> float:
    """Gives the successful answers as a share of the peak."""
    message = search(reach)
    peak = await peak_rate(client, message, seconds)
    outcomes: Counter[str] = Counter()
    probes = {"health check": request("GET /healthz"), "short route": search(5)}
    waits: dict[str, list[float]] = {name: [] for name in probes}
    start = time.monotonic() + WARM_UP

    async def load(_: int) -> None:
        status, body = await client.send(message)
        if start <= time.monotonic() < start + seconds:
            outcomes["found" if b'"found"' in body else str(status)] += 1

    async def probe(_: int) -> None:
        for name, small in probes.items():
            began = time.monotonic()
            if (await client.send(small))[0] == 200:
                waits[name].append(1000 * (time.monotonic() - began))

    whole = WARM_UP + seconds
    await asyncio.gather(paced(4 * peak, whole, load), paced(10, whole, probe))
    client.close()
    share = outcomes["found"] / seconds / peak
    each = 1000 * CORES / peak
    print(f"Dijkstra to [{reach}, {reach}], {each:.0f} ms: peak {peak:.0f} a second")
    print(f"  at four times that: {share:.0%} of the peak")
    print(f"  outcomes: {dict(outcomes)}")
    for name, times in waits.items():
        median, worst = statistics.median(times or [0]), max(times, default=0)
        answered = f"{len(times)} of {int(10 * whole)} answered"
        print(f"  {name}: {answered}, median {median:.1f} ms, worst {worst:.0f} ms")
    return share


async def main(port: int, seconds: float) -> bool:
    client = Client(port)
    status, body = await client.send(request("PUT /maps/m", marsh(SIDE)))
    assert status == 201, body
    medians = []
    for reach in (200, 400, SIDE - 1):
        shares = [await overload(client, reach, seconds) for _ in range(ROUNDS)]
        medians.append(statistics.median(shares))
        print(f"Median round: {medians[-1]:.0%} (target {TARGET:.0%})")
    return min(medians) >= TARGET


if __name__ == "__main__":
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    phase = float(sys.argv[2]) if len(sys.argv) > 2 else 6
    flags = ["--store", "memory", "--index-threads", "0"]
    with serving(os.path.abspath(sys.argv[1]), *flags) as server:
        sys.exit(0 if asyncio.run(main(server, phase)) else 1)
