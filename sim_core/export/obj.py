"""The OBJ writer. Seams stay welded, because OBJ indexes positions and UVs separately."""

import io
from collections.abc import Sequence

import numpy as np

from schemas.outfit import to_file_name
from sim_core.render import Surface, get_atlas_path, parse_linear_color


def to_obj(surfaces: Sequence[Surface], library_name: str) -> tuple[bytes, bytes]:
    """Return an OBJ file in meters, and the MTL file that it refers to as `library_name`."""
    obj_text = io.StringIO()
    obj_text.write(f"mtllib {library_name}\n")
    first_vertex = 1  # OBJ indices start at 1, and continue across objects.
    first_uv = 1
    for index, surface in enumerate(surfaces):
        obj_text.write(f"o {to_file_name(surface.name)}\nusemtl material{index}\ns 1\n")
        obj_text.write(_format_rows("v %.5f %.5f %.5f", surface.vertices))
        faces = surface.faces + first_vertex
        if mapping := surface.texture_mapping:
            obj_text.write(_format_rows("vt %.6f %.6f", mapping.bottom_left_uv))
            index_pairs = np.dstack([faces, mapping.faces + first_uv])
            obj_text.write(_format_rows("f %d/%d %d/%d %d/%d", index_pairs))
            first_uv += len(mapping.uv)
        else:
            obj_text.write(_format_rows("f %d %d %d", faces))
        first_vertex += len(surface.vertices)
    mtl_text = "".join(_format_material(surface, index) for index, surface in enumerate(surfaces))
    return obj_text.getvalue().encode(), mtl_text.encode()


def _format_material(surface: Surface, index: int) -> str:
    header = f"newmtl material{index}\nKs 0 0 0\n"
    if surface.material and surface.material.image:
        return header + f"Kd 1 1 1\nmap_Kd {get_atlas_path(index)}\n"
    return header + _format_rows("Kd %.4f %.4f %.4f", parse_linear_color(surface.color)[None])


def _format_rows(row_format: str, rows: np.ndarray) -> str:
    """Return a line for each of `rows`. One `%` operation formats them all, for speed."""
    template = f"{row_format}\n" * len(rows)
    return template % tuple(rows.ravel().tolist())
