"""Train the decoder, and write its weights with its vocabulary."""

import json
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from garment_core.decoder import network
from garment_core.decoder.vocabulary import TOKEN_COUNT, Vocabulary, format_answer_key, list_answers
from schemas.base import InputError
from training.decoder import token_sequences
from training.decoder.encoder import EMBEDDINGS_FILE
from training.decoder.token_sequences import EXAMPLE_SAMPLING, IGNORED_TARGET, NO_TOKEN
from training.loop import DEVICE, TrainingSchedule, save_atomically, train_model

DISALLOWED_LOGIT = -1e4


@dataclass(frozen=True)
class DecoderSettings:
    """The options of `dressagent-train decoder`. Their values name the checkpoint."""

    example_count: int
    epoch_count: int
    width: int
    block_count: int
    learning_rate: float
    dropout: float
    uses_encoder: bool  # Answers have the encoder's embeddings instead of learned ones.


@dataclass(frozen=True)
class DecoderTraining:
    """The hyperparameters that are not options. Set by inspection."""

    batch_size: int = 64
    batches_per_bucket: int = 80  # A bucket's sequences are sorted by length, to reduce padding.
    warmup_fraction: float = 0.05
    weight_decay: float = 0.05
    embedding_std: float = 0.5  # at initialization
    slope_std: float = 0.2  # at initialization
    residual_gain: float = 0.3  # on the initial weights that write to the residual stream
    prior_gain: float = 10  # The priors start at zero, and must move far in few steps.


DECODER_TRAINING = DecoderTraining()


class TrainableDecoder(nn.Module):
    """The weights of `garment_core.decoder.network`, as torch parameters.

    With the encoder's `embeddings` (rows, hidden size), the answers' embeddings are a learned
    projection of those.
    """

    def __init__(
        self, row_count: int, settings: DecoderSettings, embeddings: Tensor | None
    ) -> None:
        super().__init__()
        width = settings.width
        self.dropout = settings.dropout
        self.shapes = network.compute_weight_shapes(row_count, width, settings.block_count)
        # Checkpoints store the parameters under the names of these attributes.
        self.own = nn.ParameterList(
            _get_initial_std(name, shape) * torch.randn(shape)
            for name, shape in self.shapes.items()
        )
        self.vectors = None if embeddings is None else nn.Buffer(embeddings)
        if embeddings is not None:
            self.projection = nn.Sequential(
                nn.Linear(embeddings.shape[1], 4 * width), nn.GELU(), nn.Linear(4 * width, width)
            )

    def collect_weights(self) -> dict[str, Tensor]:
        """Return the weights in the form that `network.compute_logits` takes."""
        weights = dict(zip(self.shapes, self.own, strict=True))
        weights["priors"] = DECODER_TRAINING.prior_gain * weights["priors"]
        if self.vectors is not None:
            weights["answers"] = self.projection(self.vectors)
        return weights

    def forward(self, input_rows: Tensor, input_tokens: Tensor, question_rows: Tensor) -> Tensor:
        """Return logits (batch, positions, TOKEN_COUNT) from inputs (batch, positions)."""
        input_values = network.normalize_tokens(input_tokens).masked_fill(
            input_tokens == NO_TOKEN, 0
        )
        return network.compute_logits(
            self.collect_weights(),
            input_rows,
            input_values,
            question_rows,
            _compute_causal_attention,
            partial(functional.dropout, p=self.dropout, training=self.training),
        )


def _get_initial_std(name: str, shape: tuple[int, int]) -> float:
    """Return the standard deviation with which the weight matrix `name` is initialized."""
    if name == "answers":
        return DECODER_TRAINING.embedding_std
    if name == "slopes":
        return DECODER_TRAINING.slope_std
    if name == "priors":
        return 0.0
    gain = DECODER_TRAINING.residual_gain if name.endswith(("out", "down")) else 1
    return gain / shape[0] ** 0.5


def _compute_causal_attention(
    _block_index: int, queries: Tensor, keys: Tensor, values: Tensor
) -> Tensor:
    return functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)


def train_decoder(work_directory: Path, output_path: Path, settings: DecoderSettings) -> None:
    """Train a decoder, and write it to `output_path` in half precision.

    `work_directory` holds the encoder's embeddings, the cached examples, and the checkpoint from
    which an interrupted run resumes.
    """
    if settings.width % network.HEAD_WIDTH:
        raise InputError(f"The width must be a multiple of {network.HEAD_WIDTH}.")
    torch.manual_seed(0)
    vocabulary = Vocabulary.from_parameters(token_sequences.compute_decoding_order())
    embeddings = None
    if settings.uses_encoder:
        embeddings = _load_whitened_embeddings(work_directory, vocabulary)
    model = TrainableDecoder(len(vocabulary.keys), settings, embeddings).to(DEVICE)
    examples = _load_or_generate_examples(work_directory, vocabulary, settings.example_count)
    allowed_tokens, is_number_row = _build_row_masks(vocabulary)
    schedule = TrainingSchedule(
        settings.epoch_count,
        settings.learning_rate,
        DECODER_TRAINING.warmup_fraction,
        DECODER_TRAINING.weight_decay,
    )
    checkpoint_name = "decoder-" + "-".join(map(str, astuple(settings)))
    train_model(
        model,
        lambda batch: [_compute_loss(model, allowed_tokens, batch)],
        partial(_build_batches, examples, is_number_row),
        schedule,
        work_directory / checkpoint_name,
    )
    weights = {
        name: tensor.detach().cpu().half() for name, tensor in model.collect_weights().items()
    }
    output_path.parent.mkdir(parents=True, exist_ok=True)
    save_file(weights, output_path, {"vocabulary": vocabulary.model_dump_json()})


def _build_row_masks(vocabulary: Vocabulary) -> tuple[Tensor, np.ndarray]:
    """Return the tokens that each row allows (rows, TOKEN_COUNT), and which rows are numbers'."""
    allowed_tokens = np.ones((len(vocabulary.keys), TOKEN_COUNT), bool)
    is_number_row = np.zeros(len(vocabulary.keys), bool)
    for parameter in token_sequences.compute_decoding_order():
        entry = vocabulary.entries[parameter.name]
        for answer in list_answers(parameter):
            row = vocabulary.row_indices[format_answer_key(parameter.name, answer)]
            allowed_tokens[row] = entry.compute_allowed_tokens(parameter, answer)
            is_number_row[row] = not parameter.choices
    return torch.from_numpy(allowed_tokens).to(DEVICE), is_number_row


def _build_batches(
    examples: list[np.ndarray], is_number_row: np.ndarray, epoch: int
) -> list[list[np.ndarray]]:
    """Return the shuffled batches of `epoch`: newly masked sequences, from shortest to longest."""
    rng = np.random.default_rng(epoch)
    sequences = [
        token_sequences.build_masked_sequence(examples[index], is_number_row, rng)
        for index in rng.permutation(len(examples))
    ]
    batch_size = DECODER_TRAINING.batch_size
    bucket_size = DECODER_TRAINING.batches_per_bucket * batch_size
    batches = []
    for bucket_start in range(0, len(sequences), bucket_size):
        bucket = sorted(sequences[bucket_start : bucket_start + bucket_size], key=np.size)
        batches += [
            bucket[start : start + batch_size] for start in range(0, len(bucket), batch_size)
        ]
    return [batches[index] for index in rng.permutation(len(batches))]


def _compute_loss(
    model: TrainableDecoder, allowed_tokens: Tensor, batch: list[np.ndarray]
) -> Tensor:
    """Return the mean cross-entropy of the targets in `batch`, over their allowed tokens."""
    max_length = batch[-1].shape[1]
    padded = np.tile([[0], [NO_TOKEN], [0], [IGNORED_TARGET]], (len(batch), 1, max_length))
    for index, sequence in enumerate(batch):
        padded[index, :, : sequence.shape[1]] = sequence
    input_rows, input_tokens, question_rows, targets = torch.from_numpy(padded).to(DEVICE).unbind(1)
    is_scored = targets != IGNORED_TARGET
    logits = model(input_rows, input_tokens, question_rows)[is_scored]
    logits = logits.masked_fill(~allowed_tokens[question_rows[is_scored]], DISALLOWED_LOGIT)
    return functional.cross_entropy(logits, targets[is_scored])


def _load_whitened_embeddings(work_directory: Path, vocabulary: Vocabulary) -> Tensor:
    """Return the encoder's embeddings in the row order of `vocabulary`, whitened.

    A language model's last hidden states all lie in one narrow cone, which whitening spreads out.
    """
    advice = "Run dressagent-train encoder with the same --work, or leave out --encoded."
    path = work_directory / EMBEDDINGS_FILE
    if not path.is_file():
        raise InputError(f"{work_directory} holds no embedded answers. {advice}")
    with safe_open(path, "pt") as file:
        keys = json.loads(file.metadata()["keys"])
        embeddings_by_key = dict(zip(keys, file.get_tensor("vectors"), strict=True))
    if embeddings_by_key.keys() != set(vocabulary.keys):
        raise InputError(f"The questionnaire has changed since it was embedded. {advice}")
    embeddings = torch.stack([embeddings_by_key[key] for key in vocabulary.keys])
    centered = embeddings - embeddings.mean(0)
    left_vectors, singular_values, _ = torch.linalg.svd(centered, full_matrices=False)
    whitened = left_vectors * singular_values / (singular_values + singular_values.median())
    return whitened / whitened.std()


def _load_or_generate_examples(
    work_directory: Path, vocabulary: Vocabulary, count: int
) -> list[np.ndarray]:
    """Return `count` tokenized training garments, which are cached in `work_directory`."""
    path = work_directory / f"programs-{count}-{token_sequences.compute_fingerprint(vocabulary)}.pt"
    if not path.exists():
        garments = token_sequences.generate_garments(
            0, token_sequences.TRAINING_STREAM, count, EXAMPLE_SAMPLING.random_answer_probability
        )
        examples = [token_sequences.tokenize_garment(garment, vocabulary) for garment in garments]
        lengths = torch.tensor([len(example) for example in examples])
        save_atomically((torch.from_numpy(np.concatenate(examples)), lengths), path)
    concatenated, lengths = torch.load(path)
    return np.split(concatenated.numpy(), lengths.cumsum(0)[:-1].numpy())
