import io

import numpy as np
import pytest
import trimesh

from garment_core.constructions import ordinary
from schemas.base import InputError
from schemas.outfit import Garment, Outfit
from sim_core.camera import facing
from sim_core.export.gltf import to_glb
from sim_core.mannequin import mannequin
from sim_core.render import render_label_map
from sim_core.wearing import surfaces, wear


def assert_covers(outer, inner, body_surface, yaw_degrees):
    """Assert that `outer` hides `inner` in almost all pixels where each alone would be visible."""
    view = facing(body_surface.vertices, yaw_degrees, (500, 300))
    inner_mask = render_label_map([inner, body_surface], view) == 0
    outer_mask = render_label_map([outer, body_surface], view) == 0
    overlap_mask = inner_mask & outer_mask
    assert overlap_mask.sum() > 100
    visible_outer_mask = render_label_map([inner, outer, body_surface], view) == 1
    assert np.mean(visible_outer_mask[overlap_mask]) > 0.93


def test_cape_under_sleeves_is_refused():
    cape = Garment(name="g0", kind="jacket", layer=0, design=ordinary("jacket", "cape"))
    jacket = Garment(name="g1", kind="jacket", layer=1, design=ordinary("jacket"))
    with pytest.raises(InputError, match="g0 is a cape"):
        wear(Outfit(garments=(cape, jacket)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("relation_type", "inner_name", "outer_name"),
    [("tucked_into", "shirt", "jeans"), ("worn_over", "jeans", "shirt")],
)
def test_final_drape_preserves_layer_order(outfit, relation_type, inner_name, outer_name):
    relation = outfit.relations[0].model_copy(update={"how": relation_type})
    outfit = outfit.model_copy(update={"relations": (relation,)})
    draped = wear(outfit)
    for report in draped.reports.values():
        assert not report.faults
        assert report.crossings_in_pose <= 20

    body = mannequin(outfit.body, outfit.pose).posed
    colors = dict.fromkeys(draped.posed, "#808080")
    by_name = {surface.name: surface for surface in surfaces(body, draped.posed, colors)}
    assert_covers(by_name[outer_name], by_name[inner_name], by_name["body"], yaw_degrees=0)
    assert_covers(by_name["jacket"], by_name["shirt"], by_name["body"], yaw_degrees=180)


@pytest.mark.slow
def test_repeated_drape_exports_identical_file(outfit):
    def drape_and_export():
        colors = {garment.name: garment.color for garment in outfit.garments}
        return to_glb(surfaces(mannequin(outfit.body).rest, wear(outfit, "preview").rest, colors))

    glb_file = drape_and_export()
    assert glb_file == drape_and_export()
    scene = trimesh.load_scene(io.BytesIO(glb_file), "glb")
    assert set(scene.graph.nodes_geometry) == {"body", "shirt", "jeans", "jacket"}
