"""Importing, reading and baking the image files of a fitting's textures."""

import io
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from garment_core.pattern import Pattern
from mcp_server.services.context import ServiceContext
from mcp_server.storage.artifacts import save_artifact
from mcp_server.storage.fitting import Fitting
from schemas.base import InputError
from schemas.outfit import DEFAULT_COLOR
from schemas.storage.manifest import is_plain_path, read_manifest
from sim_core.rendering.texture_baking import GarmentMaterial, bake_material
from vision_core.perception.image_decoding import decode_texture
from vision_core.perception.image_io import open_image_file, open_texture_image
from vision_core.perception.image_metadata import remove_metadata

MAX_TEXTURE_PIXELS = 100_000_000  # in all the images of an imported outfit


def import_texture_files(context: ServiceContext, fitting: Fitting, design_directory: Path) -> None:
    """Copy the images that the outfit names from `design_directory`, without their metadata.

    A garment with an unusable image keeps only its colour, and gets a notice.
    """
    pixel_count = 0
    for garment in fitting.current_outfit.garments:
        if garment.texture is None:
            continue
        contents = {}
        for name in garment.texture.files:
            try:
                path = context.resolve_input_file(str(design_directory / name))
                with open_image_file(path, "It") as file:
                    content = file.read()
                image = open_texture_image(io.BytesIO(content))
                pixel_count += image.width * image.height
                if pixel_count > MAX_TEXTURE_PIXELS:
                    raise InputError("An outfit's pictures may have 100 megapixels in all.")
                contents[name] = remove_metadata(content, image)
            except InputError as error:
                notice = f"{garment.name} is shown plain, without {name}. {error}"
                fitting.run_log.notices.append(notice)
                contents.clear()
                break
        for name, content in contents.items():
            fitting.textures.stored_files[name] = save_artifact(fitting, name, content)


def read_texture_files(fitting: Fitting) -> dict[str, bytes]:
    """Return the outfit's stored texture images, by their paths in an output directory.

    Metadata is removed here too, since a fitting from an earlier release may still hold some.
    """
    files = {}
    for garment in fitting.outfit.garments if fitting.outfit else ():
        for name in garment.texture.files if garment.texture else ():
            if stored_name := fitting.textures.stored_files.get(name):
                files[name] = remove_metadata((fitting.directory / stored_name).read_bytes())
    return files


def get_texture_files(fitting: Fitting, output_directory: Path) -> dict[str, bytes]:
    """Return `read_texture_files`, but with the user's originals in `output_directory` as they are.

    A design that is exported to its own directory would otherwise conflict with its source images.
    """
    files = read_texture_files(fitting)
    managed_names = read_manifest(output_directory).digests if files else {}
    for name, content in files.items():
        if name in managed_names or not is_plain_path(output_directory, name):
            continue
        with suppress(InputError), open_image_file(output_directory / name, name) as file:
            original = file.read()
            if remove_metadata(original) == content:
                files[name] = original
    return files


def bake_garment_textures(
    fitting: Fitting, patterns: Mapping[str, Pattern]
) -> dict[str, GarmentMaterial]:
    """Return each garment's colour and texture, baked for its pattern in `patterns`."""
    if not fitting.outfit:
        return {name: bake_material(pattern, DEFAULT_COLOR) for name, pattern in patterns.items()}
    # These need no isolated decoder: each was generated here, or decoded in one on import.
    images = {
        name: decode_texture(io.BytesIO(content), formats=("PNG", "JPEG"))
        for name, content in read_texture_files(fitting).items()
    }
    return {
        garment.name: bake_material(patterns[garment.name], garment.color, garment.texture, images)
        for garment in fitting.outfit.garments
    }
