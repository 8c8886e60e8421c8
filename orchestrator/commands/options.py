"""The Typer declarations of the arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from schemas.design.fabric import PRESETS

# The titles of groups of options in --help.
CUTTING_PANEL = "Cutting"
MODELS_PANEL = "Models"


def _make_absolute(path: Path | None) -> Path | None:
    """Keep links unresolved, so that measurements beside a link to a mesh are found."""
    return path.absolute() if path else None


OutputDirectoryOption = Annotated[
    Path,
    typer.Option(
        "-o", "--out", metavar="DIR", resolve_path=True, description="The folder to write."
    ),
]
HeightOption = Annotated[
    str | None, typer.Option(description="The wearer's height, such as 170cm or 5'7\".")
]
PhotoHeightOption = Annotated[
    str | None, typer.Option(description="Of the person in the photo, such as 170cm or 5'7\".")
]
BodyFileOption = Annotated[
    Path | None,
    typer.Option(
        "--body",
        metavar="BODY",
        callback=_make_absolute,
        description="Who will wear it: a measurements file, or an OBJ or GLB mesh.",
    ),
]
PhotoBodyFileOption = Annotated[
    Path | None,
    typer.Option(
        metavar="BODY", callback=_make_absolute, description="The same for the person in the photo."
    ),
]
FabricOption = Annotated[
    str | None,
    typer.Option(
        "--fabric", metavar="PRESET", description=f"For every garment: {', '.join(PRESETS)}."
    ),
]
ServerUrlOption = Annotated[
    str | None,
    typer.Option(
        "--server",
        metavar="URL",
        description="Use this server, with the token in DRESSAGENT_TOKEN.",
    ),
]
RayAddressOption = Annotated[
    str | None,
    typer.Option(
        "--ray", metavar="ADDRESS", description="Send the work to this Ray cluster's nodes."
    ),
]
QualityOption = Annotated[
    Literal["preview", "final"], typer.Option(description="2.5 cm or 1 cm triangles.")
]
AllowanceOption = Annotated[
    str | None,
    typer.Option(
        metavar="LENGTH",
        description="For seams: 1.5cm, or such as 5/8in.",
        rich_help_panel=CUTTING_PANEL,
    ),
]
HemOption = Annotated[
    str | None,
    typer.Option(
        metavar="LENGTH", description="The allowance for hems: 3cm.", rich_help_panel=CUTTING_PANEL
    ),
]
ClothWidthOption = Annotated[
    str | None,
    typer.Option(
        metavar="LENGTH",
        description="For the layout and amount: 140cm.",
        rich_help_panel=CUTTING_PANEL,
    ),
]
DesignsArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="DESIGN...", resolve_path=True, description="An outfit.json or a GarmentCode file."
    ),
]
