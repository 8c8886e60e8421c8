"""The argument types that several tools share.

A tool function's parameter names, types and docstring are its published schema and description.
So its `fitting` is an id, and the loaded `Fitting` is called `record`.
"""

from typing import Annotated

from pydantic import Field

FittingId = Annotated[str, Field(description="The id that Open gave.")]
StepNumber = Annotated[int | None, Field(description="By default, the current step.")]
GarmentName = Annotated[str | None, Field(description="By default, each of them.")]
OutputDirectoryName = Annotated[
    str | None, Field(description="An allowed folder. By default, one in the store.")
]
