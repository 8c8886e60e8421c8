"""Fine-tune a causal language model on the drafting source with LoRA, and embed each answer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from huggingface_hub.errors import RepositoryNotFoundError
from peft import LoraConfig, get_peft_model
from safetensors.torch import save_file
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer

from garment_core.decoder.vocabulary import Vocabulary
from garment_core.parameters import PARAMETERS
from schemas.base import InputError
from training.decoder.encoder_corpus import (
    TrainingPair,
    build_answer_sentences,
    build_training_pairs,
)
from training.loop import DEVICE, TrainingSchedule, train_model

EMBEDDINGS_FILE = "answers.safetensors"


@dataclass(frozen=True)
class EncoderTraining:
    """Hyperparameters. The LoRA rank and alpha are the paper's; the rest are set by inspection."""

    lora_rank: int = 16
    lora_alpha: int = 32
    pairs_per_batch: int = 8
    holdout_stride: int = 10  # Every n-th pair is held out.
    learning_rate: float = 5e-4
    warmup_fraction: float = 0.03


ENCODER_TRAINING = EncoderTraining()


def load_model(name: str, token: Literal[False] | None = False) -> tuple[Any, Any]:
    """Return the tokenizer and the model. Only a gated or private one gets the user's hub token."""
    try:
        return (
            AutoTokenizer.from_pretrained(name, token=token),
            AutoModelForCausalLM.from_pretrained(name, token=token, dtype=torch.float32),
        )
    except OSError as error:
        if token is False and isinstance(error.__cause__, RepositoryNotFoundError):
            return load_model(name, token=None)
        raise


def train_encoder(
    model_name: str, work_directory: Path, epoch_count: int, max_token_count: int
) -> tuple[float, float]:
    """Fine-tune `model_name`, and write its adapter and the embeddings to `work_directory`.

    A pair is truncated to `max_token_count`. Return the held-out loss before and after training.
    """
    torch.manual_seed(0)
    config = ENCODER_TRAINING
    tokenizer, model = _load_with_adapter(model_name)
    pairs = build_training_pairs()
    held_out_pairs = pairs[:: config.holdout_stride]
    training_pairs = [pair for index, pair in enumerate(pairs) if index % config.holdout_stride]

    @torch.no_grad()
    def compute_held_out_loss() -> float:
        model.eval()
        losses = [_compute_loss(model, tokenizer, pair, max_token_count) for pair in held_out_pairs]
        return float(np.mean([loss.item() for loss in losses]))

    def list_batches(epoch: int) -> list[np.ndarray]:
        order = np.random.default_rng(epoch).permutation(len(training_pairs))
        return np.array_split(order, ceil(len(training_pairs) / config.pairs_per_batch))

    def generate_losses(batch: np.ndarray) -> Iterator[torch.Tensor]:
        for index in batch:
            loss = _compute_loss(model, tokenizer, training_pairs[index], max_token_count)
            yield loss / len(batch)

    initial_loss = compute_held_out_loss()
    schedule = TrainingSchedule(
        epoch_count, config.learning_rate, config.warmup_fraction, weight_decay=0.0
    )
    checkpoint_name = f"encoder-{model_name.replace('/', '-')[-60:]}-{max_token_count}"
    train_model(model, generate_losses, list_batches, schedule, work_directory / checkpoint_name)
    final_loss = compute_held_out_loss()
    # By default, PEFT asks the hub with the user's token whether the vocabulary has changed.
    model.save_pretrained(str(work_directory / "adapter"), save_embedding_layers=False)
    keys = Vocabulary.from_parameters(PARAMETERS.values()).keys
    embeddings = _embed_texts(model.merge_and_unload(), tokenizer, build_answer_sentences(keys))
    metadata = {"keys": json.dumps(keys), "model": model_name}
    save_file({"vectors": embeddings}, work_directory / EMBEDDINGS_FILE, metadata)
    return initial_loss, final_loss


def _load_with_adapter(model_name: str) -> tuple[Any, Any]:
    """Return the tokenizer, and the model with a new LoRA adapter on the training device."""
    try:
        tokenizer, base_model = load_model(model_name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{model_name[:80]!r} did not load as a causal language model: {error}"
        ) from None
    lora_config = LoraConfig(
        r=ENCODER_TRAINING.lora_rank,
        lora_alpha=ENCODER_TRAINING.lora_alpha,
        target_modules="all-linear",
        task_type="CAUSAL_LM",
    )
    return tokenizer, get_peft_model(base_model, lora_config).to(DEVICE)


def _compute_loss(
    model: Any, tokenizer: Any, pair: TrainingPair, max_token_count: int
) -> torch.Tensor:
    """Return the cross-entropy of the reply of `pair`. Its prompt gets at most half the tokens."""
    reply_ids = tokenizer.encode(pair.reply, add_special_tokens=False)
    prompt_ids = tokenizer.encode(pair.prompt)[: max_token_count // 2]
    token_ids = torch.tensor([(prompt_ids + reply_ids)[:max_token_count]], device=DEVICE)
    targets = token_ids[0, len(prompt_ids) :]
    logits = model(token_ids[:, :-1], logits_to_keep=len(targets)).logits
    return torch.nn.functional.cross_entropy(logits[0], targets)


@torch.no_grad()
def _embed_texts(model: Any, tokenizer: Any, texts: list[str]) -> torch.Tensor:
    """Return the hidden state at each text's last token, with shape (texts, hidden size).

    Texts with the same token count form one batch, so that none is padded.
    """
    token_ids = [tokenizer.encode(text) for text in texts]
    embeddings: dict[int, torch.Tensor] = {}
    for token_count in tqdm(sorted({len(ids) for ids in token_ids}), "embedding"):
        indices = [index for index, ids in enumerate(token_ids) if len(ids) == token_count]
        batch = torch.tensor([token_ids[index] for index in indices], device=DEVICE)
        last_states = model.base_model(batch).last_hidden_state[:, -1].cpu()
        embeddings.update(zip(indices, last_states, strict=True))
    return torch.stack([embeddings[index] for index in range(len(texts))])
