"""Error rates of the checks on a photo and on a second view of it.

    python -m benchmarks.refusals photos PHOTOS -o DIR [--count N]
    python -m benchmarks.refusals views PHOTOS -o DIR [--count N] [--true-count N]

Readings and fitted bodies are cached in DIR, so a stopped run resumes.
"""

import pickle
from collections.abc import Callable
from functools import cache, partial
from itertools import combinations
from pathlib import Path

import numpy as np
import typer
from PIL import Image, ImageOps

from orchestrator.commands.options import OutputDirectoryOption
from schemas.base import InputError
from schemas.body import Figure
from training.dataset.sample import generate_sample
from training.vision.renders import Render
from vision_core.models.pipeline import PerceptionPipeline
from vision_core.perception.image_io import open_photo
from vision_core.perception.user_corrections import adapt_to_back_view
from vision_core.pose.body_fitting import fit_body
from vision_core.scene import Scene
from vision_core.validation.body_fit_check import check_fit
from vision_core.validation.outfit_consistency import find_mismatch

RENDER_SEED = 1  # The shipped heads were trained on seed 0.
FittedImage = tuple[Scene, Image.Image]
app = typer.Typer(add_completion=False)
load_eyes = cache(PerceptionPipeline)
render_outfit = cache(partial(generate_sample, RENDER_SEED, "preview"))


@app.command("photos")
def score_photos(directory: Path, out: OutputDirectoryOption, count: int | None = None) -> None:
    """Print each photo that Open refuses, with the cause."""
    results = {path: fit_photo(path, out) for path in list_photos(directory)[:count]}
    refusals = {path: result for path, result in results.items() if isinstance(result, str)}
    for path, cause in refusals.items():
        print(f"{path.name}: {cause}")
    print(f"Refused: {len(refusals)} of {len(results)}")


@app.command("views")
def score_views(
    directory: Path, out: OutputDirectoryOption, count: int = 30, true_count: int = 12
) -> None:
    """Print how many pairs of different outfits, and of the same outfit, SetView refuses."""
    paths = list_photos(directory)[:count]
    photos = [fit_photo(path, out) for path in paths]
    different = list(combinations(photos, 2))
    print_refusals("Different outfits, as a back view", different, back=True)
    print_refusals("Different outfits, as a front view", different, back=False)
    retakes = [
        fit_image(out / "retakes" / path.stem, partial(retake_photo, path, seed))
        for seed, path in enumerate(paths[:true_count])
    ]
    print_refusals("Retaken photos", list(zip(photos, retakes, strict=False)), back=False)
    rendered = [(fit_render(i, False, out), fit_render(i, True, out)) for i in range(true_count)]
    print_refusals("Rendered fronts with relit backs", rendered, back=True)


def print_refusals(
    title: str, pairs: list[tuple[FittedImage | str, FittedImage | str]], back: bool
) -> None:
    """A pair counts only if each of its images is accepted by itself."""
    mismatches = [
        find_mismatch(first, second, back)
        for first, second in pairs
        if not isinstance(first, str) and not isinstance(second, str)
    ]
    print(f"{title}: {sum(map(bool, mismatches))} of {len(mismatches)} refused", flush=True)


def list_photos(directory: Path) -> list[Path]:
    paths = sorted(directory.glob("*.jpg"))
    return [paths[index] for index in np.random.default_rng(0).permutation(len(paths))]


def fit_photo(path: Path, output_directory: Path) -> FittedImage | str:
    return fit_image(output_directory / path.parent.name / path.stem, partial(open_photo, path))


def fit_render(index: int, back: bool, output_directory: Path) -> FittedImage | str:
    def render_view() -> Image.Image:
        row = render_outfit(index)
        image = Render(row, row["views"][int(back)]).image
        return relight_image(image, np.random.default_rng(index)) if back else image

    path = output_directory / ("backs" if back else "fronts") / str(index)
    return fit_image(path, render_view, back)


def fit_image(
    cache_path: Path, create_image: Callable[[], Image.Image], back: bool = False
) -> FittedImage | str:
    """Return the fitted scene with its image, or else the text of the refusal."""
    result: FittedImage | str
    if cache_path.exists():
        result = pickle.loads(cache_path.read_bytes())
        return result
    image = create_image().convert("RGB")
    try:
        reading = load_eyes().analyze_photo(image)
        reading = adapt_to_back_view(reading) if back else reading
        scene = Scene(reading, *fit_body(reading, image.width / image.height, Figure()))
        check_fit(scene)
        result = scene, image
    except InputError as error:
        result = str(error)
    cache_path.parent.mkdir(parents=True, exist_ok=True)
    cache_path.write_bytes(pickle.dumps(result))
    return result


def relight_image(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Change exposure by up to a stop, white balance, contrast and the side that is lit."""
    warmth = rng.uniform(-0.3, 0.3)  # in stops, for red and against blue
    gains = 2 ** (rng.uniform(-1, 0.8) + np.array([warmth, rng.uniform(-0.06, 0.06), -warmth]))
    side_light = 2 ** (rng.uniform(-0.6, 0.6) * np.linspace(-1, 1, image.width))[:, None]
    linear = (np.array(image) / 255) ** 2.2 * gains * side_light
    encoded = linear.clip(0, 1) ** (rng.uniform(0.9, 1.1) / 2.2)
    return Image.fromarray((255 * encoded).round().astype(np.uint8))


def retake_photo(path: Path, seed: int) -> Image.Image:
    """Imitate a second photo of the same outfit: relit, cropped and mirrored."""
    image, rng = open_photo(path), np.random.default_rng(seed)
    left, right, top = rng.uniform(0, 0.1, 3)
    box = np.array([left, top, 1 - right, rng.uniform(0.7, 1)]) * np.tile(image.size, 2)
    return ImageOps.mirror(relight_image(image, rng).crop(tuple(box.round())))


if __name__ == "__main__":
    app()
