"""Draw cover.jpg: the example outfit in prints, and the result of `dressagent run` on its image."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageChops

from schemas.outfit import Outfit
from sim_core.camera import facing
from sim_core.export.contact_sheets import compose_captioned_row
from sim_core.mannequin import mannequin
from sim_core.render import picture
from sim_core.rendering.texture_baking import bake_material
from sim_core.wearing import surfaces, wear
from training.dataset.fabric_sampler import sample_contrasting_appearance

DOCS_DIRECTORY = Path(__file__).parent
PRINTS = {"jacket": ("plaid", 12), "shirt": ("stripes", 3)}  # the kind of print, and its seed
CAMERA_YAW_DEGREES = 8
# Sizes are in pixels.
INPUT_SHAPE = (1500, 1000)
PATTERN_HEIGHT = 840
PATTERN_MARGIN = 40
MAX_COVER_SIZE = (1800, 1800)
PATTERN_SCALE = 0.4  # pixels to a PDF point
MIN_LINE_DARKNESS = 150  # of 255, which excludes the grid


def render_input_image(outfit: Outfit) -> Image.Image:
    """Return `outfit` on its body, with PRINTS in place of those garments' colours."""
    body = mannequin(outfit.body, outfit.pose).posed
    drapes = wear(outfit).posed
    colors = {garment.name: garment.color for garment in outfit.garments}
    materials = {}
    for name, (kind, seed) in PRINTS.items():
        appearance = sample_contrasting_appearance(kind, np.random.default_rng(seed))
        materials[name] = bake_material(
            drapes[name].cloth.pattern, appearance.color, appearance.texture, appearance.images
        )
    view = facing(body.vertices, CAMERA_YAW_DEGREES, INPUT_SHAPE)
    return picture(surfaces(body, drapes, colors | materials), view)


def render_pattern_image(projector_pdf: Path) -> Image.Image:
    """Return the page of `projector_pdf`, cropped to its pieces."""
    page = pypdfium2.PdfDocument(projector_pdf)[0].render(PATTERN_SCALE).to_pil()
    darkness = ImageChops.invert(page.convert("L"))
    box = darkness.point(lambda value: 255 if value > MIN_LINE_DARKNESS else 0).getbbox()
    assert box is not None
    left, top, right, bottom = box
    margin = PATTERN_MARGIN
    return page.crop((left - margin, top - margin, right + margin, bottom + margin))


def write_cover(work_directory: Path) -> None:
    outfit_path = DOCS_DIRECTORY.parent / "examples/outfit.json"
    outfit = Outfit.model_validate_json(outfit_path.read_bytes())
    input_path = work_directory / "in.png"
    render_input_image(outfit).save(input_path)
    arguments = ["run", input_path, "-o", work_directory, f"--height={outfit.body.height}cm"]
    subprocess.run([sys.executable, "-m", "orchestrator", *arguments], check=True)

    result_image = Image.open(work_directory / "picture.png")
    pattern_image = render_pattern_image(work_directory / "patterns/jacket.projector.pdf")
    pattern_row = compose_captioned_row({"its jacket's pattern": pattern_image}, PATTERN_HEIGHT)
    cover = Image.new("RGB", (result_image.width + pattern_row.width, result_image.height))
    cover.paste(result_image)
    cover.paste(pattern_row, (result_image.width, 0))
    cover.thumbnail(MAX_COVER_SIZE)
    cover.save(DOCS_DIRECTORY / "cover.jpg", quality=86)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        write_cover(Path(temporary_directory))
