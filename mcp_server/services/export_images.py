"""The images of an output directory, and the 3D model in its report."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace

from PIL import Image

from mcp_server.storage.artifacts import load_stored_image
from mcp_server.storage.fitting import Fitting
from schemas.outfit import to_file_name
from schemas.units import CM_PER_INCH
from sim_core.draping.validation import compute_tautness
from sim_core.export.contact_sheets import VIEW_YAW_DEGREES, render_turnaround
from sim_core.export.gltf import to_glb
from sim_core.render import Surface, picture
from sim_core.rendering.texture_baking import GarmentMaterial
from sim_core.solver.solver import Drape
from vision_core.perception.image_io import crop_window
from vision_core.scene import Scene

FileContents = dict[str, bytes]  # by path, relative to the output directory
EXPORT_IMAGE_HEIGHT = 840  # pixels


def encode_print_files(materials: Mapping[str, GarmentMaterial]) -> FileContents:
    """Return a PNG of each printed panel with its margin, whose DPI gives its true size."""
    files = {}
    for name, material in materials.items():
        for panel_name, image in material.crop_panel_images().items():
            dpi = CM_PER_INCH * material.atlas.texels_per_cm
            buffer = io.BytesIO()
            image.save(buffer, "PNG", compress_level=1, dpi=(dpi, dpi))
            files[f"prints/{to_file_name(name)}/{panel_name}.png"] = buffer.getvalue()
    return files


def build_viewer_glb(surfaces: Sequence[Surface], drapes: Mapping[str, Drape]) -> bytes:
    """Return a GLB of the body and garments in `surfaces`, and each garment again by its strain."""
    strain_surfaces = [
        replace(surface, heatmap=compute_tautness(drapes[surface.name])) for surface in surfaces[1:]
    ]
    return to_glb([*surfaces, *strain_surfaces])


def render_export_images(
    fitting: Fitting, scene: Scene | None, surfaces: Sequence[Surface]
) -> dict[str, Image.Image]:
    """Return the tiles of picture.png by caption. `scene` is the photo's, if there is one."""
    if scene is None:
        return render_turnaround(surfaces, list(VIEW_YAW_DEGREES), EXPORT_IMAGE_HEIGHT)
    view = scene.measurer.view.resize_to_height(EXPORT_IMAGE_HEIGHT)
    comparison = {
        "photo": crop_window(load_stored_image(fitting), scene.perception.window, view.shape),
        "result": picture(surfaces, view),
    }
    return comparison | render_turnaround(surfaces, ["side", "back"], EXPORT_IMAGE_HEIGHT)
