"""500 monsters chase a player, with one batch a tick over one kept-alive connection.

Usage: python3 examples/game_loop.py [URL]
"""

import random
import statistics
import time

from gridroute import Client, Point, from_command_line

MAP = "example-dungeon"
ROOM = 12
SIDE = 8 * ROOM
MONSTERS = 500
MAX_TICKS = 400


def is_wall(x: int, y: int) -> bool:
    """Square rooms, with a door in the middle of each wall."""
    across, down = x % ROOM, y % ROOM
    return (across == 0 or down == 0) and ROOM // 2 not in (across, down)


def advance(client: Client, monsters: list[Point], player: Point) -> list[Point]:
    """Moves each monster one step, and drops those that are next to the player."""
    answer = client.call(
        "POST",
        "/paths",
        {
            "map": MAP,
            # Fields beside `queries` are defaults for each of them.
            "goal": player,
            "max_steps": 1,
            "queries": [{"start": monster} for monster in monsters],
        },
    )
    routes = answer["results"]
    assert all(route["status"] == "found" for route in routes)
    return [route["path"][1] for route in routes if route["truncated"]]


def main() -> None:
    client = from_command_line()
    cells = [[x, y] for y in range(SIDE) for x in range(SIDE)]
    walls = [cell for cell in cells if is_wall(*cell)]
    floor = [cell for cell in cells if not is_wall(*cell)]
    dungeon = {"width": SIDE, "height": SIDE, "blocked": walls}
    client.call("PUT", f"/maps/{MAP}", dungeon)

    monsters = random.Random(1).sample(floor, MONSTERS)
    milliseconds: list[float] = []
    for tick in range(MAX_TICKS):
        # The player walks east through a row of doors, at half the monsters' speed.
        player = [min(tick // 2, SIDE - 1), 3 * ROOM + ROOM // 2]
        began = time.perf_counter()
        monsters = advance(client, monsters, player)
        milliseconds.append((time.perf_counter() - began) * 1000)
        if not monsters:
            break

    client.call("DELETE", f"/maps/{MAP}")
    assert not monsters, f"{len(monsters)} monsters never arrived"
    print(f"All {MONSTERS} monsters reached the player in {len(milliseconds)} ticks.")
    full_ticks = statistics.median(milliseconds[:10])
    print(f"A tick with all of them took {full_ticks:.1f} ms, Python's share included.")


if __name__ == "__main__":
    main()
