"""Where can a unit move this turn, by which way, and from where can it shoot?

Usage: python3 examples/tactics_range.py [URL]
"""

from gridroute import Json, Point, from_command_line

MAP = "example-skirmish"
ROWS = [
    "....ff....",
    "..#.ff....",
    "..#..~~...",
    ".....~~...",
    "...f......",
]
UNIT, ALLY, ENEMY = [1, 3], [1, 1], [8, 2]
MOVE_POINTS = 5


def way_to(reach: Json, cell: Point) -> list[Point]:
    """Follows `previous` back to the start, so that hovering needs no request."""
    way: list[Point] = []
    index = reach["cells"].index(cell)
    while index != -1:
        way.append(reach["cells"][index])
        index = reach["previous"][index]
    return way[::-1]


def show(reach: Json) -> None:
    picture = [list(row) for row in ROWS]
    for (x, y), cost in zip(reach["cells"], reach["costs"], strict=True):
        picture[y][x] = f"{cost:.0f}"
    for (x, y), letter in ((UNIT, "U"), (ALLY, "A"), (ENEMY, "E")):
        picture[y][x] = letter
    print("\n".join(" ".join(row) for row in picture))


def main() -> None:
    client = from_command_line()
    field = {
        "rows": ROWS,
        "terrain": {"f": 2, "~": None},
        "movement": {"diagonal": "never"},
        "profiles": {"flier": {"terrain": {"f": 1, "~": 1}}},
    }
    client.call("PUT", f"/maps/{MAP}", field)

    # Other units are not part of the map: each request says where they stand.
    unit = {"map": MAP, "start": UNIT, "avoid": [{"at": ALLY}, {"at": ENEMY}]}
    turn = {**unit, "max_cost": MOVE_POINTS}
    on_foot = client.call("POST", "/range", turn)
    flying = client.call("POST", "/range", {**turn, "profile": "flier"})
    show(on_foot)
    print(f"{len(on_foot['cells'])} cells on foot, {len(flying['cells'])} flying.")
    assert [6, 3] in flying["cells"] and [6, 3] not in on_foot["cells"]

    way = way_to(on_foot, [4, 2])
    print("The way to [4, 2]:", way)
    assert way[0] == UNIT and len(way) == 5

    # What blocks this agent also blocks its sight, so it cannot shoot across the pond.
    shot = {"goal": ENEMY, "within": 3, "in_sight": True}
    approach = client.call("POST", "/path", {**unit, **shot})
    print(f"The nearest firing position is {approach['path'][-1]}.")
    assert (approach["path"][-1], approach["cost"]) == ([7, 4], 7)

    client.call("DELETE", f"/maps/{MAP}")


if __name__ == "__main__":
    main()
