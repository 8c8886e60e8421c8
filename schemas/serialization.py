"""Annotations that control how a model's fields are written to JSON."""

from pydantic import Field

# The field's key is left out when its value is None.
OMIT_NONE = Field(exclude_if=lambda value: value is None)
