"""The parts of a fitting's record. Their field names are keys in `fitting.json`.

A field whose name ends in `_file` holds the name of a file in the fitting's directory.
"""

from pydantic import BaseModel, ConfigDict

from schemas.body import Camera, Figure, Pose
from schemas.history import SIMULATION_BUDGET, Critique, Step, TranscriptTurn
from schemas.outfit import Outfit
from schemas.texture import TextureRoute


class StoredModel(BaseModel):
    """A mutable record that refuses unknown keys, so that loading it cannot drop a value."""

    model_config = ConfigDict(extra="forbid")


class FittedBody(StoredModel):
    """A body, pose and camera that were fitted to an image."""

    figure: Figure
    pose: Pose
    camera: Camera


class AuxiliaryView(StoredModel):
    """Another image of the person in the photo, with the pose and camera fitted to it."""

    image_file: str
    perception_file: str
    pose: Pose
    camera: Camera
    is_generated: bool
    removed_garment_count: int  # The view is without this many of the outermost garments.


class PhotoInput(StoredModel):
    """What the vision models found in the photo, its corrections, and the auxiliary views."""

    perception_file: str  # Each correction replaces it with another file.
    # The first perception result, and the body fitted to it once a generated view needs one.
    # No caller can alter them, so the safety checks on generated views use these.
    uncorrected_perception_file: str
    uncorrected_body: FittedBody | None = None
    undo_perception_files: list[str] = []  # the perception result before each mask correction
    views: dict[str, AuxiliaryView] = {}
    rejected_views: dict[str, str] = {}  # the reason why each generated view was not kept
    is_aligned: bool = False  # Align has been called on the current designs and body.


class TextureState(StoredModel):
    """How each garment is textured, and where the texture images are stored."""

    routes: dict[str, TextureRoute] = {}  # callers' choices, by garment
    applied_tools: dict[str, str] = {}  # the tool that last textured each garment
    stored_files: dict[str, str] = {}  # by each image's path in the outfit

    def get_route(self, garment_name: str) -> TextureRoute:
        """Return the garment's route. The default one leaves every choice to the photo."""
        return self.routes.get(garment_name, TextureRoute())


class StepEntry(StoredModel):
    """A step, with the whole outfit as it was at that step."""

    step: Step
    outfit: Outfit


class StepHistory(StoredModel):
    """Every step of a fitting, and the position among them. A step's number is its index."""

    entries: list[StepEntry] = []
    plan_start_index: int = 0  # The steps before it belong to earlier plans.
    open_layer: int | None = None
    current_step: int | None = None
    final_steps: dict[int, int] = {}  # the step that closed each finished layer

    @property
    def steps(self) -> list[Step]:
        return [entry.step for entry in self.entries]

    @property
    def plan_steps(self) -> list[Step]:
        """The steps of the current plan."""
        return self.steps[self.plan_start_index :]

    @property
    def open_layer_steps(self) -> list[Step]:
        return [step for step in self.plan_steps if step.layer == self.open_layer]

    @property
    def remaining_simulations(self) -> int:
        """The number of Simulate calls that the open layer has left, or 0 if none is open."""
        if self.open_layer is None:
            return 0
        return SIMULATION_BUDGET - sum(step.spent for step in self.open_layer_steps)

    def get_final_step(self, layer: int) -> Step | None:
        """Return the step that closed `layer`, or None if the layer is not finished."""
        step_number = self.final_steps.get(layer)
        return None if step_number is None else self.entries[step_number].step

    def get_outfit(self, step: Step) -> Outfit:
        """Return the outfit as it was at `step`."""
        return self.entries[step.step].outfit

    def set_critique(self, step: Step, critique: Critique) -> None:
        self.entries[step.step].step = step.model_copy(update={"critique": critique})

    def start_plan(self, first_layer: int) -> None:
        """Open `first_layer` of a new plan. Earlier steps stay, but can no longer be used."""
        self.plan_start_index = len(self.entries)
        self.open_layer = first_layer
        self.current_step = None
        self.final_steps = {}


class RunLog(StoredModel):
    """What is reported about a run. None of it affects the outfit."""

    notices: list[str] = []  # for the user
    decisions: list[str] = []  # each Rollback, Done and Finish, with its note
    transcript: list[TranscriptTurn] = []
    seconds: dict[str, float] = {}  # by stage

    def add_duration(self, stage: str, seconds: float) -> None:
        self.seconds[stage] = round(self.seconds.get(stage, 0) + seconds, 2)

    def set_duration(self, stage: str, seconds: float) -> None:
        self.seconds[stage] = round(seconds, 2)
