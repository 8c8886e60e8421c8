"""Recover known textures from rendered outfits, and score them on the side that is not visible.

    python -m benchmarks.prints -o DIR [--count 5] [--seed 0]

Each outfit has a top and a bottom with a random design, colours and print. Its front is rendered,
and `dressagent run` gets only that image and the height. So the errors include those of masks,
body and fit. With --true-shape, the true drape and mask are used, and only texturing counts.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from PIL import ImageColor
from skimage.color import deltaE_ciede2000

from benchmarks.support.cli_runner import run_missing_photos
from benchmarks.textures import render_base_colors
from garment_core.constructions import ordinary
from garment_core.parameters import edited
from orchestrator.commands.options import OutputDirectoryOption
from schemas.body import Figure, Pose
from schemas.design.ask import Kind
from schemas.outfit import Garment, Outfit
from schemas.texture import Texture, Tile
from sim_core.camera import View, facing
from sim_core.export.gltf import to_glb
from sim_core.mannequin import mannequin
from sim_core.render import Surface, picture, render_label_map
from sim_core.rendering.texture_baking import bake_material
from sim_core.solver.solver import Drape
from sim_core.wearing import surfaces, wear
from training.dataset.fabric_sampler import sample_contrasting_appearance
from vision_core.models.pipeline import PerceptionPipeline
from vision_core.scene import Scene
from vision_core.texture.back_projection import GarmentView
from vision_core.texture.colors import to_lab
from vision_core.texture.generators import GarmentAppearance
from vision_core.texture.pipeline import DrapedView, Texturer

PRINT_KINDS = ("stripes", "plaid", "dots", "logo")
BOTTOM_KINDS: tuple[Kind, ...] = ("skirt", "trousers")
IMAGE_SHAPE = (1200, 760)
POSE = Pose(rotations={"shoulder_left": (0, 0, -27), "shoulder_right": (0, 0, 27)})
CAMERA_DISTANCE_M = 5
REAR_CAMERA = {"position": (0, 0.9, -CAMERA_DISTANCE_M), "rotation": (0, 180, 0)}
MIN_OPAQUE_ALPHA = 250
MISSING_LOGO_ERROR_CM = 100

Appearances = dict[str, GarmentAppearance]  # by garment name, with the top first


class TexturedOutfit(NamedTuple):
    """A true or a recovered outfit, with the view in which it matches the input image."""

    appearances: Appearances
    glb_path: Path
    view: View


def generate_print_cases(count: int, seed: int) -> Iterator[tuple[str, Outfit, Appearances]]:
    """Yield `count` named outfits for each kind of print: a printed top and a solid bottom."""
    for index in range(count * len(PRINT_KINDS)):
        rng = np.random.default_rng([seed, index])
        print_kind = PRINT_KINDS[index % len(PRINT_KINDS)]
        edits = {"sleeve.length": rng.uniform(0.25, 0.9), "shirt.length": rng.uniform(1.2, 1.5)}
        bottom_kind = BOTTOM_KINDS[int(rng.integers(len(BOTTOM_KINDS)))]
        garments = (
            Garment(name="top", kind="top", design=edited(ordinary("top"), edits)),
            Garment(name=bottom_kind, kind=bottom_kind, design=ordinary(bottom_kind)),
        )
        figure = Figure(height=round(rng.uniform(158, 185)), shape=tuple(rng.normal(0, 0.5, 4)))
        appearances = {
            "top": sample_contrasting_appearance(print_kind, rng),
            bottom_kind: sample_contrasting_appearance("solid", rng),
        }
        outfit = Outfit(garments=garments, body=figure, pose=POSE)
        yield f"{index:02d}-{print_kind}", outfit, appearances


def main(
    output_directory: OutputDirectoryOption,
    count: Annotated[int, typer.Option(description="Outfits for each kind of print.")] = 5,
    seed: int = 0,
    true_shape: bool = False,
) -> None:
    pipeline = PerceptionPipeline() if true_shape else None
    errors = defaultdict[str, list[float]](list)
    for case_name, outfit, appearances in generate_print_cases(count, seed):
        row = _run_case(outfit, appearances, output_directory / case_name, pipeline)
        print(case_name, {metric: round(error, 2) for metric, error in row.items()}, flush=True)
        for metric, error in row.items():
            errors[metric].append(error)
    summary = {
        metric: {
            "median": np.median(values).round(2),
            "worst": np.max(values).round(2),
            "count": len(values),
        }
        for metric, values in errors.items()
    }
    print(json.dumps(summary, indent=1))


def _run_case(
    outfit: Outfit, appearances: Appearances, directory: Path, pipeline: PerceptionPipeline | None
) -> dict[str, float]:
    """Render `outfit`, recover it and return the errors. With `pipeline`, use the true shape."""
    directory.mkdir(parents=True, exist_ok=True)
    body = mannequin(outfit.body, POSE).posed
    drapes = wear(outfit, "preview").posed
    true_surfaces = _build_surfaces(outfit, drapes, appearances)
    view = facing(body.vertices, 0, IMAGE_SHAPE)
    photo = picture(true_surfaces, view)
    photo_path = directory / "front.png"
    photo.save(photo_path)
    truth = TexturedOutfit(appearances, directory / "true.glb", view)
    truth.glb_path.write_bytes(to_glb(true_surfaces))
    if pipeline is None:
        return _measure_texture_errors(truth, _recover_with_cli(photo_path, outfit.body, view))

    scene = Scene(pipeline.analyze_photo(photo), outfit.body, POSE, view.camera)
    label_map = render_label_map(true_surfaces, scene.measurer.view)
    recovered = TexturedOutfit({}, directory / "true-shape.glb", view)
    for label, (name, drape) in enumerate(drapes.items(), 1):
        draped_view = DrapedView(GarmentView(photo, scene, label_map == label), drape)
        recovered.appearances[name] = Texturer(name, [draped_view]).generate_appearance()
    recovered.glb_path.write_bytes(to_glb(_build_surfaces(outfit, drapes, recovered.appearances)))
    return _measure_texture_errors(truth, recovered)


def _build_surfaces(
    outfit: Outfit, drapes: dict[str, Drape], appearances: Appearances
) -> list[Surface]:
    materials = {
        name: bake_material(
            drapes[name].cloth.pattern, appearance.color, appearance.texture, appearance.images
        )
        for name, appearance in appearances.items()
    }
    return surfaces(mannequin(outfit.body, POSE).posed, drapes, materials)


def _recover_with_cli(photo_path: Path, figure: Figure, true_view: View) -> TexturedOutfit:
    run_missing_photos([photo_path], photo_path.parent, f"--height={figure.height}cm")
    result_directory = photo_path.with_suffix("")
    outfit = Outfit.model_validate_json((result_directory / "outfit.json").read_bytes())
    appearances = {
        garment.name: GarmentAppearance(garment.color, garment.texture or Texture())
        for garment in outfit.list_inner_to_outer()
    }
    view = View(outfit.camera or true_view.camera, IMAGE_SHAPE)
    return TexturedOutfit(appearances, result_directory / "posed.glb", view)


def _measure_texture_errors(truth: TexturedOutfit, recovered: TexturedOutfit) -> dict[str, float]:
    """Return the errors of the bottom's colour and the top's print. A missed print scores 100."""
    true_top, true_bottom = truth.appearances.values()
    top = recovered.appearances.get("top", GarmentAppearance("#000000"))
    bottom = next((value for name, value in recovered.appearances.items() if name != "top"), top)
    color_error = deltaE_ciede2000(_parse_lab(true_bottom.color), _parse_lab(bottom.color))
    errors = {"solid_ciede2000": float(color_error)}
    if true_top.texture.tiles:
        # The back is cut from the same tile as the front, so the tile's error is the back's.
        return errors | _measure_period_errors(true_top.texture.tiles[0], top.texture)
    return errors | _measure_logo_errors(truth, recovered)


def _parse_lab(color: str) -> np.ndarray:
    return to_lab(np.array(ImageColor.getrgb(color)))


def _measure_period_errors(true_tile: Tile, texture: Texture) -> dict[str, float]:
    """Return the error in percent of each period of `true_tile`, against the nearest recovered."""
    recovered_periods = [
        complex(*period) for tile in texture.tiles[:1] for period in (tile.across, tile.down)
    ]
    true_periods = {"down": complex(*true_tile.down)}
    if "stripes" not in true_tile.file:
        true_periods["across"] = complex(*true_tile.across)
    errors = {}
    for direction, true_period in true_periods.items():
        relative_errors = [
            abs(sign * period / true_period - 1) for period in recovered_periods for sign in (1, -1)
        ]
        errors[f"period_{direction}_percent"] = 100 * min([*relative_errors, 1])
    return errors


def _measure_logo_errors(truth: TexturedOutfit, recovered: TexturedOutfit) -> dict[str, float]:
    """Return the displacement of the logo's centroid, and the logo's area on the back."""
    top, bottom = truth.appearances.values()
    logo_image = np.array(top.images[top.texture.files[0]])
    logo_color = to_lab(logo_image[logo_image[..., 3] > MIN_OPAQUE_ALPHA][0, :3])
    palette = (logo_color, _parse_lab(top.color), _parse_lab(bottom.color))

    def find_logo_pixels(glb_path: Path, view: View) -> np.ndarray:
        """Return the garment pixels (n, 2) that are nearer to the logo than to a ground colour."""
        image, garment_mask = render_base_colors(glb_path, view)
        lab_image = to_lab(image)
        distances = [np.linalg.norm(lab_image - color, axis=2) for color in palette]
        return np.argwhere(garment_mask & (np.argmin(distances, axis=0) == 0))

    pixel_size_cm = 100 * truth.view.compute_pixel_size_m(CAMERA_DISTANCE_M)
    true_pixels = find_logo_pixels(truth.glb_path, truth.view)
    front_pixels = find_logo_pixels(recovered.glb_path, recovered.view)
    displacement_cm = MISSING_LOGO_ERROR_CM
    if len(front_pixels):
        offset = true_pixels.mean(0) - front_pixels.mean(0)
        displacement_cm = pixel_size_cm * float(np.linalg.norm(offset))
    rear_view = View(truth.view.camera.model_copy(update=REAR_CAMERA), IMAGE_SHAPE)
    rear_pixels = find_logo_pixels(recovered.glb_path, rear_view)
    return {"logo_cm": displacement_cm, "logo_on_back_cm2": pixel_size_cm**2 * len(rear_pixels)}


if __name__ == "__main__":
    typer.run(main)
