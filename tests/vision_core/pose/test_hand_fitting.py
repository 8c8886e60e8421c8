import numpy as np

from schemas.body import Pose
from schemas.perception import Region
from sim_core.camera import facing
from sim_core.rendering.rasterizer import rasterize_mesh
from vision_core.pose.hand_fitting import fit_hands


def test_hands_cover_skin_pixels_and_avoid_cloth_pixels(body):
    rest_body = body.rest
    view = facing(rest_body.vertices, 0, (308, 308))

    def render_hand_mask(pose, wrist):
        is_hand = rest_body.template.sum_joint_weights(wrist)[rest_body.faces].min(1) > 0.5
        points = view.project_points(rest_body.apply_pose(pose).vertices)
        return rasterize_mesh(points, rest_body.faces[is_hand], view.shape)[0] >= 0

    open_pose = Pose(fists=(0.3, 0.3))
    skin_mask = render_hand_mask(open_pose, "wrist_left")
    pose = fit_hands(rest_body, Pose(), view, np.where(skin_mask, Region.SKIN, Region.OUTER))
    assert (render_hand_mask(pose, "wrist_left") & skin_mask).sum() > 0.9 * skin_mask.sum()
    # At rest a hand is already seen almost edge on, so its area can shrink only a little.
    open_area = render_hand_mask(open_pose, "wrist_right").sum()
    assert render_hand_mask(pose, "wrist_right").sum() < 0.95 * open_area
