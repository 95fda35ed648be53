"""Plays a steady mix of queries, edits, forks and uploads, and watches memory.

Usage: python3 benches/load/soak.py PATH_TO_GRIDROUTE [SECONDS] [REQUESTS_A_SECOND]
"""

import asyncio
import os
import random
import statistics
import sys
from collections import Counter

from client import Client, marsh, paced, request, serving

SIDE = 128
MAP = marsh(SIDE)
MOST_GROWTH = 0.05
GAUGES = ("gridroute_memory_used_bytes", "process_resident_memory_bytes")
DICE = random.Random(1)


def point() -> list[int]:
    return [DICE.randrange(SIDE), DICE.randrange(SIDE)]


def next_request(number: int) -> bytes:
    route = {"map": "live", "start": point(), "goal": point()}
    match number % 100:
        case 0:
            return request("PUT /maps/replaced", MAP)
        case 10 | 60:
            return request(f"PUT /maps/match-{number}", {"from": "live", "ttl_s": 3})
        case 20:
            queries = [{"start": point(), "goal": point()} for _ in range(20)]
            return request("POST /paths", {"map": "replaced", "queries": queries})
        case 30:
            field = {"map": "live", "goals": [point()]}
            return request("POST /flow-field", field, "Accept-Encoding: gzip\r\n")
        case 40 | 90:
            return request("POST /path", route | {"terrain": {"~": 1 + DICE.random()}})
        case 50:
            return request("POST /path", route | {"map": f"missing-{number}"})
        case 70 | 80:
            return request("POST /path", route, "Connection: close\r\n")
        case turn if turn % 10 == 5:
            edit = {"at": point(), "tile": DICE.choice(".~")}
            return request("PATCH /maps/live", {"edits": [edit]})
        case _:
            return request("POST /path", route)


async def main(port: int, seconds: float, rate: float) -> bool:
    client = Client(port)
    for name in ("live", "replaced"):
        await client.send(request(f"PUT /maps/{name}", MAP))
    statuses: Counter[int] = Counter()
    samples: list[dict[str, float]] = []

    async def play(number: int) -> None:
        statuses[(await client.send(next_request(number)))[0]] += 1

    async def sample(_: int) -> None:
        samples.append(await client.metrics())

    await asyncio.gather(paced(rate, seconds, play), paced(2, seconds, sample))
    client.close()
    print(f"{seconds:.0f} s; answers by status: {dict(statuses)}")
    flat, size = set(statuses) <= {200, 201, 404}, len(samples) // 5
    for gauge in GAUGES:
        values = [sample[gauge] / 2**20 for sample in samples]
        fifths = [statistics.median(values[i * size :][:size]) for i in range(5)]
        # In the first fifth, buffers and caches are still filling.
        growth = fifths[4] / fifths[1] - 1
        print(f"{gauge}, MiB in each fifth:", *(f"{mib:.1f}" for mib in fifths))
        print(f"  second to last: {growth:+.1%} (target under {MOST_GROWTH:.0%})")
        flat &= growth < MOST_GROWTH
    return flat


if __name__ == "__main__":
    duration = float(sys.argv[2]) if len(sys.argv) > 2 else 600
    pace = float(sys.argv[3]) if len(sys.argv) > 3 else 100
    with serving(os.path.abspath(sys.argv[1])) as server:
        sys.exit(0 if asyncio.run(main(server, duration, pace)) else 1)
