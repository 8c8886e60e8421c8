"""Baking of a garment's color, repeating tiles and patches into one atlas image."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from garment_core.layout.panel_layout import compute_bounding_box, orient_face_up
from garment_core.layout.print_alignment import compute_print_offsets, to_repeat_coordinates
from garment_core.pattern import Pattern
from schemas.design.fabric import Fabric
from schemas.texture import Patch, Texture, Tile
from sim_core.rendering.uv_atlas import Atlas, UVChart, build_atlas

TextureImages = Mapping[str, Image.Image]  # keyed by the file names in a `Texture`
# Maps any pixel indices along an axis, given the length of that axis, to valid indices.
_IndexExtension = Callable[[np.ndarray, int], np.ndarray]


@dataclass(frozen=True)
class BakingConfig:
    """The resolution and compression of an atlas. Set by inspection."""

    min_texels_per_cm: float = 6.0
    max_texels_per_cm: float = 12.0
    texels_per_repeat: int = 12  # the resolution that the side of a tile calls for
    # A source image is reduced to this many pixels for each texel. Finer detail would alias.
    max_pixels_per_texel: float = 1.5
    jpeg_quality: int = 92


BAKING = BakingConfig()


@dataclass(frozen=True)
class GarmentMaterial:
    """A garment's appearance. Its atlas has one chart for each panel."""

    color: str
    fabric: Fabric
    atlas: Atlas
    image: Image.Image | None = None  # None for cloth of a solid color

    @cached_property
    def jpeg_bytes(self) -> bytes:
        assert self.image
        buffer = io.BytesIO()
        self.image.save(buffer, "JPEG", quality=BAKING.jpeg_quality, subsampling=0)
        return buffer.getvalue()

    def crop_panel_images(self) -> dict[str, Image.Image]:
        """Return each panel's part of the image, with its margin. A solid color has none."""
        if self.image is None:
            return {}
        panel_images = {}
        for chart in self.atlas.charts:
            rows, columns = chart.texel_slices
            box = (columns.start, rows.start, columns.stop, rows.stop)
            panel_images[chart.panel_names[0]] = self.image.crop(box)
        return panel_images


def bake_material(
    pattern: Pattern,
    color: str,
    texture: Texture | None = None,
    images: TextureImages | None = None,
) -> GarmentMaterial:
    """Return the material of `pattern`: `color`, under the tiles and then the patches of `texture`.

    The material has no image if `texture` names no file, or if `images` lacks one of its files.
    """
    panel_groups = [[name] for name in pattern.panels]
    if not (texture and texture.files and images and images.keys() >= set(texture.files)):
        atlas = build_atlas(pattern, panel_groups, BAKING.min_texels_per_cm)
        return GarmentMaterial(color, pattern.fabric, atlas)

    atlas = build_atlas(pattern, panel_groups, _choose_texels_per_cm(texture, images))
    atlas_image = Image.new("RGB", (atlas.shape[1], atlas.shape[0]), color)
    tile_offsets = [compute_print_offsets(pattern, tile) for tile in texture.tiles]
    for chart in atlas.charts:
        (panel_name,) = chart.panel_names
        rows, columns = chart.texel_slices
        position = (columns.start, rows.start)
        for tile, offsets in zip(texture.tiles, tile_offsets, strict=True):
            if panel_name in offsets:
                layer = _render_tile(atlas, chart, tile, images[tile.file], offsets[panel_name])
                atlas_image.paste(layer, position)
        for patch, anchor_name in _select_patches(pattern, texture.patches, panel_name):
            top_cm = compute_panel_top_cm(pattern, anchor_name)
            layer = _render_patch(atlas, chart, patch, images[patch.file], top_cm)
            atlas_image.paste(layer, position, mask=layer)
    return GarmentMaterial(color, pattern.fabric, atlas, atlas_image)


def compute_panel_top_cm(pattern: Pattern, panel_name: str) -> float:
    """Return the largest y of a panel, from which the positions of patches are measured."""
    panel = pattern.panels[panel_name]
    top_left, _ = compute_bounding_box(orient_face_up(panel, panel.outline))
    return top_left.imag


def _choose_texels_per_cm(texture: Texture, images: TextureImages) -> float:
    """Return the density that the finest patch or tile needs, within the configured range."""
    patch_densities = [images[patch.file].width / patch.width for patch in texture.patches]
    tile_densities = [
        BAKING.texels_per_repeat / np.hypot(*side)
        for tile in texture.tiles
        for side in (tile.across, tile.down)
    ]
    density = max([0, *patch_densities, *tile_densities])
    return float(np.clip(density, BAKING.min_texels_per_cm, BAKING.max_texels_per_cm))


def _select_patches(
    pattern: Pattern, patches: Sequence[Patch], panel_name: str
) -> list[tuple[Patch, str]]:
    """Return the patches to draw on a panel, in order, each with the panel whose top anchors it."""
    selected = []
    filling_patches = [patch for patch in patches if patch.fills]
    # A panel that was added to the design after texturing takes the first print.
    if filling_patches and not any(panel_name in patch.panels for patch in filling_patches):
        selected.append((filling_patches[0], panel_name))
    for patch in patches:
        if panel_name in patch.panels:
            anchor_name = patch.panels[0] if patch.panels[0] in pattern.panels else panel_name
            selected.append((patch, anchor_name))
    return selected


def _render_tile(
    atlas: Atlas, chart: UVChart, tile: Tile, image: Image.Image, offset: np.ndarray
) -> Image.Image:
    """Return `chart` filled with repeats of `image`, shifted by `offset` (2,) in repeats."""
    side_texels = atlas.texels_per_cm * np.hypot(*np.array([tile.across, tile.down]).T)
    size = np.minimum(image.size, np.ceil(BAKING.max_pixels_per_texel * side_texels)).astype(int)
    corners = size * (to_repeat_coordinates(tile, atlas.compute_chart_corners(chart)) + offset)
    source = image.convert("RGB").resize(tuple(size))
    return _resample_to_chart(source, corners, chart, _wrap_indices)


def _render_patch(
    atlas: Atlas, chart: UVChart, patch: Patch, image: Image.Image, top_cm: float
) -> Image.Image:
    """Return `patch` as an RGBA layer of `chart`. A filling patch is mirrored beyond its edges."""
    source = image.convert("RGBA")
    max_width = round(BAKING.max_pixels_per_texel * atlas.texels_per_cm * patch.width)
    source.thumbnail((max_width, source.height))
    offsets_cm = atlas.compute_chart_corners(chart) - complex(*patch.corner) - 1j * top_cm
    offsets = offsets_cm * source.width / patch.width
    corners = np.c_[offsets.real, -offsets.imag]
    return _resample_to_chart(source, corners, chart, _mirror_indices if patch.fills else None)


def _resample_to_chart(
    image: Image.Image, corners: np.ndarray, chart: UVChart, extension: _IndexExtension | None
) -> Image.Image:
    """Return an affine transform of `image` that has the size of `chart`.

    `corners` (4, 2) has the column and row in `image` of each of `Atlas.compute_chart_corners`.
    `extension` continues the image beyond its edges. Without it, that area is empty.
    """
    if extension:
        start = np.floor(corners.min(0)).astype(int) - 1
        stop = np.ceil(corners.max(0)).astype(int) + 1
        columns = extension(np.arange(start[0], stop[0]), image.width)
        rows = extension(np.arange(start[1], stop[1]), image.height)
        image = Image.fromarray(np.asarray(image).take(rows, 0).take(columns, 1))
        corners = corners - start
    top_left, top_right, bottom_left, _ = corners
    width, height = chart.size
    matrix = np.c_[(top_right - top_left) / width, (bottom_left - top_left) / height, top_left]
    return image.transform(
        chart.size, Image.Transform.AFFINE, matrix.ravel().tolist(), Image.Resampling.BILINEAR
    )


def _wrap_indices(indices: np.ndarray, length: int) -> np.ndarray:
    return indices % length


def _mirror_indices(indices: np.ndarray, length: int) -> np.ndarray:
    period = 2 * length
    return np.minimum(indices % period, (-1 - indices) % period)
