"""Parsing `--model` and `--without`, and checking API keys."""

import pytest

from orchestrator.settings import Settings, parse_ablations, parse_model_options
from schemas.base import InputError

MODELS = parse_model_options(["critic=openai:big", "OpenAI:llava:7b"])


def test_role_option_overrides_general_option():
    assert (MODELS["critic"].model, MODELS["reader"].model) == ("big", "llava:7b")


@pytest.mark.parametrize("option", ["gpt", "openai:", "all=openai:m", "cook=openai:m"])
def test_malformed_model_option_is_refused(option):
    with pytest.raises(InputError, match="anthropic:ID"):
        parse_model_options([option])


def test_missing_key_is_refused_except_with_base_url(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    Settings(models=MODELS, base_url="http://127.0.0.1:1/v1").check_keys()
    for settings in (Settings(models=MODELS), Settings(image_model="m")):
        with pytest.raises(InputError, match="OPENAI_API_KEY is not set"):
            settings.check_keys()


def test_disabling_refinement_also_disables_critic_and_alignment():
    policy = parse_ablations([" Refinement"])
    assert not policy.runs_critic
    assert not policy.aligns_pose
    assert policy.uses_measurements


def test_unknown_ablation_is_refused():
    with pytest.raises(InputError, match="--without takes one of"):
        parse_ablations(["tailor"])
