"""A Blender script: import each 3D file in a directory, and check its height and its animation."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

vars(np)["bool"] = bool  # Debian's Blender 3.4 uses a name that its own NumPy has dropped.

COMPARISON_FRAME = 12
REST_HEIGHT_TOLERANCE_CM = 0.05
POSED_HEIGHT_TOLERANCE_FRACTION = 0.1
MIN_ANIMATED_TRAVEL_CM = 1


def get_world_vertices(mesh_name: str) -> np.ndarray:
    """Return the positions (n, 3) of a mesh at the current frame, in meters with +Z up."""
    (mesh_object,) = (
        item for item in bpy.data.objects if item.type == "MESH" and item.data.name == mesh_name
    )
    evaluated = mesh_object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.to_mesh().vertices])


def check_file(path: Path, expected_height_cm: float, garment_names: list[str]) -> None:
    """Import `path` into an empty scene, print what it holds, and assert that it is as expected."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=str(path))
    else:
        bpy.ops.wm.obj_import(filepath=str(path))
    height_cm = 100 * np.ptp(get_world_vertices("body")[:, 2])
    initial_vertices = {name: get_world_vertices(name) for name in garment_names}
    bpy.context.scene.frame_set(COMPARISON_FRAME)
    travel_cm = 100 * min(
        np.abs(get_world_vertices(name) - vertices).max()
        for name, vertices in initial_vertices.items()
    )
    image_count = sum(image.size[0] > 0 for image in bpy.data.images)
    print(
        f"Blender: {path.name}: {height_cm:.2f} of {expected_height_cm} cm, "
        f"{image_count} images, moves {travel_cm:.0f} cm"
    )
    if path.stem == "outfit":
        tolerance_cm = REST_HEIGHT_TOLERANCE_CM
    else:
        tolerance_cm = POSED_HEIGHT_TOLERANCE_FRACTION * expected_height_cm
    assert abs(height_cm - expected_height_cm) < tolerance_cm
    assert (travel_cm > MIN_ANIMATED_TRAVEL_CM) == (path.stem == "animation")


def main() -> None:
    directory = Path(sys.argv[-1])
    height_cm = json.loads((directory / "outfit.json").read_bytes())["body"]["height"]
    garment_names = [path.stem for path in directory.glob("patterns/*.json")]
    for path in sorted([*directory.glob("*.glb"), *directory.glob("*.obj")]):
        check_file(path, height_cm, garment_names)


if __name__ == "__main__":
    main()
