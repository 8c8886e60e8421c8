import numpy as np
import pytest
import trimesh

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from sim_core.mesh.geometry import compute_surface_area
from sim_core.mesh.triangulation import triangulate_pattern


@pytest.mark.parametrize(
    ("kind", "opening_count"),
    [("top", 4), ("skirt", 2), ("trousers", 3), ("dress", 4), ("jumpsuit", 5)],
)
def test_mesh_has_expected_topology_and_pattern_area(kind, opening_count, body):
    cloth = triangulate_pattern(draft(ordinary(kind), body.measurements), 0.025)

    welded = trimesh.Trimesh(np.zeros((cloth.vertex_count, 3)), cloth.faces, process=False)
    assert welded.is_winding_consistent
    assert welded.euler_number == 2 - opening_count

    points = cloth.flat_points_cm
    flat_vertices = np.c_[points.real, points.imag, np.zeros(len(points))]
    flat_area = compute_surface_area(flat_vertices, cloth.flat_faces)
    assert flat_area == pytest.approx(cloth.pattern.area, rel=0.005)
