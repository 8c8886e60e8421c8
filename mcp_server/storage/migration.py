"""Parsing `fitting.json` in any format version. Version 1 is converted in memory."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, model_validator

from mcp_server.storage.fitting import Fitting, FittingSource
from mcp_server.storage.fitting_parts import (
    AuxiliaryView,
    FittedBody,
    PhotoInput,
    RunLog,
    StepEntry,
    StepHistory,
    StoredModel,
    TextureState,
)
from schemas.body import Camera, Figure, Pose
from schemas.history import OriginKind, Step, StepOrigin, TranscriptTurn
from schemas.metrics import CHANNELS
from schemas.outfit import Outfit
from schemas.texture import TextureRoute

# In version 1, only these notes tell what produced a step.
_ANSWER_NOTE = "answered"
_MATCH_NOTE = "matched to the masks"
_FIT_NOTE = re.compile(rf"fitted (?P<channel>{'|'.join(CHANNELS)}) of (?P<garment>.+)")


class _VersionHeader(BaseModel):
    """The one key that selects the model for the rest of a record."""

    format_version: Literal[1, 2] = 1


def parse_fitting(record: bytes) -> Fitting:
    """Return the fitting in the JSON `record`. It raises `ValidationError` if that is invalid."""
    if _VersionHeader.model_validate_json(record).format_version == 1:
        return _FittingVersion1.model_validate_json(record).to_fitting()
    return Fitting.model_validate_json(record)


def infer_step_origin(note: str, spent: bool) -> StepOrigin:
    """Return the origin of a version 1 step, from its `note` and whether it `spent` budget."""
    if not spent:
        return StepOrigin(kind=OriginKind.ANSWER if note == _ANSWER_NOTE else OriginKind.REMEASURE)
    if note == _MATCH_NOTE:
        return StepOrigin(kind=OriginKind.MATCH)
    if fit := _FIT_NOTE.fullmatch(note):
        return StepOrigin.model_validate({"kind": OriginKind.FIT, **fit.groupdict()})
    return StepOrigin(kind=OriginKind.EDIT)


def _add_missing_origin(step: object) -> object:
    """Return the unvalidated JSON value `step` with an `origin`."""
    if not isinstance(step, dict) or "origin" in step:
        return step
    origin = infer_step_origin(str(step.get("note")), bool(step.get("spent")))
    return {**step, "origin": origin}


class _ViewVersion1(StoredModel):
    picture: str
    reading: str
    pose: Pose
    camera: Camera
    generated: bool
    off: int

    def to_view(self) -> AuxiliaryView:
        return AuxiliaryView(
            image_file=self.picture,
            perception_file=self.reading,
            pose=self.pose,
            camera=self.camera,
            is_generated=self.generated,
            removed_garment_count=self.off,
        )


class _FittingVersion1(BaseModel, extra="forbid"):
    """The flat record of version 1. `to_fitting` shows what each key means."""

    format_version: Literal[1] = 1
    id: str
    name: str
    source: FittingSource
    figure: Figure
    wearer: Figure | None = None
    pose: Pose | None = None
    camera: Camera | None = None
    reading: str = "reading.npz"
    own_reading: str = "reading.npz"
    own_body: tuple[Figure, Pose, Camera] | None = None
    sights: dict[str, _ViewVersion1] = {}
    left_out: dict[str, str] = {}
    focus: dict[str, str] = {}
    routes: dict[str, TextureRoute] = {}
    textured: dict[str, str] = {}
    pictures: dict[str, str] = {}
    earlier_masks: list[str] = []
    notices: list[str] = []
    outfit: Outfit | None = None
    layer: int | None = None
    current: int | None = None
    steps: list[Annotated[Step, BeforeValidator(_add_missing_origin)]] = []
    first: int = 0
    programs: list[Outfit] = []
    finished: dict[int, int] = {}
    aligned: bool = False
    log: list[str] = []
    transcript: list[TranscriptTurn] = []
    seconds: dict[str, float] = {}

    @model_validator(mode="after")
    def _check_one_outfit_per_step(self) -> Self:
        if len(self.steps) != len(self.programs):
            raise ValueError(
                f"steps has {len(self.steps)} items, but programs has {len(self.programs)}"
            )
        return self

    def to_fitting(self) -> Fitting:
        entries = [
            StepEntry(step=step, outfit=outfit)
            for step, outfit in zip(self.steps, self.programs, strict=True)
        ]
        return Fitting(
            id=self.id,
            name=self.name,
            source=self.source,
            figure=self.figure,
            wearer=self.wearer,
            pose=self.pose,
            camera=self.camera,
            outfit=self.outfit,
            focus_notes=self.focus,
            # Without a photo, the keys of the photo input only ever hold their defaults.
            photo=self._to_photo_input() if self.source == "photo" else None,
            textures=TextureState(
                routes=self.routes, applied_tools=self.textured, stored_files=self.pictures
            ),
            history=StepHistory(
                entries=entries,
                plan_start_index=self.first,
                open_layer=self.layer,
                current_step=self.current,
                final_steps=self.finished,
            ),
            run_log=RunLog(
                notices=self.notices,
                decisions=self.log,
                transcript=self.transcript,
                seconds=self.seconds,
            ),
        )

    def _to_photo_input(self) -> PhotoInput:
        uncorrected_body = None
        if self.own_body:
            figure, pose, camera = self.own_body
            uncorrected_body = FittedBody(figure=figure, pose=pose, camera=camera)
        return PhotoInput(
            perception_file=self.reading,
            uncorrected_perception_file=self.own_reading,
            uncorrected_body=uncorrected_body,
            undo_perception_files=self.earlier_masks,
            views={name: view.to_view() for name, view in self.sights.items()},
            rejected_views=self.left_out,
            is_aligned=self.aligned,
        )
