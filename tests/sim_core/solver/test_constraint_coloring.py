import numpy as np

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from sim_core.mesh.triangulation import triangulate_pattern
from sim_core.solver.constraints import build_constraints


def test_constraints_of_one_color_share_no_vertex(body):
    cloth = triangulate_pattern(draft(ordinary("dress"), body.measurements), 0.025)
    constraints, colors = build_constraints(cloth)
    for color in set(colors):
        vertex_indices = constraints["vertices"][colors == color]
        assert np.bincount(vertex_indices[vertex_indices >= 0]).max() == 1
