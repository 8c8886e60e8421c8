"""A design in GarmentCode's layout: groups of parameters, with or without its `v:` wrappers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from garment_core.edits import apply_edits, collect_edits
from garment_core.parameters import PARAMETERS, edited, get_parameter, get_parameter_values
from schemas.base import InputError
from schemas.design import Design
from schemas.design.conditions import has_skirt_shape
from schemas.outfit import Kind

CUT_OUT = "pencil-skirt.style_side_cut"
CUT_OUT_FILE = "pencil-skirt.style_side_file"
WRAPPER_KEYS = ("v", "range", "type", "default_prob")
# Every parameter, and every group that holds one.
DESIGN_PATHS = dict.fromkeys(
    name.rsplit(".", depth)[0] for name in PARAMETERS for depth in range(name.count(".") + 1)
)
# A file with this many values is complete, so it also lists inactive parameters. GarmentCode has
# 122 parameters, and no design has as many as 100 active.
COMPLETE_VALUE_COUNT = 100


class _Entry(NamedTuple):
    name: str
    value: Any
    has_range: bool = False  # It was copied from a complete file, with its declaration.


def parse_design(tree: Any) -> Design:
    """Return the design in `tree`. Unless `tree` is complete, its values are checked as edits."""
    if not isinstance(tree, dict):
        raise InputError(
            f"design is {str(tree)[:40]!r}, but holds groups of parameters. "
            "Indent them under it, as in 'meta: {upper: Shirt}'."
        )
    entries = list(_list_entries(tree, ""))
    cut_out = str(next((entry.value for entry in entries if entry.name == CUT_OUT), None))
    entries = [entry for entry in entries if entry.name not in (CUT_OUT, CUT_OUT_FILE)]
    values = collect_edits((entry.name, entry.value) for entry in entries)
    if len(values) >= COMPLETE_VALUE_COUNT:
        design = edited(None, values)
    else:
        copied_names = {get_parameter(entry.name).name for entry in entries if entry.has_range}
        design = apply_edits(None, values, optional=copied_names)
    if cut_out.casefold() not in ("none", "null") and has_skirt_shape("PencilSkirt").predicate(
        get_parameter_values(design)
    ):
        raise InputError(f"The cut-out {cut_out[:40]!r} cannot be drafted. Set {CUT_OUT} to null.")
    return design


def _list_entries(group: dict[str, Any], prefix: str) -> Iterator[_Entry]:
    """Yield the values in `group` by dotted name. An unknown empty group counts as a value."""
    for key, node in group.items():
        name = prefix + key
        is_group = name in DESIGN_PATHS and name not in PARAMETERS
        if isinstance(node, dict) and "v" in node and not is_group:
            yield _unwrap_entry(name, node)
        elif isinstance(node, dict) and (is_group or (node and name not in PARAMETERS)):
            yield from _list_entries(node, name + ".")
        elif is_group:
            example = next(other for other in PARAMETERS if other.startswith(name + "."))
            raise InputError(
                f"{name} is a group, so it cannot be {str(node)[:40]!r}. "
                f"Indent its parameters under it, such as {example}, or remove it."
            )
        else:
            yield _Entry(name, _check_scalar(name, node))


def _unwrap_entry(name: str, wrapper: dict[str, Any]) -> _Entry:
    """Return the value in GarmentCode's `wrapper`, such as `{v: 1, range: [0, 2]}`."""
    if unknown_keys := [key for key in wrapper if key not in WRAPPER_KEYS]:
        key = unknown_keys[0]
        raise InputError(
            f"The key {key[:40]!r} is indented under the value of {name[:80]}, which takes "
            f"only {', '.join(WRAPPER_KEYS)}. Move it to its group, or remove it."
        )
    return _Entry(name, _check_scalar(name, wrapper["v"]), "range" in wrapper)


def _check_scalar(name: str, value: Any) -> Any:
    if isinstance(value, list | dict):
        raise InputError(f"{get_parameter(name).name} needs a single value, not {str(value)[:40]}.")
    return value


def infer_kind(design: Design) -> Kind:
    """Return the kind of garment that the parts of `design` make."""
    if design.meta.bottom is None and design.meta.upper:
        return "jacket" if design.shirt.openfront else "top"
    if design.meta.bottom == "Pants":
        return "jumpsuit" if design.meta.upper else "trousers"
    return "dress" if design.meta.upper else "skirt"
