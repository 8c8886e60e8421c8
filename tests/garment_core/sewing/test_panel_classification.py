"""A panel's role decides how it is cut, measured and printed. Its name decides nothing."""

from dataclasses import replace

import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.layout.panel_layout import get_texture_zone
from garment_core.panel import Pen
from garment_core.sewing.instructions import build_instructions
from garment_core.sewing.piece_set import build_piece_set
from schemas.body import Figure

MISLEADING_NAMES = ["skirt_apron", "hood_tie", "skirt_front_0", "left_ftorso", "pocket_flap"]


@pytest.fixture(scope="module")
def skirt(body):
    return draft(ordinary("skirt"), body.measurements)


def add_component_panel(skirt, name):
    """Return `skirt` with a square panel on its front, made as a component would make it."""
    host = skirt.panels["skirt_front"]
    pen = Pen(host.outline.mean())
    pen.to(pen.at + 8, "hem").to(pen.at + 8j, "left").to(pen.at - 8, "top")
    return replace(skirt, panels=skirt.panels | {name: host.covered(name, pen.close("right"))})


def rename_panels(pattern):
    """Return `pattern` with names that say nothing about its panels, in the same sort order."""
    names = {name: f"p{index:02d}" for index, name in enumerate(sorted(pattern.panels))}

    def rename_edge(edge_ref):
        return names[edge_ref[0]], edge_ref[1]

    return replace(
        pattern,
        panels={
            names[name]: replace(panel, name=names[name], lies_on=names.get(panel.lies_on, ""))
            for name, panel in pattern.panels.items()
        },
        stitches=tuple(
            stitch._replace(a=rename_edge(stitch.a), b=rename_edge(stitch.b))
            for stitch in pattern.stitches
        ),
        notions=tuple(
            notion._replace(places=tuple(map(rename_edge, notion.places)))
            for notion in pattern.notions
        ),
    )


def describe_output(pattern, measurements):
    piece_set = build_piece_set(pattern)
    instructions = build_instructions(piece_set, "garment", Figure(), measurements)
    return {
        "pieces": [(piece.title, piece.to_cut) for piece in piece_set.pieces],
        "marks": [[(mark.kind, mark.text) for mark in piece.marks] for piece in piece_set.pieces],
        "materials": instructions.materials,
        "steps": instructions.steps,
        "measurements": instructions.finished_measurements_cm,
    }


@pytest.mark.parametrize("name", MISLEADING_NAMES)
def test_component_panel_is_cut_as_generic_piece(skirt, body, name):
    expected = describe_output(skirt, body.measurements)
    actual = describe_output(add_component_panel(skirt, name), body.measurements)
    assert set(actual["pieces"]) == {*expected["pieces"], ("Panel", "Cut 1")}
    assert actual["measurements"] == expected["measurements"]


@pytest.mark.parametrize("name", MISLEADING_NAMES)
def test_component_panel_has_texture_zone_of_host(skirt, body, name):
    panel = add_component_panel(skirt, name).panels[name]
    torso = draft(ordinary("top"), body.measurements).panels["left_ftorso"]
    assert get_texture_zone(panel, skirt.panels["skirt_front"]) == "bottom"
    assert get_texture_zone(panel, torso) == "top"


@pytest.mark.parametrize("index", range(6))
def test_output_is_independent_of_panel_names(designs, people, index):
    pattern = draft(designs[index], people[index])
    expected = describe_output(pattern, people[index])
    assert describe_output(rename_panels(pattern), people[index]) == expected
