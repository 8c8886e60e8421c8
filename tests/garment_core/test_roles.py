"""The roles that the drafter gives to panels and edges, over seeded random designs."""

from itertools import cycle

import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.formats.garmentcode_names import parse_panel_name
from garment_core.panel import Panel, Pen, assign_edge_roles
from garment_core.parameters import edited
from garment_core.parts.bodice import is_tailored
from garment_core.parts.bodice_block import has_free_hem
from garment_core.roles import BodySide, EdgeRole, Face, PanelRole

ALLOWED_EDGE_ROLES = {
    PanelRole.TORSO: set(EdgeRole) - {EdgeRole.FRONT_RISE, EdgeRole.BACK_RISE},
    PanelRole.STRAP: {EdgeRole.NECKLINE, EdgeRole.SHOULDER, EdgeRole.ARMHOLE},
    PanelRole.SLEEVE: {EdgeRole.NECKLINE},
    PanelRole.LEG: {EdgeRole.FRONT_RISE, EdgeRole.BACK_RISE, EdgeRole.WAIST, EdgeRole.HEM},
    PanelRole.SKIRT: {EdgeRole.WAIST, EdgeRole.HEM},
    PanelRole.GORE: {EdgeRole.WAIST, EdgeRole.HEM},
    PanelRole.TIER: {EdgeRole.HEM},
    PanelRole.GODET: {EdgeRole.HEM},
}


@pytest.fixture(scope="module")
def drafts(designs, people):
    """Pairs of a design and its pattern."""
    return [(design, draft(design, body)) for design, body in zip(designs[:200], cycle(people))]


@pytest.fixture(scope="module")
def panels(drafts):
    return [panel for _, pattern in drafts for panel in pattern.panels.values()]


def list_edges(pattern, role):
    return [
        (name, index)
        for name, panel in pattern.panels.items()
        for index, edge in enumerate(panel.edges)
        if edge.role is role
    ]


def list_sewn_pairs(pattern, role):
    """Return each edge with `role` that is sewn, paired with the edge that it is sewn to."""
    return [
        (near, far)
        for stitch in pattern.stitches
        for near, far in ((stitch.a, stitch.b), (stitch.b, stitch.a))
        if pattern.get_edge(near).role is role
    ]


def sum_lengths(pattern, edge_refs):
    return sum(pattern.get_edge(ref).length for ref in edge_refs)


def test_designs_use_every_panel_role_except_other(panels):
    assert {panel.role for panel in panels} == set(PanelRole) - {PanelRole.OTHER}


def test_drafted_classification_matches_the_name_parser(panels):
    for panel in panels:
        classification = (panel.role, panel.body_side, panel.face, panel.tier_index)
        assert classification == parse_panel_name(panel.name), panel.name


def test_face_matches_start_position(panels):
    for panel in panels:
        if panel.face:
            assert (panel.translation[2] > 0) == (panel.face is Face.FRONT), panel.name


def test_left_torso_and_leg_panels_lie_towards_positive_x(panels):
    for panel in panels:
        if panel.role in (PanelRole.TORSO, PanelRole.LEG):
            assert (panel.outline.real.mean() > 0) == (panel.body_side is BodySide.LEFT)


def test_each_panel_role_has_exactly_its_allowed_edge_roles(panels):
    actual = {(panel.role, edge.role) for panel in panels for edge in panel.edges if edge.role}
    expected = {
        (panel_role, edge_role)
        for panel_role, edge_roles in ALLOWED_EDGE_ROLES.items()
        for edge_role in edge_roles
    }
    assert actual == expected


@pytest.mark.parametrize("role", [EdgeRole.SHOULDER, EdgeRole.FRONT_RISE, EdgeRole.BACK_RISE])
def test_seam_role_is_on_both_sides_of_its_seam(role, drafts):
    for _, pattern in drafts:
        opposite_edges = [far for _, far in list_sewn_pairs(pattern, role)]
        assert sorted(opposite_edges) == sorted(list_edges(pattern, role))


def test_shoulder_seam_joins_front_and_back_of_one_side(drafts):
    for _, pattern in drafts:
        for (near_name, _), (far_name, _) in list_sewn_pairs(pattern, EdgeRole.SHOULDER):
            near, far = pattern.panels[near_name], pattern.panels[far_name]
            assert near.body_side is far.body_side
            assert {near.face, far.face} == set(Face)


def test_rise_role_matches_face(panels):
    expected_faces = {EdgeRole.FRONT_RISE: Face.FRONT, EdgeRole.BACK_RISE: Face.BACK}
    for panel in panels:
        for role in expected_faces.keys() & {edge.role for edge in panel.edges}:
            assert panel.face is expected_faces[role]


def test_only_tops_that_open_have_front_edges(drafts):
    for design, pattern in drafts:
        opens = design.meta.upper and design.shirt.openfront and is_tailored(design)
        names = {name for name, _ in list_edges(pattern, EdgeRole.FRONT_EDGE)}
        assert names == ({"left_ftorso", "right_ftorso"} if opens else set())


def test_garment_has_waist_edges_only_with_a_waistband_or_bottom(drafts):
    for design, pattern in drafts:
        assert bool(list_edges(pattern, EdgeRole.WAIST)) != has_free_hem(design)


def test_only_bands_and_cuffs_are_sewn_to_a_hem(drafts):
    sewn_roles = {
        pattern.panels[name].role
        for _, pattern in drafts
        for _, (name, _) in list_sewn_pairs(pattern, EdgeRole.HEM)
    }
    assert sewn_roles - {PanelRole.LEG_FRILL} == {PanelRole.HEM_BAND, PanelRole.LEG_CUFF}


@pytest.mark.parametrize("has_raglan", [False, True])
def test_neckline_is_as_long_as_the_collar_stand(has_raglan, body):
    design = edited(ordinary("top", "shirt"), {"sleeve.raglan": has_raglan})
    pattern = draft(design, body.measurements)
    stands = [panel for panel in pattern.panels.values() if panel.role is PanelRole.COLLAR_STAND]
    expected_length = sum(stand["neck"].length for stand in stands)
    neckline_length = sum_lengths(pattern, list_edges(pattern, EdgeRole.NECKLINE))
    assert neckline_length == pytest.approx(expected_length, abs=0.05)


def test_covering_panel_inherits_no_role():
    edges = assign_edge_roles(
        Pen(0).to(10, "hem").to(10j, "side").close("centre"), {"hem": EdgeRole.HEM}
    )
    host = Panel("host", edges, (0, 0, 20), role=PanelRole.SKIRT, face=Face.FRONT)
    apron = host.covered("skirt_apron", host.edges)
    assert (apron.role, apron.body_side, apron.face) == (PanelRole.OTHER, None, None)
    assert [edge.role for edge in apron.edges] == [None, None, None]
