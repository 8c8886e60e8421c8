"""A loader for untrusted YAML and JSON, with limits on size and with case-insensitive keys."""

import json
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import yaml

from schemas.base import InputError

MAX_FILE_BYTES = 2_000_000
MAX_VALUE_COUNT = 500_000
MAX_NESTING_DEPTH = 32
LIMIT_EXCEEDED_MESSAGE = (
    f"it nests over {MAX_NESTING_DEPTH} deep, or has over {MAX_VALUE_COUNT} values with its aliases"
)


def _build_mapping(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """Return `pairs` as a dict with lower-case keys. Refuse two different values for one key.

    The panel names of a GarmentCode specification keep their case, as its stitches refer to them.
    """
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        is_panel = isinstance(value, dict) and "edges" in value
        name = str(key) if is_panel else str(key).strip().casefold()
        if name in mapping and mapping[name] != value:
            raise InputError(f"{name[:40]!r} is given twice, with different values. Keep one.")
        mapping[name] = value
    return mapping


def _is_within_limits(tree: Any) -> bool:
    """Check the depth and the value count of `tree`. Each use of a YAML alias counts in full."""
    nodes = [tree]
    value_count = 0
    for _ in range(MAX_NESTING_DEPTH):
        containers = [
            node.values() if isinstance(node, dict) else node
            for node in nodes
            if isinstance(node, dict | list | tuple)
        ]
        value_count += sum(map(len, containers))
        if value_count > MAX_VALUE_COUNT:
            return False
        nodes = [child for container in containers for child in container]
    return not nodes


class _LimitedLoader(yaml.SafeLoader):
    """A YAML loader that checks the limits on each mapping, and applies merge keys itself."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        pairs = self.construct_pairs(node, deep=True)
        # Converting a key to text, or comparing two values, would expand their aliases.
        if not _is_within_limits(pairs):
            raise ValueError(LIMIT_EXCEEDED_MESSAGE)
        mapping = _build_mapping(pairs)
        sources = mapping.pop("<<", [])
        if not isinstance(sources, list):
            sources = [sources]
        for source in sources:
            if not isinstance(source, dict):
                raise ValueError(f"the merge key << takes mappings, not {str(source)[:40]!r}")
            mapping = source | mapping  # Explicit keys take precedence, then earlier sources.
        return {**mapping}


# Integers stay text, because YAML would read 070 as octal.
_LimitedLoader.add_constructor("tag:yaml.org,2002:int", lambda _, node: node.value)
_LimitedLoader.add_constructor("tag:yaml.org,2002:merge", lambda _, node: node.value)


def read_tree(path: Path) -> dict[str, Any]:
    """Return the top-level mapping of the YAML or JSON file at `path`, or {} if it has none.

    Raise `InputError` if the file is malformed or exceeds a limit.
    """
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(
            f"{path.name} is over {MAX_FILE_BYTES // 10**6} MB. "
            "Give a design or measurements file, in YAML or JSON."
        )
    try:
        if path.suffix.casefold() == ".json":
            tree = json.loads(path.read_bytes(), object_pairs_hook=_build_mapping)
        else:
            tree = yaml.load(path.read_bytes(), _LimitedLoader)
        if not _is_within_limits(tree):
            raise ValueError(LIMIT_EXCEEDED_MESSAGE)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        if isinstance(error, RecursionError):
            reason = LIMIT_EXCEEDED_MESSAGE
        else:
            reason = " ".join(str(error).split())[:200]
        message = f"{path.name} cannot be read as YAML or JSON in UTF-8: {reason}"
        raise InputError(message) from None
    return tree if isinstance(tree, dict) else {}
