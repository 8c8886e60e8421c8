import numpy as np

from sim_core.solver.intersections import IntersectionDetector


def test_detector_finds_same_edges_as_brute_force():
    rng = np.random.default_rng(0)
    vertices = (rng.random((60, 1, 3)) + 0.3 * rng.normal(size=(60, 3, 3))).reshape(-1, 3)
    detector = IntersectionDetector(vertices, np.arange(180).reshape(-1, 3))
    expected_edges = set()
    for edge_index, (start, end) in enumerate(vertices[detector.edges]):
        for face_index, (a, b, c) in enumerate(vertices[detector.faces]):
            if face_index in detector.edge_faces[edge_index]:
                continue
            # The edge meets the face's plane at fraction t, with barycentric weights u and v.
            u, v, t = np.linalg.solve(np.c_[b - a, c - a, start - end], start - a)
            if min(u, v, 1 - u - v, t, 1 - t) > 0:
                expected_edges.add(edge_index)
    assert len(expected_edges) > 30
    intersections = detector.find_intersections(detector.all_edge_indices, tolerance=0)
    assert set(intersections[:, 0]) == expected_edges
