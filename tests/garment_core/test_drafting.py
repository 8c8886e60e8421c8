from itertools import cycle
from typing import get_args

import numpy as np
import pytest
import shapely

from garment_core.brief import Room
from garment_core.constructions import STYLE_EDITS, ordinary
from garment_core.drafting import draft, draft_outfit
from garment_core.geometry.outline import to_line_string
from garment_core.parameters import edited
from garment_core.roles import PanelRole
from garment_core.soundness import faults
from schemas.design.ask import Kind
from schemas.outfit import MAX_LAYERS, Garment, Outfit


def measure_torso_girth(pattern, level):
    """Return the total width of the torso panels at `level`."""
    section = shapely.LineString([(-99, level), (99, level)])
    return sum(
        (shapely.Polygon(to_line_string(panel.outline)) & section).length
        for panel in pattern.panels.values()
        if panel.role is PanelRole.TORSO
    )


@pytest.mark.slow
def test_random_designs_are_sound(designs, people):
    for design, body, room in zip(designs, cycle(people), cycle([Room(), Room(), Room(2, 3)])):
        pattern = draft(design, body, room)
        assert not faults(pattern)
        for stitch in pattern.stitches:  # Only what folds back is sewn with its right side in.
            plies = {pattern.panels[name].ply for name, _ in (stitch.a, stitch.b)}
            assert stitch.same_direction == (len(plies) > 1)


@pytest.mark.parametrize("kind", get_args(Kind))
def test_default_design_is_sound_in_every_style(kind, people):
    for style, body in zip(["", *STYLE_EDITS.get(kind, {})], cycle(people)):
        assert not faults(draft(ordinary(kind, style), body))


def test_waist_shaping_narrows_torso_but_clears_body(people):
    blouse = edited(ordinary("top", "blouse"), {"shirt.length": 1.6})
    reductions = []
    for body in people:
        straight = draft(edited(blouse, {"shirt.waist": 0}), body)
        shaped = draft(edited(blouse, {"shirt.waist": 1}), body)
        for level, body_girth in ((body.waist_level, body.waist), (body.hip_level, body.hips)):
            min_girth = min(body_girth, measure_torso_girth(straight, level))
            assert measure_torso_girth(shaped, level) > min_girth - 0.1
        straight_waist = measure_torso_girth(straight, body.waist_level)
        reductions.append(straight_waist - measure_torso_girth(shaped, body.waist_level))
    assert min(reductions) > -0.01
    assert 10 < max(reductions) < 16.1


def test_cap_ease_is_declared_as_gathered_stitches(body):
    pattern = draft(edited(ordinary("top"), {"sleeve.cap_ease": 0.06}), body.measurements)
    stitches = [stitch for stitch in pattern.stitches if stitch.gathered]
    armhole_length = sum(pattern.get_edge(stitch.a).length for stitch in stitches)
    cap_length = sum(pattern.get_edge(stitch.b).length for stitch in stitches)
    assert cap_length / armhole_length == pytest.approx(1.06, abs=0.005)


@pytest.mark.parametrize(("preset", "min_width_step"), [("jersey", 0.8), ("padded", 3.5)])
def test_each_layer_is_wider_than_the_one_beneath(preset, min_width_step, body):
    design = edited(ordinary("top"), {"fabric.preset": preset})
    tops = tuple(
        Garment(name=f"top{layer}", kind="top", layer=layer, design=design)
        for layer in range(MAX_LAYERS)
    )
    patterns = draft_outfit(Outfit(garments=tops), body.measurements)
    widths = [pattern.sizes["width"] for pattern in patterns.values()]
    assert np.diff(widths).min() > min_width_step
