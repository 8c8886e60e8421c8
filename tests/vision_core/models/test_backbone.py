from unittest.mock import Mock

import pytest
import torch

from vision_core.models.backbone import EMBEDDING_WIDTH, FEATURE_LAYERS, Backbone
from vision_core.perception.result import BACKBONE_REPOSITORY, BACKBONE_REVISION


@pytest.mark.network
@pytest.mark.slow
@torch.no_grad()
def test_features_match_reference_implementation():
    from transformers import Dinov2Model  # The import takes seconds.

    images = torch.randn(2, 3, 84, 56, generator=torch.Generator().manual_seed(0))
    reference = Dinov2Model.from_pretrained(
        BACKBONE_REPOSITORY, revision=BACKBONE_REVISION, token=False
    ).eval()
    states = reference(images, output_hidden_states=True).hidden_states
    expected = torch.cat(
        [torch.layer_norm(states[layer][:, 1:], (EMBEDDING_WIDTH,)) for layer in FEATURE_LAYERS], 2
    )
    assert torch.allclose(Backbone()(images).flatten(1, 2), expected, atol=1e-3)


def test_download_sends_no_token(monkeypatch):
    download = Mock(side_effect=OSError)
    monkeypatch.setattr("vision_core.models.backbone.hf_hub_download", download)
    with pytest.raises(OSError):
        Backbone()
    assert download.call_args.kwargs["token"] is False
