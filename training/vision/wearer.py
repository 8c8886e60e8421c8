"""Train the classifier that tells a dressed person from a garment with no wearer.

    python -m training.vision.wearer --people DIR [--people DIR] --garments DIR

A stopped run resumes from the features cached in --work.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from PIL import Image
from torch.nn import functional

from schemas.outfit import Outfit
from sim_core.camera import facing
from sim_core.mannequin import mannequin
from sim_core.render import Surface, picture
from sim_core.wearing import surfaces, wear
from training.dataset.sample import generate_sample
from training.vision import features, heads
from training.vision.augmentation import Sample
from training.vision.renders import Render
from training.vision.wearer_samples import (
    SegmentedPhoto,
    augment_person,
    convert_render,
    cut_out_flat_lay,
    cut_out_garment,
    load_photo,
)
from vision_core.models.heads import Finder, Wearer, loaded
from vision_core.models.person_detection import detect_people, get_scene_crop
from vision_core.perception.result import WEIGHTS_DIRECTORY

PHOTO_COUNT = 235  # from each directory
CUTOUT_COUNT = 120  # from each directory
OUTFIT_COUNT = 24  # rendered, each from the front and the back
WEIGHT_DECAY = 1e-3
PERSON_BIAS = 0.5  # added to the logit, since refusing a person is the worse error


@dataclass(frozen=True)
class Source:
    """One kind of training picture."""

    name: str
    has_wearer: bool
    count: int
    create_image: Callable[[int, np.random.Generator], Image.Image]


def list_sources(people: Sequence[Path], garments: Path) -> list[Source]:
    alone = _shuffle_photos(garments)
    sources = [
        Source(
            garments.name,
            False,
            min(PHOTO_COUNT, len(alone)),
            lambda index, _: Image.open(alone[index]).convert("RGB"),
        ),
        Source(
            f"{garments.name}-cutouts",
            False,
            min(CUTOUT_COUNT, len(alone)),
            lambda index, rng: cut_out_flat_lay(Image.open(alone[~index]).convert("RGB"), rng),
        ),
    ]
    for directory in people:
        paths = _shuffle_photos(directory)
        load = partial(_load_by_index, paths)
        person_count, cutout_count = min(PHOTO_COUNT, len(paths)), min(CUTOUT_COUNT, len(paths))
        sources += _pair_sources(directory.name, load, person_count, cutout_count)
    view_count = 2 * OUTFIT_COUNT
    return [
        *sources,
        *_pair_sources("renders", _render_view, view_count, view_count),
        Source("mannequins", True, view_count, partial(_render_mannequin, True)),
        Source("headless-mannequins", True, view_count, _render_headless_mannequin),
        Source("invisible-mannequins", False, view_count, partial(_render_mannequin, False)),
    ]


def _pair_sources(
    name: str, load: Callable[[int], SegmentedPhoto], person_count: int, cutout_count: int
) -> list[Source]:
    return [
        Source(name, True, person_count, lambda i, rng: augment_person(load(i), rng)),
        Source(
            f"{name}-cutouts", False, cutout_count, lambda i, rng: cut_out_garment(load(i), rng)
        ),
    ]


def _shuffle_photos(directory: Path) -> list[Path]:
    """Return the photos in a fixed random order, without those whose mask is blank."""
    paths = [
        path
        for path in sorted(directory.glob("*.jpg"))
        if not path.with_suffix(".png").exists() or load_photo(path).garments.any()
    ]
    return [paths[index] for index in np.random.default_rng(0).permutation(len(paths))]


def _load_by_index(paths: Sequence[Path], index: int) -> SegmentedPhoto:
    return load_photo(paths[index])


_render_outfit = cache(partial(generate_sample, 0, "preview"))


def _render_view(index: int) -> SegmentedPhoto:
    row = _render_outfit(index // 2)
    return convert_render(Render(row, row["views"][index % 2]))


@cache
def _drape_mannequin(outfit_index: int) -> list[Surface]:
    outfit = Outfit.model_validate_json(_render_outfit(outfit_index)["program"])
    colors = {garment.name: garment.color for garment in outfit.garments}
    return surfaces(mannequin(outfit.body, outfit.pose).posed, wear(outfit, "rough").posed, colors)


def _render_mannequin(show_body: bool, index: int, rng: np.random.Generator) -> Image.Image:
    """Render an outfit on the bald mannequin of the examples, or on an invisible one."""
    shown = _drape_mannequin(index // 2)[0 if show_body else 1 :]
    points = np.concatenate([surface.vertices for surface in shown])
    angle = rng.uniform(0, 360) if index % 2 else rng.normal(0, 15)
    return picture(shown, facing(points, angle, (450, 300)))


def _render_headless_mannequin(index: int, rng: np.random.Generator) -> Image.Image:
    image = _render_mannequin(True, index, rng)
    top, bottom = image.height * rng.uniform((0.15, 0.62), (0.21, 1))
    return image.crop((0, top, image.width, bottom))


def cache_features(source: Source, work_directory: Path) -> list[Path]:
    def create_sample(index: int) -> Sample:
        image = source.create_image(index, np.random.default_rng([source.has_wearer, index]))
        return {"image": get_scene_crop(image).extract_pixels(image)}

    return features.cache(work_directory / source.name, source.count, create_sample)


def fit_classifier(sources: Sequence[Source], work_directory: Path) -> Wearer:
    """Fit a logistic regression in which each source has the same total weight."""
    finder = loaded(Finder())
    inputs, labels, weights = [], [], []
    for source in sources:
        for path in cache_features(source, work_directory):
            with torch.no_grad():
                people = detect_people(finder, features.batch([path])["tokens"])
            if people:
                inputs.append(people[0].features)
                labels.append(float(source.has_wearer))
                weights.append(1 / source.count)
    mean = torch.stack(inputs).mean(0)
    centered, targets = torch.stack(inputs) - mean, torch.tensor(labels)
    sample_weights = torch.tensor(weights) / np.mean(weights)
    torch.manual_seed(0)
    head = Wearer()
    heads.regress(
        head,
        lambda: functional.binary_cross_entropy_with_logits(
            head(centered)[:, 0], targets, sample_weights
        ),
        WEIGHT_DECAY,
    )
    head.bias.data += PERSON_BIAS - head.weight.data @ mean
    return head


def main(
    people: Annotated[
        list[Path], typer.Option(description="A directory of ID.jpg, ID.png masks and labels.json.")
    ],
    garments: Annotated[
        Path, typer.Option(description="A directory of JPEG photos with no wearer.")
    ],
    out: Annotated[
        Path, typer.Option("-o", "--out", description="For the weights.")
    ] = WEIGHTS_DIRECTORY,
    work: Annotated[Path, typer.Option(description="For cached features.")] = Path(".cache/wearer"),
) -> None:
    heads.save(fit_classifier(list_sources(people, garments), work), out)


if __name__ == "__main__":
    typer.run(main)
