"""The seam allowance, hem allowance and cloth width with which a pattern is cut."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, ValidationError

from schemas import units
from schemas.base import InputError, Model, format_validation_error

Length = Annotated[float, BeforeValidator(lambda value: units.parse_length_cm(str(value), "It"))]


class CuttingOptions(Model):
    """In centimetres, or as typed with a unit."""

    allowance: Length = Field(1.5, ge=0, le=4)
    hem: Length = Field(3.0, ge=0, le=10)
    cloth_width: Length = Field(140.0, ge=70, le=320)

    @classmethod
    def from_user_input(cls, **lengths: str | float | None) -> Self:
        """Validate `lengths`, where None means the default. Raise `InputError` for a bad one."""
        provided = {name: length for name, length in lengths.items() if length is not None}
        try:
            return cls.model_validate(provided)
        except ValidationError as error:
            message = format_validation_error(error)
            raise InputError(f"{message}. Bare numbers are centimetres.") from None
