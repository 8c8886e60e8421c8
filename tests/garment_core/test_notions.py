import pytest

from garment_core.constructions import ordinary
from garment_core.drafting import draft
from garment_core.parameters import edited


@pytest.mark.parametrize(
    ("kind", "edits", "notion_kind", "expected_edge_name"),
    [
        ("trousers", {"finish.closure": "Zip", "finish.closure_at": "Front"}, "Zip", "centre"),
        ("trousers", {"finish.closure": "Elastic"}, "Elastic", "top"),
        ("jacket", {"finish.closure": "Buttons"}, "Buttons", "opening"),
        ("top", {"finish.neckline": "Facing"}, "Facing", "neck"),
        ("top", {"sleeve.sleeveless": True, "finish.armholes": "Binding"}, "Binding", "armhole"),
    ],
)
def test_notion_is_placed_on_expected_edges(kind, edits, notion_kind, expected_edge_name, body):
    pattern = draft(edited(ordinary(kind), edits), body.measurements)
    notion = [notion for notion in pattern.notions if notion.kind == notion_kind][-1]
    assert notion.length > 10
    assert {pattern.get_edge(ref).name for ref in notion.places} == {expected_edge_name}
