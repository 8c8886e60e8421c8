"""Simulation of an outfit in motion, and its export in every animation format."""

import time

from garment_core.pattern import Pattern
from schemas.body import Figure, Pose
from sim_core.mannequin import mannequin
from sim_core.motion.animation import simulate_frames
from sim_core.motion.gif_export import render_gif
from sim_core.motion.gltf_export import encode_animated_glb
from sim_core.motion.procedural import FRAME_RATE
from sim_core.render import encode_atlas_files
from sim_core.rendering.texture_baking import GarmentMaterial
from sim_core.wearing import surfaces

EDGES_PER_FACE = 1.5  # in a triangle mesh, neglecting its boundary


def export_animation(
    patterns: dict[str, Pattern],
    figure: Figure,
    materials: dict[str, GarmentMaterial],
    seed: int,
    poses: list[Pose],
) -> tuple[dict[str, bytes], dict[str, float]]:
    """Return the contents of the animation's files by name, and statistics of the simulation."""
    from sim_core.export.usd import to_usd  # Only the worker process should load USD.

    start_time = time.perf_counter()
    frames = list(simulate_frames(patterns, figure, poses, seed))
    simulation_rate = len(frames) / (time.perf_counter() - start_time)
    frame_surfaces = [surfaces(frame.body, frame.drapes, materials) for frame in frames]
    files = encode_atlas_files(frame_surfaces[0]) | {
        "animation.glb": encode_animated_glb(frames, frame_surfaces, mannequin(figure).rest),
        "animation.usdc": to_usd(frame_surfaces, frame_rate=FRAME_RATE),
        "animation.gif": render_gif(frames, frame_surfaces),
    }
    edge_count = sum(EDGES_PER_FACE * len(drape.cloth.faces) for drape in frames[0].drapes.values())
    max_intersection_count = max(frame.intersection_count for frame in frames)
    statistics = {
        "frames": len(frames),
        "seconds": (len(frames) - 1) / FRAME_RATE,
        "simulated_frames_a_second": round(simulation_rate, 1),
        "most_crossings_in_1000_edges": round(1000 * max_intersection_count / edge_count, 1),
    }
    return files, statistics
