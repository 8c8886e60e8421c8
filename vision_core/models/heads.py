"""The small heads that find a person, and read regions, keypoints, styles and prints."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from schemas.perception import KEYPOINTS, PRINTS, STYLES, Region
from vision_core.models.backbone import FEATURE_CHANNEL_COUNT, PATCH_SIZE
from vision_core.perception.result import WEIGHTS_DIRECTORY
from vision_core.texture.method_classifier import COLOR_STATISTIC_COUNT

SCENE_SIZE = (280, 280)  # width and height of the whole photo as the finder sees it
PERSON_SIZE = (308, 616)  # width and height of the crop that the parser sees


def weights_of(head: nn.Module, folder: Path) -> Path:
    return folder / f"{type(head).__name__.lower()}.safetensors"


def loaded[Head: nn.Module](head: Head, folder: Path = WEIGHTS_DIRECTORY) -> Head:
    head.load_state_dict(load_file(weights_of(head, folder)))
    return head.eval()


class _Block(nn.Module):
    """A residual block that mixes each patch with its neighbours."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.spread = nn.Conv2d(width, width, 5, padding=2, groups=width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mix(self.spread(x).permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


def _resize(x: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(x, size=like.shape[2:], mode="bilinear")


class Finder(nn.Module):
    """For each patch: a logit for "a person", and the distances to that person's box."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.embed = nn.Linear(FEATURE_CHANNEL_COUNT, width)
        self.blocks = nn.Sequential(*(_Block(width) for _ in range(4)), nn.Conv2d(width, 5, 1))

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (n, h, w), and boxes (n, 4, h, w): left, top, right, bottom as shares."""
        out = self.blocks(self.embed(tokens).permute(0, 3, 1, 2))
        side = tokens.shape[1]
        centres = (torch.arange(side) + 0.5) / side
        x, y = centres.expand(side, side), centres[:, None].expand(side, side)
        reach = 0.25 * functional.softplus(out[:, 1:])
        sign = torch.tensor([-1.0, -1.0, 1.0, 1.0])[:, None, None]
        return out[:, 0], torch.stack([x, y, x, y]) + sign * reach


class Parser(nn.Module):
    """Regions and keypoints of the person in the middle of a crop."""

    def __init__(self, width: int = 128) -> None:
        super().__init__()
        columns, rows = (size // PATCH_SIZE for size in PERSON_SIZE)
        self.embed = nn.Linear(FEATURE_CHANNEL_COUNT, width)
        self.place = nn.Parameter(0.02 * torch.randn(1, width, rows, columns))
        self.before = _Block(width)
        layer = nn.TransformerEncoderLayer(
            width, 4, 2 * width, 0.0, batch_first=True, norm_first=True
        )
        self.context = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.after = nn.Sequential(_Block(width), _Block(width))
        self.coarse = nn.Conv2d(width, len(Region), 1)
        self.narrow = nn.Conv2d(width, 24, 1)
        self.detail = nn.Sequential(_convolution(3, 12), _convolution(12, 24, 2))
        self.merge = nn.Sequential(_convolution(24, 24), nn.Conv2d(24, len(Region), 3, padding=1))
        self.points = nn.Sequential(_Block(width), nn.Conv2d(width, 5 * len(KEYPOINTS), 1))
        self.framed = nn.Linear(width, len(KEYPOINTS))

    def forward(self, tokens: Tensor, half: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Read features, and the crop itself at half size.

        Returns region logits at a quarter of the crop's size, keypoint logits at a seventh,
        each keypoint's metres away from the camera (from the hips), and a logit for "in view".
        """
        x = self.before(self.embed(tokens).permute(0, 3, 1, 2) + self.place)
        pooled = functional.avg_pool2d(x, 2)
        context = self.context(pooled.flatten(2).transpose(1, 2))
        x = self.after(x + _resize(context.transpose(1, 2).reshape(pooled.shape) - pooled, x))
        detail = self.detail(half)
        regions = self.merge(detail + _resize(self.narrow(x), detail))
        heat, depth = self.points(x).split([4 * len(KEYPOINTS), len(KEYPOINTS)], dim=1)
        heat = functional.pixel_shuffle(heat, 2)
        weight = heat.detach().flatten(2).softmax(2)
        depth = (weight * _resize(depth, heat).flatten(2)).sum(2)
        return regions + _resize(self.coarse(x), detail), heat, depth, self.framed(context.mean(1))


class Namer(nn.Linear):
    """A patch's features to a logit for each of the styles."""

    def __init__(self) -> None:
        super().__init__(FEATURE_CHANNEL_COUNT, len(STYLES))


class Wearer(nn.Linear):
    """A detection's mean features to a logit, which is negative for a garment with no wearer."""

    def __init__(self) -> None:
        super().__init__(FEATURE_CHANNEL_COUNT, 1)


class Router(nn.Linear):
    """A patch's features to a logit for each kind of print. `spreads` weighs measured colours."""

    def __init__(self) -> None:
        super().__init__(FEATURE_CHANNEL_COUNT, len(PRINTS))
        self.spreads = nn.Parameter(torch.zeros(len(PRINTS), COLOR_STATISTIC_COUNT))


def pooled(tokens: Tensor, masks: Tensor) -> Tensor:
    """The mean of features (rows, columns, CHANNELS) under each mask (n, h, w)."""
    rows, columns, _ = tokens.shape
    weights = functional.adaptive_avg_pool2d(masks[:, None], (rows, columns)).flatten(1) ** 2
    return weights @ tokens.flatten(0, 1) / (weights.sum(1, keepdim=True) + 1e-9)
