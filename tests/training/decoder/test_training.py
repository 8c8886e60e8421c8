from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

import garment_core
from garment_core.decoder import network
from garment_core.decoder.decoding import Decoder, KeyValueCache, load_default_decoder, midpoints
from garment_core.parameters import NOT_VISIBLE, PARAMETERS
from schemas.base import InputError
from training.decoder import encoder, encoder_corpus, token_sequences
from training.decoder.train import DecoderSettings, TrainableDecoder, train_decoder

SMALL_SETTINGS = DecoderSettings(
    example_count=600,
    epoch_count=2,
    width=32,
    block_count=1,
    learning_rate=2e-2,
    dropout=0.0,
    uses_encoder=True,
)


def save_tiny_language_model(directory):
    """Save an untrained one-layer Llama, with a token for each word of the encoder's corpus."""
    corpus = " ".join(pair.prompt + pair.reply for pair in encoder_corpus.build_training_pairs())
    words = ["?", *sorted(set(corpus.split()) - {"?"})]
    token_ids = {word: index for index, word in enumerate(words)}
    tokenizer = Tokenizer(models.WordLevel(token_ids, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(directory)
    config = LlamaConfig(
        vocab_size=len(words),
        num_hidden_layers=1,
        hidden_size=32,
        intermediate_size=64,
        num_attention_heads=2,
    )
    LlamaForCausalLM(config).save_pretrained(directory)


@pytest.fixture(scope="module")
def encoder_run(tmp_path_factory):
    """The work directory of a trained encoder, and its held-out losses."""
    directory = tmp_path_factory.mktemp("decoder")
    save_tiny_language_model(directory / "model")
    initial_loss, final_loss = encoder.train_encoder(str(directory / "model"), directory, 1, 32)
    return SimpleNamespace(directory=directory, initial_loss=initial_loss, final_loss=final_loss)


@pytest.fixture(scope="module")
def decoder_path(encoder_run):
    path = encoder_run.directory / "decoder.safetensors"
    train_decoder(encoder_run.directory, path, SMALL_SETTINGS)
    return path


def test_decoder_training_refuses_missing_embeddings(tmp_path):
    with pytest.raises(InputError, match="dressagent-train encoder"):
        train_decoder(tmp_path, tmp_path / "decoder.safetensors", SMALL_SETTINGS)


@pytest.mark.parametrize("pattern", encoder_corpus.SOURCE_GLOBS)
def test_corpus_glob_matches_source_files(pattern):
    assert list(Path(garment_core.__file__).parent.glob(pattern))


@pytest.mark.slow
def test_encoder_training_reduces_held_out_loss(encoder_run):
    assert encoder_run.final_loss < encoder_run.initial_loss


@pytest.mark.slow
def test_adapter_has_rank_16_on_every_linear_layer(encoder_run):
    adapter = load_file(encoder_run.directory / "adapter/adapter_model.safetensors")
    assert len(adapter) == 2 * 7
    assert all(16 in weights.shape for weights in adapter.values())


@pytest.mark.slow
def test_resumed_decoder_training_writes_identical_weights(encoder_run, decoder_path, tmp_path):
    resumed_path = tmp_path / "resumed.safetensors"
    train_decoder(encoder_run.directory, resumed_path, SMALL_SETTINGS)
    assert resumed_path.read_bytes() == decoder_path.read_bytes()


@pytest.mark.slow
def test_trained_decoder_decodes_label_within_its_interval(decoder_path):
    design = Decoder(decoder_path)({"sleeve.length": "on the forearm"}, "top")
    assert 0.6 <= design.sleeve.length < 0.85


def test_incremental_logits_match_training_forward_pass():
    torch.manual_seed(0)
    model = TrainableDecoder(101, SMALL_SETTINGS, None)
    input_rows, input_tokens, question_rows = torch.randint(101, (3, 1, 9))
    expected = model(input_rows, input_tokens, question_rows).detach().numpy()
    weights = {name: tensor.detach().numpy() for name, tensor in model.collect_weights().items()}
    input_values = network.normalize_tokens(input_tokens.numpy())
    inputs = (input_rows.numpy(), input_values, question_rows.numpy())
    key_value_cache = KeyValueCache()
    logits = []
    for start, stop in pairwise([0, 5, 6, 7, 8, 9]):
        chunks = [array[:, start:stop] for array in inputs]
        logits.append(network.compute_logits(weights, *chunks, key_value_cache.compute_attention))
    assert np.hstack(logits) == pytest.approx(expected, abs=1e-4)


def list_relative_errors(design, garment):
    """Return the error of each active number in `design`, as a fraction of its range."""
    return [
        abs(parameter.get_number(design) - garment.values[parameter.name])
        / (parameter.high - parameter.low)
        for parameter in token_sequences.list_active_in_order(garment)
        if not parameter.choices
    ]


def test_default_decoder_beats_midpoints_on_held_out_templates():
    rng = np.random.default_rng(0)
    decoder = load_default_decoder()
    decoder_errors = []
    midpoint_errors = []
    for garment in token_sequences.generate_garments(1, token_sequences.HELD_OUT_STREAM, 40):
        template = {}
        for parameter in token_sequences.list_active_in_order(garment):
            answer = parameter.to_answer(garment.values[parameter.name])
            template[parameter.name] = answer if rng.random() > 0.3 else NOT_VISIBLE
        decoder_errors += list_relative_errors(decoder(template, garment.kind), garment)
        midpoint_errors += list_relative_errors(midpoints(template, garment.kind), garment)
    assert np.mean(decoder_errors) < 0.6 * np.mean(midpoint_errors)


def test_parameter_is_decoded_after_its_dependencies():
    order = [parameter.name for parameter in token_sequences.compute_decoding_order()]
    assert sorted(order) == sorted(PARAMETERS)
    for dependency, dependent in (
        ("collar.component.style", "collar.f_collar"),
        ("fabric.stretch", "finish.ease"),
    ):
        assert order.index(dependency) < order.index(dependent)
