"""The head that tells necklines, collars, tucking and girth. This module imports torch.

Each question reads the mean features at a few sites, which the parser's joints and regions mark.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from schemas.perception import DETAILS, GIRTH, Region
from vision_core.models.backbone import FEATURE_CHANNEL_COUNT
from vision_core.models.heads import pooled
from vision_core.perception.keypoints import ELBOWS, HIPS, SHOULDERS

SITES = ("neck", "chest", "waist", "arms", "collar", "outer", "lower", "person")
READS = {
    "layers": ("chest", "collar", "person"),
    "base": ("waist", "lower", "person"),
    "tucked": ("waist",),
    "neck": ("neck",),
    "collar": ("collar",),
    "front": ("chest", "waist", "outer"),
    "cloth": ("outer", "arms"),
    "skirt": ("lower",),
    "legs": ("lower",),
    GIRTH: ("neck", "waist", "arms", "lower", "person"),
}


class Observer(nn.ModuleDict):
    """Logits for each of `DETAILS`, and the mean of bust, waist and hips over the height."""

    def __init__(self) -> None:
        sizes = {name: len(answers) for name, answers in DETAILS.items()} | {GIRTH: 1}
        super().__init__(
            {n: nn.Linear(len(READS[n]) * FEATURE_CHANNEL_COUNT, k) for n, k in sizes.items()}
        )

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        return {name: head(read_by(name, features)) for name, head in self.items()}


def read_by(question: str, features: Tensor) -> Tensor:
    return features[..., [SITES.index(site) for site in READS[question]], :].flatten(-2)


def at_sites(tokens: Tensor, chances: Tensor, places: Tensor) -> Tensor:
    """(sites, CHANNELS), from regions' chances (regions, h, w) and keypoints in their pixels."""
    rows, columns, _ = tokens.shape
    places = places.float() * rows / chances.shape[1]
    chances = functional.adaptive_avg_pool2d(chances, (rows, columns))
    grid = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).flip(1) + 0.5
    grid, neck, hips = (
        grid.reshape(rows, columns, 2),
        places[SHOULDERS].mean(0),
        places[HIPS].mean(0),
    )
    trunk = (hips - neck).norm().clamp(min=3)

    def spot(centre: Tensor, size: float) -> Tensor:
        return (-((grid - centre) / (2 * size * trunk)).square().sum(2)).exp()

    cloth = chances[Region.TOP :].sum(0)
    outer = chances[Region.OUTER] + 0.5 * chances[Region.MIDDLE] + 0.15 * chances[Region.TOP]
    arms = sum(
        spot(0.3 * places[a] + 0.7 * places[b], 0.12)
        for a, b in zip(SHOULDERS, ELBOWS, strict=True)
    )
    masks = {
        "neck": spot(neck - 0.07 * (hips - neck), 0.11),
        "chest": spot(neck + 0.25 * (hips - neck), 0.13),
        "waist": spot(neck + 0.8 * (hips - neck), 0.16) * cloth,
        "arms": arms * (1 - chances[Region.BACKGROUND]),
        "collar": spot(neck, 0.2) * (outer + 0.05 * cloth),
        "outer": outer + 0.05 * cloth,
        "lower": (chances[Region.DRESS :].sum(0) + 0.05) * (grid[..., 1] - hips[1]).sigmoid(),
        "person": cloth + chances[Region.SKIN],
    }
    # A site that is out of view takes the mean of the whole window.
    return pooled(tokens, torch.stack([masks[site] for site in SITES]) + 1e-3)
