"""Placement of panels on a repeating print, so that the print continues across their seams."""

from typing import NamedTuple

import numpy as np

from garment_core.layout.panel_layout import (
    get_texture_zone,
    group_coplanar_panels,
    orient_face_up,
)
from garment_core.pattern import Pattern, Stitch
from schemas.texture import Tile

CANDIDATE_SHIFTS = np.arange(48) / 48  # in repeats
# Concentration of the von Mises kernel that scores a match. An error of 0.04 repeats scores about
# a half. Set by inspection.
MATCH_CONCENTRATION = 20


class _Alignment(NamedTuple):
    matched_length_cm: float  # summed over both directions of the print
    shift: np.ndarray  # (2,), in repeats


def to_repeat_coordinates(tile: Tile, points: np.ndarray) -> np.ndarray:
    """Convert complex `points` in centimetres to repeats (n, 2) of `tile`, across and down."""
    return np.c_[points.real, points.imag] @ np.linalg.inv([tile.across, tile.down])


def compute_print_offsets(pattern: Pattern, tile: Tile) -> dict[str, np.ndarray]:
    """Return the offset (2,) to add to the repeat coordinates of each panel in `tile.zones`.

    Coplanar panels share an offset. The search starts at `tile.anchor`, and greedily adds the
    group that can match the greatest length of seam with a group that is already placed.
    """
    groups = group_coplanar_panels(pattern)
    group_indices = {name: index for index, group in enumerate(groups) for name in group}
    printed_names = [
        name
        for name, panel in pattern.panels.items()
        if get_texture_zone(panel, pattern.panels.get(panel.lies_on)) in tile.zones
    ]
    mismatches: dict[tuple[int, int], list[np.ndarray]] = {}
    for stitch in pattern.stitches:
        name_a, name_b = stitch.a[0], stitch.b[0]
        group_a, group_b = group_indices[name_a], group_indices[name_b]
        if group_a != group_b and name_a in printed_names and name_b in printed_names:
            mismatch = _sample_mismatch(pattern, stitch, tile)
            mismatches.setdefault((group_a, group_b), []).append(mismatch)
            mismatches.setdefault((group_b, group_a), []).append(-mismatch)
    alignments = {
        pair: _find_best_shift(np.concatenate(samples)) for pair, samples in mismatches.items()
    }

    origin_offset = -to_repeat_coordinates(tile, np.array([complex(*tile.origin)]))[0]
    offsets: dict[int, np.ndarray] = {}
    for root_group in (group_indices.get(tile.anchor, 0), *range(len(groups))):
        offsets.setdefault(root_group, origin_offset)
        while frontier := [(a, b) for a, b in alignments if a in offsets and b not in offsets]:
            source, target = max(frontier, key=lambda pair: alignments[pair].matched_length_cm)
            offsets[target] = offsets[source] + alignments[source, target].shift
    return {name: offsets[group_indices[name]] for name in printed_names}


def _sample_mismatch(pattern: Pattern, stitch: Stitch, tile: Tile) -> np.ndarray:
    """Return side `a` minus side `b` of `stitch` in repeats (n, 2), about once a centimetre."""
    edge_a, edge_b = pattern.get_edge(stitch.a), pattern.get_edge(stitch.b)
    sample_count = round(edge_a.length) + 1
    fractions_a = (np.arange(sample_count) + 0.5) / sample_count
    fractions_b = fractions_a if stitch.same_direction else 1 - fractions_a
    points_a = orient_face_up(pattern.panels[stitch.a[0]], edge_a.sample_points(fractions_a))
    points_b = orient_face_up(pattern.panels[stitch.b[0]], edge_b.sample_points(fractions_b))
    return to_repeat_coordinates(tile, points_a - points_b)


def _find_best_shift(mismatch: np.ndarray) -> _Alignment:
    """Return the shift in each direction that cancels the most rows of `mismatch` (n, 2)."""
    phase_errors = 2 * np.pi * (mismatch[..., None] - CANDIDATE_SHIFTS)
    scores = np.exp(MATCH_CONCENTRATION * (np.cos(phase_errors) - 1)).sum(0)
    return _Alignment(float(scores.max(1).sum()), CANDIDATE_SHIFTS[scores.argmax(1)])
