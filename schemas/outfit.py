"""An outfit: garments in layers, and the body that wears them. This is `outfit.json`."""

import re
import unicodedata
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from schemas.base import Model
from schemas.body import Camera, Figure, Pose
from schemas.design import Design
from schemas.design.ask import Kind
from schemas.texture import Texture

__all__ = ["Outfit"]

MAX_LAYERS = 8
MAX_NAME_LENGTH = 80  # characters
MAX_FILE_NAME_BYTES = 120
DEFAULT_COLOR = "#6f8fb3"
LOWER_KINDS: tuple[Kind, ...] = ("skirt", "trousers")
UPPER_KINDS: tuple[Kind, ...] = ("top", "jacket")
Color = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
# Unicode's control characters, surrogates, unassigned code points, and line and paragraph breaks.
_UNPRINTABLE_CATEGORIES = ("Cc", "Cs", "Cn", "Zl", "Zp")
_WINDOWS_DEVICE_NAME = r"con|prn|aux|nul|(com|lpt)\d"


def _validate_name(name: str) -> str:
    """Return `name` stripped and in NFC form. Refuse one that is empty, long or unprintable."""
    name = unicodedata.normalize("NFC", name.strip())
    categories = {unicodedata.category(character) for character in name}
    if categories.intersection(_UNPRINTABLE_CATEGORIES) or not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ValueError(f"a name needs 1 to {MAX_NAME_LENGTH} characters, on one line")
    return name


Name = Annotated[str, AfterValidator(_validate_name)]


def to_file_name(name: str) -> str:
    """Return a file name stem for the garment `name` that is valid on every platform.

    Letters and marks of any script, digits, spaces and "-" are kept. Anything else becomes "_".
    """
    stem = "".join(
        character if unicodedata.category(character)[0] in "LMN" or character in " -" else "_"
        for character in name
    )
    stem = stem.encode()[:MAX_FILE_NAME_BYTES].decode(errors="ignore").strip()
    if re.fullmatch(_WINDOWS_DEVICE_NAME, stem.casefold()):
        return stem + "_"
    return stem


class PlannedGarment(Model):
    """A garment's place in an outfit. Layer 0 is innermost."""

    name: Name
    kind: Kind
    layer: int = Field(0, ge=0, lt=MAX_LAYERS)


class Relation(Model):
    garment: Name
    how: Literal["tucked_into", "worn_over"]
    other: Name


def compute_dressing_order(
    garments: tuple[PlannedGarment, ...], relations: tuple[Relation, ...]
) -> list[str]:
    """Return the names of `garments` from innermost to outermost.

    The order is by layer, with a top over the bottom of its layer, unless one of `relations` says
    otherwise. Raise `ValueError` if the names or layers clash, or if no order exists.
    """
    names = [garment.name for garment in garments]
    _check_names_are_distinct(names)
    _check_shared_layers(garments)
    inner_outer_pairs = {_to_inner_outer_pair(relation, names) for relation in relations}
    by_layer = sorted(
        garments, key=lambda garment: (garment.layer, garment.kind not in LOWER_KINDS)
    )
    default_order = [garment.name for garment in by_layer]
    for inner, outer in combinations(default_order, 2):
        if (outer, inner) not in inner_outer_pairs:
            inner_outer_pairs.add((inner, outer))
    predecessors = {
        outer: [inner for inner in default_order if (inner, outer) in inner_outer_pairs]
        for outer in default_order
    }
    try:
        return list(TopologicalSorter(predecessors).static_order())
    except CycleError as error:
        cycle = " under ".join(error.args[1])
        raise ValueError(f"layers and relations contradict: {cycle}") from None


def _check_names_are_distinct(names: list[str]) -> None:
    """Refuse `names` whose files would collide with each other's, or with the body's."""
    file_names = {to_file_name(name).casefold() for name in [*names, "body"]}
    if len(file_names) <= len(names):
        raise ValueError(
            "each garment needs a name of its own, other than 'body', in more than case or signs"
        )


def _check_shared_layers(garments: tuple[PlannedGarment, ...]) -> None:
    """Refuse two `garments` in one layer, unless one is an upper and one a lower garment."""
    for first, second in combinations(garments, 2):
        kinds = {first.kind, second.kind}
        is_top_and_bottom = kinds.intersection(UPPER_KINDS) and kinds.intersection(LOWER_KINDS)
        if first.layer == second.layer and not is_top_and_bottom:
            raise ValueError(
                f"{first.name} and {second.name} cannot share layer {first.layer}; "
                "move one outwards"
            )


def _to_inner_outer_pair(relation: Relation, names: list[str]) -> tuple[str, str]:
    """Return the inner and the outer garment of `relation`, which must be two of `names`."""
    garment, other = relation.garment, relation.other
    if garment == other or garment not in names or other not in names:
        raise ValueError(f"a relation joins {garment} and {other}; name two of {', '.join(names)}")
    return (garment, other) if relation.how == "tucked_into" else (other, garment)


class Garment(PlannedGarment):
    design: Design
    color: Color = DEFAULT_COLOR
    texture: Texture | None = None


class Outfit(Model):
    format_version: Literal[1] = 1
    garments: tuple[Garment, ...] = Field(min_length=1, max_length=2 * MAX_LAYERS)
    relations: tuple[Relation, ...] = ()
    body: Figure = Figure()
    pose: Pose | None = None
    camera: Camera | None = None
    seed: int = Field(0, ge=0, lt=2**31)

    @model_validator(mode="after")
    def _check_dressing_order(self) -> Self:
        compute_dressing_order(self.garments, self.relations)
        return self

    def list_inner_to_outer(self) -> list[Garment]:
        return [self[name] for name in compute_dressing_order(self.garments, self.relations)]

    def __getitem__(self, name: str) -> Garment:
        return next(garment for garment in self.garments if garment.name == name)

    def replace_garment(self, name: str, **changes: object) -> Outfit:
        """Return a copy in which the garment `name` has the fields in `changes`, unvalidated."""
        garments = tuple(
            garment.model_copy(update=changes) if garment.name == name else garment
            for garment in self.garments
        )
        return self.model_copy(update={"garments": garments})
