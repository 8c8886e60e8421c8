"""The history of a fitting: edits, steps and critiques, and the reports on them."""

from collections.abc import Iterable
from enum import StrEnum
from math import sumprod
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from schemas.base import Model, Value
from schemas.metrics import Channel, GarmentMetrics, SizeComparison
from schemas.serialization import OMIT_NONE

SIMULATION_BUDGET = 6  # Simulate calls for each layer
MAX_TURN_LENGTH = 8000  # characters
MAX_EDIT_COUNT = 200  # in one call
# A garment with at least this fraction of the photo's cloth pixels has full weight in a mean IoU.
# Set by inspection.
FULL_WEIGHT_FRACTION = 0.1

Score = Annotated[int, Field(ge=0, le=10)]
Note = Annotated[str, Field(max_length=2000)]
# By garment, the changes from the parent step: in IoU under "overlap", and in each size channel.
StepEffect = dict[str, dict[str, float]]


class Edit(Model):
    garment: str
    parameter: str = Field(description="A name from Questionnaire, such as sleeve.length.")
    value: Value = Field(description="A choice, a number, or the label of one of its intervals.")

    def __str__(self) -> str:
        return f"{self.garment}: {self.parameter} = {self.value}"


class Scores(Model):
    garment: str
    construction: Score
    proportion: Score
    fit: Score
    layering: Score
    physical: Score


class Discrepancy(Model):
    garment: str
    difference: Note = Field(
        description="The part of the garment, and how the drape departs from the photo there."
    )
    channel: Channel | None = None
    severity: Literal["minor", "major"]


class Critique(Model):
    scores: tuple[Scores, ...]
    discrepancies: tuple[Discrepancy, ...] = Field(max_length=6)
    evidence: tuple[SizeComparison | None, ...] = Field(
        description="Each discrepancy's measured channel."
    )
    comparison: Literal["first", "better", "similar", "worse"]
    done: bool


class OriginKind(StrEnum):
    ANSWER = "answer"  # a layer's first step
    MATCH = "match"  # the edits that Match proposed
    FIT = "fit"  # the edit that Fit proposed
    EDIT = "edit"  # any other edits
    REMEASURE = "remeasure"  # no edits, after a change of a mask, the body or an inner layer


class StepOrigin(Model):
    """What produced a step. A fit also names its garment and channel."""

    kind: OriginKind
    garment: Annotated[str | None, OMIT_NONE] = None
    channel: Annotated[Channel | None, OMIT_NONE] = None

    @model_validator(mode="after")
    def _check_fit_fields(self) -> Self:
        is_fit = self.kind is OriginKind.FIT
        if is_fit and (self.garment is None or self.channel is None):
            raise ValueError("an origin of kind fit needs a garment and a channel")
        if not is_fit and (self.garment is not None or self.channel is not None):
            raise ValueError(f"an origin of kind {self.kind} takes no garment or channel")
        return self


def compute_mean_iou(garments: Iterable[GarmentMetrics]) -> float:
    """Return the mean IoU of those `garments` that have one, or 0 if none has.

    A garment with under `FULL_WEIGHT_FRACTION` of the cloth pixels is weighted in proportion.
    """
    ious = []
    weights = []
    for garment in garments:
        if garment.overlap is not None:
            ious.append(garment.overlap)
            weights.append(min(garment.share / FULL_WEIGHT_FRACTION, 1))
    return sumprod(weights, ious) / (sum(weights) or 1)


class Step(Model):
    """One simulated state of the layers up to `layer`. Steps are numbered through the fitting."""

    step: int
    layer: int
    parent: int | None
    edits: tuple[Edit, ...]
    note: str
    origin: StepOrigin
    garments: dict[str, GarmentMetrics]
    critique: Critique | None = None
    spent: bool = Field(False, description="Whether it came out of the budget.")

    @property
    def valid(self) -> bool:
        """Whether every garment is wearable."""
        return all(garment.physics.is_wearable for garment in self.garments.values())

    @property
    def overlap(self) -> float:
        """The garments' mean IoU with the photo."""
        return compute_mean_iou(self.garments.values())


class StepFault(Model):
    """The faults of one garment's drape, and the step that introduced them."""

    garment: str
    found: tuple[str, ...]
    serious: bool = Field(description="It makes the step invalid. Export takes out the others.")
    step: int = Field(description="Where it began.")
    edits: tuple[str, ...] = Field(description="The garment's parameters that changed there.")


class StepReport(Step):
    """A step with its effect and its faults: the result of Answer, Simulate and Measure."""

    effect: StepEffect
    faults: tuple[StepFault, ...]
    budget: int
    next: str


class StepSummary(Model):
    """A step without its garments' metrics."""

    step: int
    parent: int | None
    edits: tuple[str, ...]
    note: str
    origin: StepOrigin
    valid: bool
    overlap: float
    effect: StepEffect
    judged: str | None = Field(description="The critique's comparison with the parent.")


class TranscriptTurn(Model):
    """A line of the transcript. With a model, it is one reply."""

    agent: str = Field(max_length=40)
    text: str = Field(max_length=MAX_TURN_LENGTH)
    model: str | None = Field(None, max_length=200)
    input_tokens: int = Field(0, ge=0, description="Cached ones included.")
    cached_tokens: int = Field(0, ge=0)
    output_tokens: int = Field(0, ge=0)
    capped: bool = Field(False, description="A cap was reached, and the model gave up its task.")


class JobSummary(Model):
    """A call that is still running."""

    job: str
    tool: str
    seconds: float
    progress: str


class FittingStatus(Model):
    """The state of a fitting and of its open layer: the result of Status and Rollback."""

    fitting: str
    has_photo: bool
    planned: bool
    layers: int
    layer: int | None = Field(description="The open layer; null before a plan and after the last.")
    garments: tuple[str, ...] = Field(description="Those of the open layer.")
    current: int | None
    budget: int
    steps: tuple[StepSummary, ...] = Field(description="Those of the open layer.")
    finished: dict[int, int] = Field(description="The step that closed each layer.")
    aligned: bool = Field(False, description="Whether Align has had its turn.")
    tokens: int = Field(description="Those that agents have recorded, in and out.")
    jobs: tuple[JobSummary, ...]
    next: str
