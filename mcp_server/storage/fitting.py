"""A fitting: the state of the work on one outfit, and the transitions between its phases."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from mcp_server.storage.fitting_parts import (
    AuxiliaryView,
    PhotoInput,
    RunLog,
    StepEntry,
    StepHistory,
    StoredModel,
    TextureState,
)
from schemas.base import InputError
from schemas.body import Camera, Figure, Pose
from schemas.history import SIMULATION_BUDGET, Step
from schemas.outfit import Outfit
from schemas.plan import LayerPlan

# What a fitting was opened from. One that was opened from nothing counts as a design.
FittingSource = Literal["photo", "design", "pattern"]


class FittingPhase(StrEnum):
    """What a fitting is waiting for, in the usual order. The middle three repeat for each layer."""

    PLANNING = auto()  # There is no outfit yet.
    ANSWERING = auto()  # The open layer has no step.
    REFINING = auto()  # The open layer has steps, and simulations left.
    BUDGET_EXHAUSTED = auto()  # The open layer has spent its simulations.
    ALIGNING = auto()  # Every layer is finished, and the photo's pose has not been aligned.
    EXPORTING = auto()


class Fitting(StoredModel):
    """The record that is stored as `fitting.json`."""

    format_version: Literal[2] = 2
    id: str
    name: str
    source: FittingSource
    figure: Figure  # the person in the photo, or else the wearer
    wearer: Figure | None = None  # who will wear a photographed outfit, if that is someone else
    pose: Pose | None = None
    camera: Camera | None = None
    outfit: Outfit | None = None  # the current designs, including those of outer layers
    focus_notes: dict[str, str] = Field(default_factory=dict)  # the planner's note on each garment
    photo: PhotoInput | None = None
    textures: TextureState = Field(default_factory=TextureState)
    history: StepHistory = Field(default_factory=StepHistory)
    run_log: RunLog = Field(default_factory=RunLog)
    directory: Path = Field(Path(), exclude=True)  # The store sets it.

    @model_validator(mode="after")
    def _check_photo_matches_source(self) -> Self:
        if (self.source == "photo") != (self.photo is not None):
            raise ValueError(f"photo must be set only if source is photo, and it is {self.source}")
        return self

    @property
    def phase(self) -> FittingPhase:
        if self.outfit is None and self.source != "pattern":
            return FittingPhase.PLANNING
        if self.history.open_layer is None:
            needs_alignment = self.photo is not None and not self.photo.is_aligned
            return FittingPhase.ALIGNING if needs_alignment else FittingPhase.EXPORTING
        if not self.history.open_layer_steps:
            return FittingPhase.ANSWERING
        if not self.history.remaining_simulations:
            return FittingPhase.BUDGET_EXHAUSTED
        return FittingPhase.REFINING

    @property
    def next_action(self) -> str:
        """A sentence that tells the caller which tool to call next."""
        match self.phase:
            case FittingPhase.PLANNING:
                return "Call PlanLayers next."
            case FittingPhase.ANSWERING:
                return f"Call Answer next, to start layer {self.history.open_layer}."
            case FittingPhase.REFINING:
                if self.has_photo and self.history.remaining_simulations == SIMULATION_BUDGET:
                    return "Call Match, then Simulate with its edits."
                return "Render it. Then Simulate more edits, Rollback, or Finish the layer."
            case FittingPhase.BUDGET_EXHAUSTED:
                return "Call Finish next."
            case FittingPhase.ALIGNING:
                return "Call Align, then Export."
            case FittingPhase.EXPORTING:
                return "Call Export next."

    @property
    def has_photo(self) -> bool:
        return self.photo is not None

    @property
    def views(self) -> dict[str, AuxiliaryView]:
        """The auxiliary views by name. A fitting without a photo has none."""
        return self.photo.views if self.photo else {}

    @property
    def wearer_figure(self) -> Figure:
        """The body that the patterns are drafted for at export."""
        return self.wearer or self.figure

    @property
    def current_outfit(self) -> Outfit:
        """The outfit. It raises `InputError` if there is none."""
        if self.outfit is None:
            raise InputError(f"This fitting has no program. {self.next_action}")
        return self.outfit

    @property
    def seed(self) -> int:
        return self.outfit.seed if self.outfit else 0

    @property
    def plan(self) -> LayerPlan:
        """The outfit's garments and relations, without their designs."""
        plan_fields = self.current_outfit.model_dump(
            include={"garments": {"__all__": {"name", "kind", "layer"}}, "relations": True}
        )
        return LayerPlan.model_validate(plan_fields)

    @property
    def open_garment_names(self) -> list[str]:
        garments = self.outfit.garments if self.outfit else ()
        return [garment.name for garment in garments if garment.layer == self.history.open_layer]

    def require_photo(self) -> PhotoInput:
        """Return the photo input, or raise `InputError` if there is none."""
        if self.photo is None:
            raise InputError(
                "This tool needs a photo, and the fitting has none. Open one with photo=PATH."
            )
        return self.photo

    def get_step(self, number: int | None, in_open_layer: bool = False) -> Step:
        """Return the current plan's step `number`, or the current step if that is None.

        With `in_open_layer`, a step of any other layer is refused.
        """
        steps = self.history.open_layer_steps if in_open_layer else self.history.plan_steps
        if not steps:
            raise InputError(f"There is no step yet. {self.next_action}")
        if number is None:
            number = self.history.current_step
        for step in steps:
            if step.step == number:
                return step
        usable_numbers = ", ".join(str(step.step) for step in steps)
        raise InputError(f"Step {number} cannot be used here. Choose from {usable_numbers}.")

    def select_garment_names(self, name: str | None, in_open_layer: bool = False) -> list[str]:
        """Return the garment name that matches `name` case-insensitively, or all if it is None.

        With `in_open_layer`, only the open layer's garments can be selected.
        """
        names = [garment.name for garment in self.current_outfit.garments]
        if in_open_layer:
            names = self.open_garment_names
            if not names:
                raise InputError(f"No layer is open. {self.next_action}")
        if name is None:
            return names
        matches = [candidate for candidate in names if candidate.casefold() == name.casefold()]
        if not matches:
            scope = "in the open layer" if in_open_layer else "here"
            raise InputError(
                f"There is no garment {name!r} {scope}. Choose from {', '.join(names)}."
            )
        return matches

    def resolve_garment_name(self, name: str, in_open_layer: bool = False) -> str:
        """Return `name` as the outfit spells it."""
        (resolved_name,) = self.select_garment_names(name, in_open_layer)
        return resolved_name

    def attach_photo(self, perception_file: str) -> None:
        """Make this a photo fitting, with the photo's first perception result."""
        self.source = "photo"
        self.photo = PhotoInput(
            perception_file=perception_file, uncorrected_perception_file=perception_file
        )

    def set_body(self, figure: Figure, pose: Pose | None, camera: Camera | None) -> None:
        """Replace the body, pose and camera, in the outfit too. Any alignment no longer holds."""
        self.figure = figure
        self.pose = pose
        self.camera = camera
        self._clear_alignment()
        if self.outfit:
            update = {"body": figure, "pose": pose, "camera": camera}
            self.outfit = self.outfit.model_copy(update=update)

    def update_garment(self, name: str, **changes: object) -> None:
        """Replace fields of the current outfit's garment `name`."""
        self.outfit = self.current_outfit.replace_garment(name, **changes)

    def start_outfit(self, outfit: Outfit) -> None:
        """Replace the outfit, and open its innermost layer.

        Texture choices, and views with garments removed, are dropped with the earlier garments.
        """
        self.outfit = outfit
        self._clear_alignment()
        self.history.start_plan(min(garment.layer for garment in outfit.garments))
        self.textures = TextureState(stored_files=self.textures.stored_files)
        if self.photo:
            self.photo.views = {
                name: view for name, view in self.views.items() if not view.removed_garment_count
            }

    def append_step(self, step: Step, outfit: Outfit) -> None:
        """Add `step`, which was simulated from `outfit`, and make it the current step."""
        self.history.entries.append(StepEntry(step=step, outfit=outfit))
        self._set_current_step(step)

    def roll_back(self, step: Step) -> None:
        """Make `step` current and open its layer. That layer and the outer ones are unfinished."""
        open_layer = self.history.open_layer
        if open_layer is not None and step.layer > open_layer:
            raise InputError(
                f"Step {step.step} is of an outer layer. Finish layer {open_layer} first."
            )
        self.history.open_layer = step.layer
        self.history.final_steps = {
            layer: step_number
            for layer, step_number in self.history.final_steps.items()
            if layer < step.layer
        }
        self._set_current_step(step)

    def finish_layer(self, step: Step) -> None:
        """Close the open layer on `step`, which must be valid if any is, and open the next layer.

        If that layer has steps from before a rollback, its last one becomes current.
        """
        history = self.history
        valid_numbers = [str(other.step) for other in history.open_layer_steps if other.valid]
        if valid_numbers and not step.valid:
            raise InputError(
                f"Step {step.step} is not a valid drape. "
                f"Finish on step {' or '.join(valid_numbers)}."
            )
        self._set_current_step(step)
        history.final_steps[step.layer] = step.step
        outer_layers = [layer for layer in self.plan.layers if layer > step.layer]
        history.open_layer = min(outer_layers, default=None)
        if history.open_layer_steps:
            history.current_step = history.open_layer_steps[-1].step

    def mark_aligned(self) -> None:
        self.require_photo().is_aligned = True

    def _set_current_step(self, step: Step) -> None:
        """Take the designs of `step`'s layer from it, and keep the body and colours set since."""
        for garment in self.history.get_outfit(step).garments:
            if garment.layer == step.layer:
                self.update_garment(garment.name, design=garment.design)
        self.history.current_step = step.step
        self._clear_alignment()

    def _clear_alignment(self) -> None:
        if self.photo:
            self.photo.is_aligned = False
