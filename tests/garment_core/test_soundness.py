from dataclasses import replace

import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.soundness import faults


@pytest.fixture(scope="module")
def skirt(body):
    return draft(ordinary("skirt"), body.measurements)


def get_hem_index(pattern):
    return pattern.panels["skirt_front"]["hem"].directed_edges[0].edge_index


def replace_hem(pattern, **changes):
    """Return `pattern` with `changes` applied to the hem edge of its front."""
    panel, index = pattern.panels["skirt_front"], get_hem_index(pattern)
    edges = list(panel.edges)
    edges[index] = replace(edges[index], **changes)
    return replace(
        pattern, panels=pattern.panels | {panel.name: replace(panel, edges=tuple(edges))}
    )


def test_self_intersecting_outline_is_reported(skirt):
    assert "crosses" in faults(replace_hem(skirt, controls=(300j,)))[0]


def test_open_outline_is_reported(skirt):
    assert faults(replace_hem(skirt, end=0j)) == ["The outline of skirt_front is open."]


def test_stitch_length_mismatch_is_reported(skirt):
    stitch = skirt.stitches[0]._replace(b=("skirt_front", get_hem_index(skirt)), gathered=False)
    assert "differ" in faults(replace(skirt, stitches=(stitch,)))[0]


def test_duplicate_stitch_is_reported(skirt):
    stitch = skirt.stitches[0]
    assert "twice" in faults(replace(skirt, stitches=(stitch, stitch)))[0]
