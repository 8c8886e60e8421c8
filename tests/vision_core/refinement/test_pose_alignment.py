from dataclasses import replace

import numpy as np
import pytest
from trimesh.remesh import subdivide

from schemas.outfit import Garment, Outfit
from sim_core.body.packing import pack_mesh
from sim_core.wearing import surfaces, wear
from vision_core.refinement.pose_alignment import align_scene


@pytest.mark.network
@pytest.mark.slow
def test_custom_body_mesh_aligns_like_the_template(scene, plan):
    designs = scene.propose_designs(plan)
    garments = tuple(
        Garment(**planned.model_dump(), design=designs[planned.name]) for planned in plan.garments
    )
    outfit = Outfit(garments=garments, relations=plan.relations, body=scene.figure, pose=scene.pose)
    drapes = wear(outfit, "rough").posed

    def align_joints(initial_scene):
        colors = dict.fromkeys(drapes, "#808080")
        body_and_garments = surfaces(initial_scene.mannequin.posed, drapes, colors)
        aligned = align_scene(initial_scene, plan, body_and_garments)
        joints = [aligned.mannequin.posed[joint] for joint in ("elbow_left", "knee_right", "head")]
        return aligned.measurer.view.project_points(np.array(joints))[:, :2]

    rest_body = scene.mannequin.rest
    reversed_faces = len(rest_body.vertices) - 1 - rest_body.faces
    mesh = pack_mesh(*subdivide(rest_body.vertices[::-1], reversed_faces))
    custom_figure = scene.figure.model_copy(
        update={"mesh": mesh, "measurements": scene.mannequin.measurements}
    )
    differences = align_joints(scene) - align_joints(replace(scene, figure=custom_figure))
    assert np.abs(differences).max() < 2
