"""Image quilting (Efros and Freeman, 2001): filling unknown texels with blocks of known ones.

Each block is the one that best continues its overlap, and is joined along the least difference.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from skimage.segmentation import watershed

from vision_core.texture.colors import to_odd_size

OLD_LABEL = 1
NEW_LABEL = 2


@dataclass(frozen=True)
class QuiltingConfig:
    """Set by inspection. Sizes are in texels."""

    max_block_count: int = 900
    min_block_side: int = 5
    shrink_factor: float = 0.75  # of the block's side, when too few blocks fit
    compared_side: int = 12  # Blocks are subsampled to about this size for comparison.
    stride_fraction: float = 0.62  # of a block's side. The rest overlaps.
    editable_border: int = 3  # of the known texels, through which a seam may run
    guide_weight: float = 0.6  # of an unknown texel's guide color, where a known texel's is 1
    # Without these, the plainest block, which fits anywhere fairly well, would take over.
    reuse_penalty: float = 0.25
    max_cost_jitter: float = 1.3


CONFIG = QuiltingConfig()


@dataclass(frozen=True)
class BlockSet:
    """The square blocks of `source` that may be copied."""

    source: np.ndarray
    side: int
    corners: np.ndarray  # (blocks, 2): each block's top row and left column

    def get_block(self, index: int) -> np.ndarray:
        row, column = self.corners[index]
        return self.source[row : row + self.side, column : column + self.side]


def collect_blocks(
    lab: np.ndarray, usable_mask: np.ndarray, max_side: int, min_coverage: float
) -> BlockSet | None:
    """Return the largest blocks inside `usable_mask` that cover `min_coverage` of it, or None."""
    side = to_odd_size(max_side)
    while side >= CONFIG.min_block_side:
        centers = ndimage.minimum_filter(usable_mask, side, mode="constant")
        covered_area = ndimage.maximum_filter(centers, side).sum()
        if covered_area > min_coverage * usable_mask.sum() and centers.sum() > side**2 / 2:
            corners = np.random.default_rng(0).permutation(np.argwhere(centers) - side // 2)
            return BlockSet(lab, side, corners[: CONFIG.max_block_count])
        side = to_odd_size(int(CONFIG.shrink_factor * side) - 1)
    return None


class Quilter:
    """Fills images from `blocks`, and avoids the blocks that it has used most."""

    def __init__(self, blocks: BlockSet) -> None:
        self._blocks = blocks
        self._rng = np.random.default_rng(0)
        self._samples = slice(None, None, max(1, blocks.side // CONFIG.compared_side))
        windows = sliding_window_view(blocks.source, (blocks.side, blocks.side), axis=(0, 1))
        sampled = windows[..., self._samples, self._samples][*blocks.corners.T]
        self._features = np.moveaxis(sampled, 1, 3).reshape(len(sampled), -1)
        self._squared_features = self._features**2
        self._use_counts = np.zeros(len(sampled))

    def fill_unknown(
        self,
        lab: np.ndarray,
        known_mask: np.ndarray,
        target_mask: np.ndarray,
        row_colors: np.ndarray | None = None,
        wrap: bool = False,
    ) -> np.ndarray:
        """Return `lab` with the texels of `target_mask` that are not in `known_mask` filled.

        `row_colors` (rows, 3) guides each row's mean color. With `wrap`, opposite edges meet.
        """
        side = self._blocks.side
        padding = [(0, 0 if wrap else side)] * 2
        fixed_mask = ndimage.binary_erosion(known_mask, iterations=CONFIG.editable_border)
        fixed_mask = np.pad(fixed_mask, padding)
        known_mask = np.pad(known_mask, padding)
        target_mask = np.pad(target_mask, padding)
        canvas = np.pad(lab, [*padding, (0, 0)])
        for top, left in self._list_corners(lab.shape[:2], known_mask, wrap):
            rows = (top + np.arange(side)) % canvas.shape[0]
            columns = (left + np.arange(side)) % canvas.shape[1]
            window = np.ix_(rows, columns)
            overlap = known_mask[window]
            if not (target_mask[window] & ~overlap).any():
                continue
            old = canvas[window]
            guide = None if row_colors is None else row_colors[rows.clip(max=len(row_colors) - 1)]
            new = self._blocks.get_block(self._select_block(old, overlap, guide))
            weights = _compute_blend_weights(old, new, overlap, fixed_mask[window])
            canvas[window] = old + weights * (new - old)
            known_mask[window] = True
        return canvas[: lab.shape[0], : lab.shape[1]]

    def _list_corners(
        self, shape: tuple[int, ...], known_mask: np.ndarray, wrap: bool
    ) -> list[tuple[int, ...]]:
        """Return the top left corners of the blocks to place, nearest to `known_mask` first."""
        side = self._blocks.side
        stride = max(1, round(CONFIG.stride_fraction * side))
        if wrap:  # They are evenly spaced, so that the last overlaps the first.
            starts = [np.linspace(0, n, round(n / stride), False, dtype=int) for n in shape]
        else:
            starts = [np.arange(0, n, stride) for n in shape]
        corners = list(product(*(axis_starts.tolist() for axis_starts in starts)))
        if known_mask.any():
            known_centers = known_mask[side // 2 :: stride, side // 2 :: stride]
            distances = ndimage.distance_transform_edt(~known_centers)
            corners.sort(key=lambda corner: distances[corner[0] // stride, corner[1] // stride])
        return corners

    def _select_block(self, old: np.ndarray, overlap: np.ndarray, guide: np.ndarray | None) -> int:
        """Return the index of a block that is near to `old` in `overlap`, and elsewhere `guide`."""
        weights = overlap.astype(np.float32)
        if guide is not None:
            old = np.where(overlap[..., None], old, guide[:, None])
            weights = CONFIG.guide_weight + (1 - CONFIG.guide_weight) * weights
        weights = weights[self._samples, self._samples].repeat(3)
        target = old[self._samples, self._samples].ravel()
        squared_errors = (
            self._squared_features @ weights
            - 2 * self._features @ (weights * target)
            + weights @ target**2
        )
        jitter = self._rng.uniform(1, CONFIG.max_cost_jitter, len(squared_errors))
        costs = (squared_errors + 1) * (1 + CONFIG.reuse_penalty * self._use_counts) * jitter
        index = int(costs.argmin())
        corners = self._blocks.corners
        is_near = np.abs(corners - corners[index]).max(1) < self._blocks.side / 2
        self._use_counts = (self._use_counts + (is_near - is_near.mean())).clip(0)
        return index


def synthesize_seamless_tile(blocks: BlockSet, side: int) -> np.ndarray:
    """Return a square tile (side, side, 3) whose opposite edges meet."""
    target_mask = np.ones((side, side), bool)
    empty = np.zeros((side, side, 3), np.float32)
    return Quilter(blocks).fill_unknown(empty, ~target_mask, target_mask, wrap=True)


def _compute_blend_weights(
    old: np.ndarray, new: np.ndarray, overlap: np.ndarray, fixed_mask: np.ndarray
) -> np.ndarray:
    """Return the weights (side, side, 1) of `new`: 1 outside `overlap`, and 0 in `fixed_mask`."""
    border = np.ones(overlap.shape, bool)
    border[1:-1, 1:-1] = False
    markers = np.where(overlap, np.where(border | fixed_mask, OLD_LABEL, 0), NEW_LABEL)
    # Both sides flood the largest differences first, so they meet along the smallest.
    is_new = watershed(-np.square(old - new).sum(2), markers) == NEW_LABEL
    weights = ndimage.uniform_filter(is_new.astype(np.float32), 3)
    weights[fixed_mask] = 0
    return np.where(overlap, weights, 1)[..., None]
