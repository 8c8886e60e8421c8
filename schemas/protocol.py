"""The names that the server and its clients share: roles, tools, `_meta` keys and prefixes."""

from enum import StrEnum
from typing import Literal, get_args

Role = Literal["all", "orchestrator", "planner", "reader", "tailor", "critic"]
ROLES: tuple[Role, ...] = get_args(Role)

# Keys in the `_meta` of a tool result.
BAD_INPUT_META_KEY = "dressagent/bad_input"  # True for an error that the caller can correct.
JOB_META_KEY = "dressagent/job"  # The id of the job to wait for, if the call is still running.
SERVER_LOST_META_KEY = "dressagent/server_lost"  # True if an agent has lost its server.

UPLOAD_PREFIX = "upload:"  # of the name that Upload returns, which tools accept as a path
MAX_UPLOAD_BYTES = 30_000_000
EXPORT_URI_PREFIX = "dressagent://fittings/"  # of the resources that are exported files
# The environment variable in which a command passes bearer tokens to the server that it starts.
GRANTS_VARIABLE = "DRESSAGENT_GRANTS"


class ToolName(StrEnum):
    """The name of each tool on the wire. `schemas.tool_specs` declares the tools."""

    UPLOAD = "Upload"
    OPEN = "Open"
    SET_BODY = "SetBody"
    DESCRIBE = "Describe"
    SEGMENT = "Segment"
    SET_POSE = "SetPose"
    PLAN_LAYERS = "PlanLayers"
    SET_VIEW = "SetView"
    CANONICALIZE = "Canonicalize"
    BACK_VIEW = "BackView"
    PEEL = "Peel"
    QUESTIONNAIRE = "Questionnaire"
    ANSWER = "Answer"
    RENDER = "Render"
    MEASURE = "Measure"
    DRAFT = "Draft"
    FIT = "Fit"
    MATCH = "Match"
    SIMULATE = "Simulate"
    DONE = "Done"
    SCORING = "Scoring"
    ROLLBACK = "Rollback"
    FINISH = "Finish"
    ALIGN = "Align"
    SWATCH = "Swatch"
    PICK_COLOR = "PickColor"
    WEAVE_TILE = "WeaveTile"
    REPEAT_PATTERN = "RepeatPattern"
    PASTE_LOGO = "PasteLogo"
    CONTINUE_PRINT = "ContinuePrint"
    EXPORT = "Export"
    REPOSE = "Repose"
    ANIMATE = "Animate"
    STATUS = "Status"
    RECORD = "Record"
    WAIT = "Wait"
    CANCEL = "Cancel"
    CHECK = "Check"
    LIST = "List"
    DELETE = "Delete"
