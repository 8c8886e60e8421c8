"""The head that shares cloth out among garments. This module imports torch.

It never says which garments are worn. Each has a claim on each pixel, and the highest claim among
the planned ones wins. So one reading serves any plan, and a doubtful jacket is not left in patches.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from schemas.perception import GARMENT_REGIONS
from vision_core.models.backbone import FEATURE_CHANNEL_COUNT, PATCH_SIZE

CELL = PATCH_SIZE // 2  # a patch, in the pixels of a reading
LOOKS, PLACES = 7, 12
FAINT = 0.02  # a chance of cloth


class _Gather(nn.Linear):
    """Each point takes the mean of the patches that are like it."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, 16, bias=False)

    def mean(self, points: Tensor, patches: Tensor, values: Tensor) -> Tensor:
        here, there = self(points), self(patches)
        return (2 * here @ there.T - there.square().sum(1)).softmax(1) @ values


class Splitter(nn.Module):
    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.embed = nn.Linear(FEATURE_CHANNEL_COUNT + PLACES, width)
        self.look = nn.Sequential(nn.Linear(LOOKS, 32), nn.GELU(), nn.Linear(32, 16))
        self.gathers = nn.ModuleList(_Gather(width + 16) for _ in range(2))
        self.joins = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(2))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 3, 2 * width, 0.0, norm_first=True) for _ in range(2)
        )
        self.near, self.far = _Gather(2 + 16), _Gather(width + 16)
        self.near.weight.data[:2, :2] = torch.eye(2)
        self.claims = nn.Linear(2 * width, len(GARMENT_REGIONS))

    def on_all(self, tokens: Tensor, half: Tensor, cloth: Tensor) -> Tensor:
        """Claims (garment regions, h, w), from each pixel's chance (h, w) of showing cloth."""
        claims = torch.zeros(len(GARMENT_REGIONS), *cloth.shape)
        if (patches := clothed(cloth, tokens)).any():
            claims[:, cloth > FAINT] = self(tokens, half, patches, (cloth > FAINT).nonzero()).T
        return claims

    def forward(self, tokens: Tensor, half: Tensor, cloth: Tensor, pixels: Tensor) -> Tensor:
        """Claims (n, garment regions) on `pixels` (n, 2), which index the half-size crop `half`.

        `cloth` marks the patches of `tokens` (rows, columns, CHANNELS) that show any.
        """
        cells, looks = cloth.nonzero(), _looks(half)
        centres = CELL * cells + CELL // 2
        own, others = (self.look(looks[at[:, 0], at[:, 1]]) for at in (pixels, centres))
        angles = ((cells + 0.5) / torch.tensor(cloth.shape))[..., None] * torch.tensor([3, 6, 12])
        x = self.embed(
            torch.cat([tokens[cloth], angles.sin().flatten(1), angles.cos().flatten(1)], 1)
        )
        for gather, join, layer in zip(self.gathers, self.joins, self.layers, strict=True):
            keys = torch.cat([functional.layer_norm(x, x.shape[1:]), others], 1)
            x = layer(x + join(torch.cat([x, gather.mean(keys, keys, x)], 1)))  # ty: ignore[not-callable]
        x = functional.layer_norm(x, x.shape[1:])
        near = self.near.mean(
            torch.cat([pixels / CELL, own], 1), torch.cat([centres / CELL, others], 1), x
        )
        far = self.far.mean(torch.cat([near, own], 1), torch.cat([x, others], 1), x)
        claims: Tensor = self.claims(torch.cat([near, far], 1))
        return claims


def clothed(cloth: Tensor, tokens: Tensor) -> Tensor:
    """The patches that show enough cloth to be read."""
    return functional.adaptive_avg_pool2d(cloth[None], (tokens.shape[0], tokens.shape[1]))[0] > 0.25


def _looks(half: Tensor) -> Tensor:
    """(h, w, LOOKS): lightness and two hues, at a pixel and round it, and how busy the print is."""
    red, green, blue = (0.225 * half + 0.52).clamp(min=0.02).log()
    own = torch.stack([red + green + blue, 4 * (red - green), 4 * (green - blue)])
    wide = functional.avg_pool2d(own, 5, 1, 2)
    busy = functional.avg_pool2d((own[:1] - wide[:1]).abs(), 5, 1, 2)
    return torch.cat([own, wide, 3 * busy]).permute(1, 2, 0)
