"""The declaration of each tool: its function, roles, effect, result and exposure to models.

The server's registry and listings, each role's tools, and the tools that the agents' language
models are offered all derive from `TOOL_SPECS`. To add a tool, write its function, and add its name
to `ToolName` and its entry here.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto

from pydantic import BaseModel

from schemas.history import Critique, FittingStatus, StepReport
from schemas.protocol import ROLES, Role, ToolName
from schemas.results import editing, export, lifecycle, perception, planning, textures


class ToolEffect(Enum):
    """What a tool does to stored data. From this, hosts decide what a user must confirm."""

    READ_ONLY = auto()  # It writes nothing, to the store or to any other directory.
    ADDITIVE = auto()  # It only adds to what is stored.
    DESTRUCTIVE = auto()  # It can replace or discard something.


@dataclass(frozen=True)
class ToolSpec:
    """One tool. The function's signature and docstring give its arguments and description."""

    name: ToolName
    # "module:function" in `mcp_server.tools`. It is text, since importing it loads the cores.
    function_path: str
    result_model: type[BaseModel] | None  # None for Wait, which returns another tool's result
    _: KW_ONLY
    roles: tuple[Role, ...]  # that may list and call it, besides "all"
    effect: ToolEffect
    may_return_image: bool = False
    uses_image_model: bool = False  # whether it can send images to an external service
    # If True, a call counts against the user's limit on running jobs, and can return its job.
    needs_admission: bool = True
    has_viewer: bool = False  # whether a host that supports MCP Apps shows the report viewer
    llm_roles: tuple[Role, ...] = ()  # whose language models are offered it
    ends_llm_task: bool = False  # whether a model's successful call ends its task

    def is_allowed_for(self, role: Role) -> bool:
        return role == "all" or role in self.roles


_EVERY_ROLE: tuple[Role, ...] = tuple(role for role in ROLES if role != "all")

TOOL_SPECS = (
    ToolSpec(
        ToolName.UPLOAD,
        "lifecycle:upload_file",
        lifecycle.UploadResult,
        roles=("orchestrator",),
        effect=ToolEffect.ADDITIVE,
    ),
    ToolSpec(
        ToolName.OPEN,
        "lifecycle:open_fitting",
        lifecycle.OpenResult,
        roles=("orchestrator",),
        effect=ToolEffect.ADDITIVE,
        may_return_image=True,
    ),
    ToolSpec(
        ToolName.SET_BODY,
        "lifecycle:set_body",
        lifecycle.SetBodyResult,
        roles=("orchestrator",),
        effect=ToolEffect.DESTRUCTIVE,
    ),
    ToolSpec(
        ToolName.DESCRIBE,
        "perception:describe_photo",
        perception.DescribeResult,
        roles=_EVERY_ROLE,
        effect=ToolEffect.READ_ONLY,
        may_return_image=True,
    ),
    ToolSpec(
        ToolName.SEGMENT,
        "perception:correct_mask",
        perception.DescribeResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
        llm_roles=("planner",),
    ),
    ToolSpec(
        ToolName.SET_POSE,
        "perception:set_pose",
        perception.DescribeResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
        llm_roles=("planner",),
    ),
    ToolSpec(
        ToolName.PLAN_LAYERS,
        "planning:plan_layers",
        planning.PlanResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
        llm_roles=("planner",),
        ends_llm_task=True,
    ),
    ToolSpec(
        ToolName.SET_VIEW,
        "auxiliary_views:set_view",
        perception.ViewResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
    ),
    ToolSpec(
        ToolName.CANONICALIZE,
        "auxiliary_views:generate_canonical_view",
        perception.ViewResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
        uses_image_model=True,
    ),
    ToolSpec(
        ToolName.BACK_VIEW,
        "auxiliary_views:generate_back_view",
        perception.ViewResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
        uses_image_model=True,
    ),
    ToolSpec(
        ToolName.PEEL,
        "auxiliary_views:generate_peeled_view",
        perception.ViewResult,
        roles=("planner",),
        effect=ToolEffect.ADDITIVE,
        may_return_image=True,
        uses_image_model=True,
    ),
    ToolSpec(
        ToolName.QUESTIONNAIRE,
        "inspection:get_questionnaire",
        planning.QuestionnaireResult,
        roles=_EVERY_ROLE,
        effect=ToolEffect.READ_ONLY,
        llm_roles=("tailor",),
    ),
    ToolSpec(
        ToolName.ANSWER,
        "planning:answer_questions",
        StepReport,
        roles=("reader",),
        effect=ToolEffect.ADDITIVE,
        llm_roles=("reader",),
        ends_llm_task=True,
    ),
    ToolSpec(
        ToolName.RENDER,
        "render:render_step",
        editing.RenderResult,
        roles=_EVERY_ROLE,
        effect=ToolEffect.READ_ONLY,
        may_return_image=True,
        llm_roles=("tailor", "critic"),
    ),
    ToolSpec(
        ToolName.MEASURE,
        "inspection:measure_step",
        StepReport,
        roles=_EVERY_ROLE,
        effect=ToolEffect.READ_ONLY,
    ),
    ToolSpec(
        ToolName.DRAFT,
        "editing:preview_draft",
        editing.DraftResult,
        roles=("tailor",),
        effect=ToolEffect.READ_ONLY,
        llm_roles=("tailor",),
    ),
    ToolSpec(
        ToolName.FIT,
        "editing:fit_parameter",
        editing.FitResult,
        roles=("tailor",),
        effect=ToolEffect.READ_ONLY,
        llm_roles=("tailor",),
    ),
    ToolSpec(
        ToolName.MATCH,
        "editing:match_masks",
        editing.MatchToolResult,
        roles=("tailor",),
        effect=ToolEffect.ADDITIVE,  # It records its duration.
        llm_roles=("tailor",),
    ),
    ToolSpec(
        ToolName.SIMULATE,
        "editing:simulate_edits",
        StepReport,
        roles=("tailor",),
        effect=ToolEffect.ADDITIVE,
        llm_roles=("tailor",),
        ends_llm_task=True,
    ),
    ToolSpec(
        ToolName.DONE,
        "editing:stop_editing",
        editing.DoneResult,
        roles=("tailor",),
        effect=ToolEffect.ADDITIVE,
        llm_roles=("tailor",),
        ends_llm_task=True,
    ),
    ToolSpec(
        ToolName.SCORING,
        "step_control:score_step",
        Critique,
        roles=("critic",),
        effect=ToolEffect.DESTRUCTIVE,
        llm_roles=("critic",),
        ends_llm_task=True,
    ),
    ToolSpec(
        ToolName.ROLLBACK,
        "step_control:roll_back_to_step",
        FittingStatus,
        roles=("orchestrator",),
        effect=ToolEffect.DESTRUCTIVE,
    ),
    ToolSpec(
        ToolName.FINISH,
        "step_control:finish_layer",
        editing.FinishResult,
        roles=("orchestrator",),
        effect=ToolEffect.ADDITIVE,
    ),
    ToolSpec(
        ToolName.ALIGN,
        "perception:align_pose",
        perception.AlignResult,
        roles=("orchestrator",),
        effect=ToolEffect.DESTRUCTIVE,
    ),
    ToolSpec(
        ToolName.SWATCH,
        "textures:inspect_swatch",
        textures.SwatchResult,
        roles=("planner",),
        effect=ToolEffect.READ_ONLY,
        may_return_image=True,
    ),
    ToolSpec(
        ToolName.PICK_COLOR,
        "textures:pick_color",
        textures.PickColorResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
    ),
    ToolSpec(
        ToolName.WEAVE_TILE,
        "textures:weave_tile",
        textures.TextureResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
        uses_image_model=True,
    ),
    ToolSpec(
        ToolName.REPEAT_PATTERN,
        "textures:repeat_pattern",
        textures.TextureResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
    ),
    ToolSpec(
        ToolName.PASTE_LOGO,
        "textures:paste_logo",
        textures.TextureResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
    ),
    ToolSpec(
        ToolName.CONTINUE_PRINT,
        "textures:continue_print",
        textures.TextureResult,
        roles=("planner",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
        uses_image_model=True,
    ),
    ToolSpec(
        ToolName.EXPORT,
        "export:export_fitting",
        export.ExportResult,
        roles=("orchestrator",),
        effect=ToolEffect.DESTRUCTIVE,
        has_viewer=True,
    ),
    ToolSpec(
        ToolName.REPOSE,
        "animation:repose_outfit",
        export.ReposeResult,
        roles=("orchestrator",),
        effect=ToolEffect.DESTRUCTIVE,
        may_return_image=True,
    ),
    ToolSpec(
        ToolName.ANIMATE,
        "animation:animate_outfit",
        export.AnimateResult,
        roles=("orchestrator",),
        effect=ToolEffect.DESTRUCTIVE,
    ),
    ToolSpec(
        ToolName.STATUS,
        "jobs:get_status",
        FittingStatus,
        roles=_EVERY_ROLE,
        effect=ToolEffect.READ_ONLY,
        needs_admission=False,
    ),
    ToolSpec(
        ToolName.RECORD,
        "step_control:record_turn",
        editing.RecordResult,
        roles=_EVERY_ROLE,
        effect=ToolEffect.ADDITIVE,
    ),
    ToolSpec(
        ToolName.WAIT,
        "jobs:wait_for_job",
        None,
        roles=_EVERY_ROLE,
        effect=ToolEffect.READ_ONLY,
        may_return_image=True,
        needs_admission=False,
    ),
    ToolSpec(
        ToolName.CANCEL,
        "jobs:cancel_job",
        lifecycle.CancelResult,
        roles=_EVERY_ROLE,
        effect=ToolEffect.DESTRUCTIVE,
        needs_admission=False,
    ),
    ToolSpec(
        ToolName.CHECK,
        "diagnostics:check_server",
        lifecycle.CheckResult,
        roles=("orchestrator",),
        effect=ToolEffect.ADDITIVE,  # It creates the store.
    ),
    ToolSpec(
        ToolName.LIST,
        "lifecycle:list_fittings",
        lifecycle.ListResult,
        roles=("orchestrator",),
        effect=ToolEffect.READ_ONLY,
    ),
    ToolSpec(
        ToolName.DELETE,
        "lifecycle:delete_fitting",
        lifecycle.DeleteResult,
        roles=("orchestrator",),
        effect=ToolEffect.DESTRUCTIVE,
    ),
)

TOOLS_BY_ROLE: Mapping[Role, frozenset[ToolName]] = {
    role: frozenset(spec.name for spec in TOOL_SPECS if spec.is_allowed_for(role)) for role in ROLES
}
