"""Adjacency tables of a triangle mesh."""

import numpy as np


def compute_edge_keys(starts: np.ndarray, ends: np.ndarray, vertex_count: int) -> np.ndarray:
    """Return an integer for each edge that is the same in both of its directions."""
    return np.minimum(starts, ends).astype(np.int64) * vertex_count + np.maximum(starts, ends)


def pair_half_edges(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the first and the last half-edge with each of the sorted `keys`.

    The two are equal for a boundary edge.
    """
    order = np.argsort(keys, kind="stable")
    group_starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    group_ends = np.r_[group_starts[1:], len(order)]
    return order[group_starts], order[group_ends - 1]


def build_triangle_fans(faces: np.ndarray, vertex_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `offsets` (vertices + 1,) and `fans` (3 * faces, 2), in compressed row form.

    `fans[offsets[i] : offsets[i + 1]]` are the two other vertices of each triangle at vertex i.
    """
    order = np.argsort(faces.ravel(), kind="stable")
    fans = np.c_[np.roll(faces, -1, 1).ravel(), np.roll(faces, -2, 1).ravel()]
    offsets = np.searchsorted(faces.ravel()[order], np.arange(vertex_count + 1))
    return offsets, fans[order]
