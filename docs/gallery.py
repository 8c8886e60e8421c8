"""Drape each design of gallery.yaml, and write gallery.jpg: `python docs/gallery.py`."""

from itertools import batched, cycle
from pathlib import Path

import yaml
from PIL import Image

from garment_core.constructions import ordinary
from garment_core.edits import apply_edits
from schemas.body import Pose
from schemas.design import Design
from schemas.design.ask import Kind
from schemas.outfit import LOWER_KINDS, UPPER_KINDS, Garment, Outfit
from sim_core.camera import facing
from sim_core.export.contact_sheets import compose_captioned_row
from sim_core.mannequin import mannequin
from sim_core.render import picture
from sim_core.wearing import surfaces, wear

DOCS_DIRECTORY = Path(__file__).parent
POSE = Pose(rotations={"shoulder_left": (0, 0, -24), "shoulder_right": (0, 0, 24)})
COLORS = ("#b5523b", "#4f7ca8", "#d2a53f", "#5c8a66", "#8b6ba3", "#c9788c", "#3f8f94")
NEUTRAL_COLOR = "#8d9096"
CAMERA_YAW_DEGREES = 18
TILE_SHAPE = (440, 230)  # rows and columns of pixels
COLUMN_COUNT = 8


def build_outfits() -> dict[str, Outfit]:
    """Return the outfits by caption. In each, the garment "shown" is the one from gallery.yaml."""
    entries = yaml.safe_load((DOCS_DIRECTORY / "gallery.yaml").read_bytes())
    outfits = {}
    for (caption, edits), color in zip(entries.items(), cycle(COLORS), strict=False):
        kind = edits.pop("kind")
        default_design = ordinary(kind, edits.pop("style", ""))
        design = apply_edits(default_design, edits)
        layer = 0 if kind == "top" else 1
        garment = Garment(name="shown", kind=kind, layer=layer, design=design, color=color)
        outfits[caption] = Outfit(garments=(*build_companions(kind, design), garment), pose=POSE)
    return outfits


def build_companions(kind: Kind, design: Design) -> list[Garment]:
    """Return the neutral trousers and top that complete an outfit with a garment of `kind`."""
    kinds: list[Kind] = []
    if kind in UPPER_KINDS:
        kinds.append("trousers")
    if kind in (*LOWER_KINDS, "jacket") or design.shirt.shoulders == "Bib":
        kinds.append("top")
    return [
        Garment(name=name, kind=name, design=ordinary(name), color=NEUTRAL_COLOR) for name in kinds
    ]


def render_tile(outfit: Outfit) -> Image.Image:
    body = mannequin(outfit.body, outfit.pose).posed
    colors = {garment.name: garment.color for garment in outfit.garments}
    view = facing(body.vertices, CAMERA_YAW_DEGREES, TILE_SHAPE)
    return picture(surfaces(body, wear(outfit).posed, colors), view)


def write_gallery() -> None:
    tiles = [(caption, render_tile(outfit)) for caption, outfit in build_outfits().items()]
    rows = [
        compose_captioned_row(dict(row_tiles), TILE_SHAPE[0])
        for row_tiles in batched(tiles, COLUMN_COUNT, strict=False)
    ]
    gallery = Image.new("RGB", (rows[0].width, len(rows) * rows[0].height), "white")
    for index, row in enumerate(rows):
        gallery.paste(row, (0, index * row.height))
    gallery.save(DOCS_DIRECTORY / "gallery.jpg", quality=85)


if __name__ == "__main__":
    write_gallery()
