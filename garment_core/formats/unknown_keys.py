"""Messages for keys that are misspelt, or at the wrong level of a file."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import get_args, get_origin

from pydantic import BaseModel, ValidationError

from schemas.base import format_validation_error

WILDCARD = "*"  # in a key path: any list index, or any name in a mapping
MAX_KEY_LENGTH = 80
TYPO_SIMILARITY = 0.9  # A key this like a sibling is misspelt, even if it exists elsewhere.


def list_key_paths(annotation: object, prefix: str = "") -> Iterator[str]:
    """Yield the dotted path of every key that the pydantic type `annotation` accepts."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            path = prefix + (field.alias or name)
            yield path
            yield from list_key_paths(field.annotation, path + ".")
        return
    if get_origin(annotation) in (list, tuple, dict):
        prefix += WILDCARD + "."
    for argument in get_args(annotation):
        yield from list_key_paths(argument, prefix)


def _find_locations(key: str, known_paths: Collection[str]) -> list[str]:
    """Return the shallowest of `known_paths` that share the longest dotted suffix with `key`."""
    parts = key.split(".")
    for start in range(len(parts)):
        suffix = "." + ".".join(parts[start:])
        matches = [path for path in dict.fromkeys(known_paths) if f".{path}".endswith(suffix)]
        if matches:
            depth = min(path.count(".") for path in matches)
            return [path for path in matches if path.count(".") == depth]
    return []


def describe_unknown_key(path: str, value: object, known_paths: Collection[str]) -> str:
    """Return a message that says where the key at `path` belongs, or what its nearest name is."""
    parent, _, key = path.rpartition(".")
    subject = f"The key {path[:MAX_KEY_LENGTH]!r}"
    if isinstance(value, str | int | float):
        subject += f", with the value {str(value)[:40]!r},"
    siblings = [
        known.rpartition(".")[2]
        for known in known_paths
        if _matches_path(known.rpartition(".")[0], parent)
    ]
    locations = _find_locations(key, known_paths)
    if locations and not get_close_matches(key, siblings, 1, TYPO_SIMILARITY):
        legend = f", where {WILDCARD} is one of the entries" if WILDCARD in locations[0] else ""
        return f"{subject} is misplaced. Move it to {' or '.join(locations)}{legend}."
    if nearest := get_close_matches(key, siblings, 1):
        return f"{subject} is unknown. The nearest is {nearest[0]}."
    if not siblings:
        return f"{subject} is unknown. Remove it."
    return f"{subject} is unknown. Remove it, or use one of {', '.join(dict.fromkeys(siblings))}."


def describe_validation_error(error: ValidationError, known_paths: Collection[str]) -> str:
    """Return one line for `error`. An unknown key is reported alone, as it causes other errors."""
    for detail in error.errors():
        if detail["type"] == "extra_forbidden":
            # A location also names the member of a union that was tried, such as "_Bezier".
            parts = [str(part) for part in detail["loc"]]
            parents = [part for part in parts[:-1] if not part.startswith("_")]
            path = ".".join([*parents, parts[-1]])
            return describe_unknown_key(path, detail["input"], known_paths)
    first = error.errors()[0]
    if isinstance(first["input"], str | int | float):
        return f"{format_validation_error(error)}. The value is {str(first['input'])[:40]!r}."
    return format_validation_error(error)


def _matches_path(pattern: str, path: str) -> bool:
    pattern_parts, parts = pattern.split("."), path.split(".")
    return len(pattern_parts) == len(parts) and all(
        expected in (WILDCARD, part) for expected, part in zip(pattern_parts, parts, strict=True)
    )
