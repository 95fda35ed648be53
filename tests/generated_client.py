"""Uses a client that was generated from openapi.yaml. `.ci/client` runs it."""

import sys

from generated import AuthenticatedClient, models
from generated.api.maps import create_map
from generated.api.queries import cost_matrix
from generated.api.routes import find_path

client = AuthenticatedClient(sys.argv[1], token="unused")

document = models.MapDocument(name="cell", rows=["...#."])
summary = create_map.sync(client=client, body=document)
assert isinstance(summary, models.MapSummary), summary
assert summary.walkable == 4, summary

request = models.PathRequest(map_="cell", start=[0, 0], goal=[2, 0])
route = find_path.sync(client=client, body=request)
assert isinstance(route, models.PathAnswer), route
assert (route.path, route.cost) == ([[0, 0], [1, 0], [2, 0]], 2), route

ends = models.MatrixRequest(map_="cell", sources=[[0, 0]], targets=[[0, 0], [4, 0]])
matrix = cost_matrix.sync(client=client, body=ends)
assert isinstance(matrix, models.MatrixAnswer), matrix
assert matrix.costs == [[0, None]], matrix

request.map_ = "missing"
problem = find_path.sync(client=client, body=request)
assert isinstance(problem, models.Problem), problem
assert problem.code == "map_not_found", problem
