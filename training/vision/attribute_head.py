"""Train the observer on photos and renders.

The details in details.csv are model-labelled, for the photos of the Clothing Co-Parsing set.
"""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from schemas.body import Measurements
from schemas.perception import DETAILS, GIRTH
from training.vision import features
from training.vision.heads import regress
from training.vision.renders import Render
from vision_core.models.attribute_head import Observer, at_sites, read_by
from vision_core.models.heads import Parser
from vision_core.models.heatmap_decoding import decode_heatmaps

DECAY, GIRTH_DECAY = 0.03, 0.1
RENDER_WEIGHT = 0.4  # beside a photo's


def labelled_details() -> dict[str, dict[str, str]]:
    """For each photo, those that can be told."""
    rows = csv.DictReader(Path(__file__).with_name("details.csv").read_text().splitlines())
    return {
        row["id"]: {
            n: row[f"model_labelled_{n}"]
            for n in DETAILS
            if row[f"model_labelled_{n}"] in DETAILS[n]
        }
        for row in rows
    }


def fitted(
    parser: Parser,
    names: Sequence[str],
    photos: Sequence[Path],
    renders: Sequence[Render],
    rendered: Sequence[Path],
) -> Observer:
    """The paths are of cached features."""
    real, synthetic, labels = (
        sites_of(parser, photos),
        sites_of(parser, rendered),
        labelled_details(),
    )
    truths = [labels.get(name, {}) for name in names] + [render.details() for render in renders]
    weights = torch.tensor([1.0] * len(names) + [RENDER_WEIGHT] * len(renders))
    heads: Any = (observer := Observer())
    for question in DETAILS:
        _teach(heads[question], question, torch.cat([real, synthetic]), truths, weights)
    girths = torch.tensor([Measurements(**r.row["measurements"]).girth_ratio for r in renders])
    _teach_girth(heads[GIRTH], read_by(GIRTH, synthetic), girths, read_by(GIRTH, real))
    return observer


def _teach_girth(head: nn.Linear, seen: Tensor, girths: Tensor, photos: Tensor) -> None:
    """Ridge regression on renders. People in street photos differ little in build, so the head is
    also taught to ignore how those photos differ. It is not told what that build is.
    """
    rows = torch.cat([seen - seen.mean(0), photos - photos.mean(0)])
    wanted = torch.cat([girths - girths.mean(), torch.zeros(len(photos))])
    kernel = rows @ rows.T + GIRTH_DECAY * len(seen) * torch.eye(len(rows))
    head.weight.data[0] = rows.T @ torch.linalg.solve(kernel, wanted)
    head.bias.data[0] = girths.mean() - head.weight.data[0] @ seen.mean(0)


def _teach(
    head: nn.Linear,
    question: str,
    seen: Tensor,
    truths: Sequence[Mapping[str, str]],
    weights: Tensor,
) -> None:
    told = [index for index, truth in enumerate(truths) if question in truth]
    wanted = torch.tensor(
        [DETAILS[question].index(truths[index][question]) for index in told]
    ).long()
    mean = read_by(question, seen).mean(0)
    own, shares = read_by(question, seen[told]) - mean, weights[told] / weights[told].sum()
    for part in head.parameters():
        part.data.zero_()
    regress(
        head, lambda: functional.cross_entropy(head(own), wanted, reduction="none") @ shares, DECAY
    )
    head.bias.data -= head.weight.data @ mean


@torch.no_grad()
def sites_of(parser: Parser, paths: Sequence[Path]) -> Tensor:
    found = []
    for path in tqdm(paths, "sites"):
        batch = features.batch([path])
        regions, heat, _, _ = parser(batch["tokens"], batch["half"])
        places = decode_heatmaps(heat.numpy()) * regions.shape[2] / heat.shape[2]
        found.append(at_sites(batch["tokens"][0], regions[0].softmax(0), torch.from_numpy(places)))
    return torch.stack(found)
