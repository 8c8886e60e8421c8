import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from vision_core.texture.colors import compute_weighted_blur
from vision_core.texture.quilting import collect_blocks, synthesize_seamless_tile


@given(st.integers(0, 999), st.integers(9, 25))
@settings(max_examples=30)
def test_tile_is_seamless_and_within_source_range(seed, block_side):
    noise = np.random.default_rng(seed).uniform(30, 70, (90, 90, 3))
    source = compute_weighted_blur(noise, np.ones((90, 90)), 2).astype(np.float32)
    blocks = collect_blocks(source, np.ones((90, 90), bool), block_side, 0.3)
    tile = synthesize_seamless_tile(blocks, 64)
    assert tile.min() >= source.min() - 1e-3
    assert tile.max() <= source.max() + 1e-3
    assert np.abs(tile[0] - tile[-1]).mean() < 2.5 * np.abs(np.diff(tile, axis=0)).mean()
