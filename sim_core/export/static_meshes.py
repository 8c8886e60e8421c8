"""Export of an outfit in the rest pose to every 3D format."""

from collections.abc import Sequence

from sim_core.export.gltf import to_glb
from sim_core.export.obj import to_obj
from sim_core.render import Surface, encode_atlas_files

MATERIAL_LIBRARY_NAME = "outfit.mtl"


def export_static_meshes(surfaces: Sequence[Surface]) -> dict[str, bytes]:
    """Return the glTF, OBJ, MTL, USD and texture files of `surfaces`, by relative path.

    Call it while no other thread is importing a module, or loading the USD library deadlocks.
    """
    from sim_core.export.usd import to_usd

    obj_file, mtl_file = to_obj(surfaces, MATERIAL_LIBRARY_NAME)
    return {
        "outfit.glb": to_glb(surfaces),
        "outfit.obj": obj_file,
        MATERIAL_LIBRARY_NAME: mtl_file,
        "outfit.usdc": to_usd([surfaces]),
        **encode_atlas_files(surfaces),
    }
