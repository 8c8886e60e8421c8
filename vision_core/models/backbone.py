"""DINOv2-small (Oquab et al., 2023), whose published weights are downloaded and never trained.

Its forward pass is implemented here, because importing a library that has it takes longer than
analyzing a photo.
"""

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from vision_core.perception.result import BACKBONE_REPOSITORY, BACKBONE_REVISION

PATCH_SIZE = 14  # pixels
EMBEDDING_WIDTH = 384
ATTENTION_HEAD_COUNT = 6
POSITION_GRID_SHAPE = (37, 37)  # of the published position embeddings
FEATURE_LAYERS = (6, 9, 12)  # whose outputs are concatenated, counted from 1
FEATURE_CHANNEL_COUNT = EMBEDDING_WIDTH * len(FEATURE_LAYERS)
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def to_tensor(images: np.ndarray) -> Tensor:
    """Return 8-bit `images` (n, h, w, 3) as (n, 3, h, w), normalized as in training."""
    normalized = (images.astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_STD
    return torch.from_numpy(normalized.astype(np.float32)).permute(0, 3, 1, 2)


class Backbone:
    """Computes patch features. The first instance downloads 88 MB."""

    def __init__(self) -> None:
        # The hub's own progress bar hides on a pipe, and a command reads its server through one.
        path = hf_hub_download(
            BACKBONE_REPOSITORY,
            "model.safetensors",
            revision=BACKBONE_REVISION,
            token=False,
            tqdm_class=tqdm,
        )
        self._weights = load_file(path)

    def __call__(self, images: Tensor) -> Tensor:
        """Return features (n, h / 14, w / 14, FEATURE_CHANNEL_COUNT) of `images` (n, 3, h, w)."""
        projection = self._get_weight_and_bias("embeddings.patch_embeddings.projection")
        patches = functional.conv2d(images, *projection, PATCH_SIZE)
        grid_shape = patches.shape[2:]
        positions = self._weights["embeddings.position_embeddings"]
        patch_positions = positions[:, 1:].mT.unflatten(2, POSITION_GRID_SHAPE)
        patches += functional.interpolate(patch_positions, grid_shape, mode="bicubic")
        class_token = self._weights["embeddings.cls_token"] + positions[:, :1]
        class_tokens = class_token.expand(len(patches), 1, EMBEDDING_WIDTH)
        tokens = torch.cat([class_tokens, patches.flatten(2).mT], 1)
        features = []
        for index in range(FEATURE_LAYERS[-1]):
            tokens = self._apply_layer(tokens, f"encoder.layer.{index}")
            if index + 1 in FEATURE_LAYERS:
                features.append(functional.layer_norm(tokens[:, 1:], (EMBEDDING_WIDTH,)))
        return torch.cat(features, 2).unflatten(1, grid_shape)

    def _get_weight_and_bias(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _apply_layer(self, tokens: Tensor, prefix: str) -> Tensor:
        """Apply the transformer block whose weights are named `prefix` to `tokens` (n, t, c)."""

        def apply_linear(name: str, inputs: Tensor) -> Tensor:
            return functional.linear(inputs, *self._get_weight_and_bias(f"{prefix}.{name}"))

        def apply_norm(name: str, inputs: Tensor) -> Tensor:
            weight, bias = self._get_weight_and_bias(f"{prefix}.{name}")
            return functional.layer_norm(inputs, (EMBEDDING_WIDTH,), weight, bias, 1e-6)

        normalized = apply_norm("norm1", tokens)
        query, key, value = (
            apply_linear(f"attention.attention.{name}", normalized)
            .unflatten(2, (ATTENTION_HEAD_COUNT, -1))
            .transpose(1, 2)
            for name in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2)
        attention_output = apply_linear("attention.output.dense", attended.flatten(2))
        tokens = tokens + self._weights[f"{prefix}.layer_scale1.lambda1"] * attention_output
        hidden = functional.gelu(apply_linear("mlp.fc1", apply_norm("norm2", tokens)))
        mlp_output = apply_linear("mlp.fc2", hidden)
        return tokens + self._weights[f"{prefix}.layer_scale2.lambda1"] * mlp_output
