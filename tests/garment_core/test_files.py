import json

import pytest

from garment_core.constructions import ordinary
from garment_core.files import read_design
from garment_core.inactive_values import describe_inactive_values
from schemas.base import InputError
from schemas.design.fabric import Fabric
from schemas.outfit import Garment, Outfit

SHIRT = "meta: {upper: Shirt}"
GARMENT = "name: a, kind: top"


def write_file(tmp_path, text, name="file.yaml", encoding="utf-8"):
    path = tmp_path / name
    path.write_text(text, encoding=encoding)
    return path


def test_garmentcode_design_loads_with_or_without_wrappers(tmp_path):
    wrapped = "design:\n  meta:\n    bottom: {v: Pants, type: select_null}\n"
    wrapped += "  pants:\n    length: {v: 0.8, range: [0.2, 0.9]}\n"
    unwrapped = "Design:\n  Meta:\n    Bottom: pants\n  Pants:\n    Length: 0,8\n"
    outfit = read_design(write_file(tmp_path, wrapped))
    assert outfit == read_design(write_file(tmp_path, unwrapped))
    assert outfit["trousers"].design.pants.length == 0.8


@pytest.mark.parametrize(
    ("design_text", "expected_message"),
    [
        ("{meta: {bottom: Godet}}", "meta.bottom.*nearest is GodetSkirt"),
        ("{meta: {bottom: PencilSkirt}, pencil-skirt: {style_side_cut: Sun}}", "cut-out 'Sun'"),
        ("{meta: {bottom: Pants}, pants: {length: 7}}", "pants.length.*1.02"),
        ("{meta: {bottom: Pants}, pants: {lenght: 0.5}}", "nearest is pants.length"),
    ],
)
def test_invalid_value_is_refused_by_name(tmp_path, design_text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_design(write_file(tmp_path, f"design: {design_text}"))


def test_unsupported_feature_of_inactive_part_is_accepted(tmp_path):
    text = "design: {meta: {upper: Shirt}, pencil-skirt: {style_side_cut: Sun},"
    text += " collar: {fc_angle: {v: 95, range: [70, 110]}}}"
    assert read_design(write_file(tmp_path, text)).garments[0].kind == "top"


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        (f"design: {{{SHIRT}}}\nfabric: {{preset: linen}}", "'fabric'.*Move it to design.fabric"),
        (f"design:\n{SHIRT}", "Move it to design.meta"),
        (SHIRT, "Indent 'meta'"),
        (f"design: {{{SHIRT}}}\nheight: 150", "'150'.*Move it to body.height"),
        (f"design: {{{SHIRT}}}\nnotes: mine", "'notes'.*unknown"),
        (f"design: {{{SHIRT}}}\npattern: {{}}", "'pattern'.*unknown"),
        (f"design: {{{SHIRT}}}\nbody: {{bust: 90}}", "'body.bust'.*--body"),
        (f"design: {{{SHIRT}}}\nbody: me.yaml", "me.yaml.*--body"),
        (f"design: {{{SHIRT}}}\npose: {{rotation: {{}}}}", "nearest is rotations"),
        (f"design: {{{SHIRT}, body: {{height: 150}}}}", "'design.body'.*Move it to body"),
        (f"design: {{{SHIRT}, frill: {{}}}}", "no parameter 'frill'"),
        (f"design: {{{SHIRT}, sleeve: }}", "sleeve is a group"),
        (f"design: {{{SHIRT}, cuff: {{type: CuffBand}}}}", "nearest is sleeve.cuff.type"),
        (f"design: {{{SHIRT}, shirt: {{length: {{v: 1, width: 1.2}}}}}}", "'width' is indented"),
        (f"design: {{{SHIRT}, shirt: {{length: yes}}}}", "takes a number"),
        (f"design: {{{SHIRT}, shirt: {{length: .nan}}}}", "takes a number"),
        (f"design: {{{SHIRT}, shirt.length: 1, shirt: {{length: 2}}}}", "twice"),
        (f"design: {{{SHIRT}, skirt: {{length: 0.2}}}}", "no effect while meta.bottom is null"),
        (f"garments: [{{{GARMENT}, colour: red, design: {{{SHIRT}}}}}]", "nearest is color.$"),
        (f"garments: [{{{GARMENT}, color: red, design: {{{SHIRT}}}}}]", "color: [^;]*'red'"),
        (f"garments: [{{{GARMENT}, design: , {SHIRT}}}]", r"Move it to garments.\*.design.meta"),
        (f"garments: [{{{GARMENT}, design: {{{SHIRT}}}}}]\ndesign: {{}}", "'design' is misplaced"),
    ],
)
def test_unknown_misplaced_or_inactive_key_is_refused(tmp_path, text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_design(write_file(tmp_path, text))


@pytest.mark.parametrize("height", ["150", "150.0", "1.5", "1,50 m"])
def test_body_beside_design_is_used(tmp_path, height):
    outfit = read_design(write_file(tmp_path, f"design: {{{SHIRT}}}\nbody:\n  height: {height}"))
    assert (outfit.body.height, outfit.body.height_assumed) == (150, False)
    assert "body" in outfit.model_fields_set
    assert "body" not in read_design(write_file(tmp_path, f"design: {{{SHIRT}}}")).model_fields_set


def test_partial_file_implies_switches_and_reads_merge_keys(tmp_path):
    text = f"design: {{{SHIRT}, sleeve: &right {{length: 1, width: 1.2}},"
    text += " left: {sleeve: {<<: *right, length: 0.5}}}"
    design = read_design(write_file(tmp_path, text))["top"].design
    left_sleeve = design.left.sleeve
    assert design.left.enable_asym
    assert not design.sleeve.sleeveless
    assert (left_sleeve.sleeveless, left_sleeve.length, left_sleeve.width) == (False, 0.5, 1.2)


def test_complete_outfit_keeps_inactive_values(tmp_path, designs):
    for design in designs[:10]:
        outfit = Outfit(garments=(Garment(name="a", kind="dress", design=design),))
        assert read_design(write_file(tmp_path, outfit.model_dump_json(), "outfit.json")) == outfit


def test_inactive_edit_in_complete_outfit_gets_a_notice(tmp_path):
    outfit = Outfit(garments=(Garment(name="a", kind="skirt", design=ordinary("skirt")),))
    tree = outfit.model_dump(mode="json")
    assert not describe_inactive_values(
        read_design(write_file(tmp_path, json.dumps(tree), "a.json"))
    )
    tree["garments"][0]["design"]["skirt"]["length"] = 0.9
    (notice,) = describe_inactive_values(
        read_design(write_file(tmp_path, json.dumps(tree), "a.json"))
    )
    assert "skirt.length = 0.9 has no effect while meta.bottom is PencilSkirt" in notice


def test_conflicting_heights_of_measured_body_are_refused(tmp_path, outfit, body):
    document = outfit.model_dump(mode="json")
    document["body"] = {"measurements": body.measurements.model_dump(), "given": ["height"]}
    document["body"]["height"] = body.measurements.height
    read_design(write_file(tmp_path, json.dumps(document), "outfit.json"))
    document["body"]["height"] += 10
    with pytest.raises(InputError, match=r"body\.height is 180 cm, but"):
        read_design(write_file(tmp_path, json.dumps(document), "outfit.json"))


def test_edited_preset_replaces_the_exported_numbers_but_not_custom_ones(tmp_path, outfit):
    document = outfit.model_dump(mode="json")
    fabric = document["garments"][0]["design"]["fabric"]
    fabric |= Fabric(preset="jersey").model_dump() | {"preset": "denim"}
    (path := tmp_path / "outfit.json").write_text(json.dumps(document))
    assert read_design(path).garments[0].design.fabric == Fabric(preset="denim")
    fabric["weight"] = 333
    path.write_text(json.dumps(document))
    assert read_design(path).garments[0].design.fabric.model_dump() == fabric
