"""The strict base model of every schema, and the exception for invalid user input."""

from typing import Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

__all__ = ["InputError", "Model"]

Value = bool | float | str | None  # the value of a design parameter
MAX_REPORTED_ERROR_COUNT = 3


class InputError(ValueError):
    """Invalid input that the user can correct. The message is one line: the cause and the fix."""


class Model(BaseModel):
    """An immutable record that refuses unknown fields and numbers that are not finite."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, serialize_by_alias=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _normalize_input(cls, value: object, info: ValidationInfo) -> object:
        """Accept a choice in any letter case, and a number with a decimal comma."""
        if isinstance(value, float) and value.is_integer():
            return int(value)  # A count may arrive as 6.0.
        if not isinstance(value, str) or info.field_name is None:
            return value
        annotation = cls.model_fields[info.field_name].annotation
        text = value.strip().casefold()
        if annotation is float:
            return text.replace(",", ".")
        if get_origin(annotation) is not Literal and str in get_args(annotation):
            return value  # The field accepts free text.
        choices_by_text = {str(choice).casefold(): choice for choice in list_choices(annotation)}
        return choices_by_text.get("none" if text == "null" else text, value)


def list_choices(annotation: object) -> tuple[Value, ...]:
    """Return the values that the type `annotation` enumerates, or () for a number or text."""
    if annotation is bool:
        return (False, True)
    if annotation is type(None):
        return (None,)
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for part in get_args(annotation) for choice in list_choices(part))


def _list_root_errors(error: ValidationError) -> list[ErrorDetails]:
    """Return the errors, except that of a sequence that is too short once bad items are dropped."""
    details = error.errors()
    parents = {detail["loc"][:depth] for detail in details for depth in range(len(detail["loc"]))}
    return [
        detail
        for detail in details
        if detail["type"] != "too_short" or detail["loc"] not in parents
    ]


def format_validation_error(error: ValidationError) -> str:
    """Return the first few messages of `error` on one line, each after its field's path."""
    messages = []
    for detail in _list_root_errors(error)[:MAX_REPORTED_ERROR_COUNT]:
        message = detail["msg"].removeprefix("Value error, ")
        if detail["loc"]:
            path = ".".join(map(str, detail["loc"]))
            message = f"{path}: {message}"
        messages.append(message)
    return "; ".join(messages)
