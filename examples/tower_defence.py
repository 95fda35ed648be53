"""Towers may lengthen the creeps' way but never close it. One flow field steers all.

Usage: python3 examples/tower_defence.py [URL]
"""

from gridroute import Client, Point, Problem, from_command_line

MAP = "example-towers"
WIDTH, HEIGHT = 11, 5
SPAWN, BASE = [0, 2], [10, 2]
ARROWS = {(1, 0): ">", (-1, 0): "<", (0, 1): "v", (0, -1): "^"}


def build(client: Client, at: Point, *, dry_run: bool = False) -> bool:
    """Places a tower unless it would cut the spawn off. A dry run only asks."""
    patch = {
        "edits": [{"at": at, "blocked": True}],
        "keep_connected": [[SPAWN, BASE]],
        "dry_run": dry_run,
    }
    try:
        client.call("PATCH", f"/maps/{MAP}", patch)
    except Problem as problem:
        if problem.code != "would_disconnect":
            raise
        return False
    return True


def symbol(cell: int, following: int, cost: float | None) -> str:
    if following == -1:
        return "#" if cost is None else "B"
    (y, x), (next_y, next_x) = divmod(cell, WIDTH), divmod(following, WIDTH)
    return ARROWS[next_x - x, next_y - y]


def main() -> None:
    client = from_command_line()
    lawn = {"width": WIDTH, "height": HEIGHT, "movement": {"diagonal": "never"}}
    client.call("PUT", f"/maps/{MAP}", lawn)
    old_route = client.call("POST", "/path", {"map": MAP, "start": SPAWN, "goal": BASE})

    # The player tries to wall off two whole columns.
    wishes = [[3, y] for y in range(HEIGHT)] + [[7, y] for y in range(HEIGHT)][::-1]
    refused = [at for at in wishes if not build(client, at)]
    print("Refused:", refused)
    assert refused == [[3, 4], [7, 0]]
    assert build(client, [5, 2], dry_run=True)

    check = client.call("POST", "/path/check", {"map": MAP, "path": old_route["path"]})
    print("The old route now ends before", old_route["path"][check["blocked_index"]])
    assert check["blocked_index"] == 3

    field = client.call("POST", "/flow-field", {"map": MAP, "goals": [BASE]})
    costs, following = field["costs"], field["next"]
    for y in range(HEIGHT):
        row = range(y * WIDTH, (y + 1) * WIDTH)
        print(" ".join(symbol(cell, following[cell], costs[cell]) for cell in row))
    walk = costs[SPAWN[1] * WIDTH + SPAWN[0]]
    print(f"The walk grew from {old_route['cost']} steps to {walk}.")
    assert (old_route["cost"], walk) == (10, 18)

    client.call("DELETE", f"/maps/{MAP}")


if __name__ == "__main__":
    main()
