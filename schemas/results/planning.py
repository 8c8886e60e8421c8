"""Results of PlanLayers and Questionnaire."""

from typing import Annotated

from pydantic import Field

from schemas.plan import LayerPlan
from schemas.results.base import NextAction, Notices, ParameterValue, ToolResult
from schemas.serialization import OMIT_NONE


class PlanResult(ToolResult):
    plan: LayerPlan
    notices: Notices
    next: NextAction


class Question(ToolResult):
    question: str
    answers: list[ParameterValue] | dict[str, list[int | float]] = Field(
        description="The choices, or each label with its interval."
    )
    value: ParameterValue = Field(description="The current value.")
    when: Annotated[str | None, OMIT_NONE] = Field(
        None, description="The condition under which the parameter has an effect."
    )


class QuestionnaireResult(ToolResult):
    focus: dict[str, str] = Field(description="The planner's note on each garment.")
    garments: dict[str, dict[str, Question]] = Field(description="By garment, then by parameter.")
    glossary: dict[str, str] = Field(description="What each choice looks like.")
