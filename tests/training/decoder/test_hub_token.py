from unittest.mock import Mock

import pytest
from huggingface_hub.errors import GatedRepoError

from training.decoder import encoder


@pytest.mark.parametrize(("is_gated", "expected"), [(False, [False]), (True, [False, None])])
def test_only_a_gated_model_gets_the_token(is_gated, expected, monkeypatch):
    tokens = []

    def load_tokenizer(name, token):
        tokens.append(token)
        if is_gated and token is False:
            raise OSError from GatedRepoError("gated", response=Mock(headers={}))

    monkeypatch.setattr(encoder, "AutoTokenizer", Mock(from_pretrained=load_tokenizer))
    monkeypatch.setattr(encoder, "AutoModelForCausalLM", model_class := Mock())
    encoder.load_model("owner/model")
    assert tokens == expected
    assert model_class.from_pretrained.call_args.kwargs["token"] is expected[-1]
