"""Parsing, validation and forward kinematics of BVH files."""

import json
import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from schemas.base import InputError

MAX_FILE_BYTES = 20_000_000
MAX_NODE_COUNT = 3000
MAX_MAGNITUDE = 1e15  # Larger values are exporters' placeholders, and overflow when multiplied.
MAX_NAME_LENGTH = 80
# Position channels hold the whole translation if their median length exceeds this fraction of the
# offset's. The value was set by inspection.
ABSOLUTE_POSITION_THRESHOLD = 0.5
MOTION_HEADER = re.compile(
    r"MOTION\s+Frames\s*:?\s*(\S+)\s+Frame\s*Time\s*:?\s*(\S+)", re.IGNORECASE
)
CHANNEL_NAME = re.compile(r"[xyz](position|rotation|scale)")


@dataclass
class Node:
    """A joint or an end site. `parent` is an index into the nodes, or -1 for a root."""

    name: str
    parent: int
    offset: np.ndarray = field(default_factory=lambda: np.zeros(3))
    channel_columns: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Capture:
    """Parents precede their children in `nodes`. `values` has the shape (frames, channels)."""

    nodes: list[Node]
    values: np.ndarray
    frame_time: float

    def compute_transforms(self, frame_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return world positions (nodes, frames, 3) and rotations (nodes, frames, 3, 3)."""
        values = self.values[frame_indices]
        # The extra last row is the identity transform, which a root's parent index selects.
        positions = np.zeros((len(self.nodes) + 1, len(values), 3))
        rotations = np.tile(np.eye(3), (*positions.shape[:2], 1, 1))
        for index, node in enumerate(self.nodes):
            translation = np.tile(self._get_base_offset(node), (len(values), 1))
            rotation = rotations[node.parent]
            for channel, column in node.channel_columns.items():
                axis = "xyz".index(channel[0])
                if channel.endswith("position"):
                    translation[:, axis] += values[:, column]
                elif channel.endswith("rotation") and values[:, column].any():
                    vectors = np.outer(np.radians(values[:, column]), np.eye(3)[axis])
                    rotation = rotation @ Rotation.from_rotvec(vectors).as_matrix()
            displacement = np.einsum("fij,fj->fi", rotations[node.parent], translation)
            positions[index] = positions[node.parent] + displacement
            rotations[index] = rotation
        return positions[:-1], rotations[:-1]

    def compute_rest_positions(self) -> np.ndarray:
        """Return world positions (nodes, 3) from the offsets alone."""
        positions = np.zeros((len(self.nodes) + 1, 3))
        for index, node in enumerate(self.nodes):
            positions[index] = positions[node.parent] + node.offset
        return positions[:-1]

    def _get_base_offset(self, node: Node) -> np.ndarray:
        """Return the part of a node's offset to which its position channels are added.

        Exporters write either the whole translation or its difference from the offset. Values
        that are small relative to the offset are the latter.
        """
        axes = [axis for axis in range(3) if f"{'xyz'[axis]}position" in node.channel_columns]
        offset = node.offset.copy()
        if axes:
            columns = [node.channel_columns[f"{'xyz'[axis]}position"] for axis in axes]
            magnitude = np.median(np.linalg.norm(self.values[:, columns], axis=1))
            if magnitude > ABSOLUTE_POSITION_THRESHOLD * np.linalg.norm(offset[axes]):
                offset[axes] = 0
        return offset


def read_capture(path: Path) -> Capture:
    """Parse a BVH file. If it is invalid, raise InputError, without naming the file."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"it is over {MAX_FILE_BYTES // 10**6} MB. Export fewer frames.")
    data = path.read_bytes()
    # Names in a legacy encoding may be garbled, since they are only hints.
    text = data.decode(json.detect_encoding(data), "replace").rstrip("\0\x1a \t\r\n")
    start = re.search(r"\b(HIERARCHY\s+|^\s*)(?=ROOT\b)", text, re.IGNORECASE)
    if not start:
        raise InputError("it is not BVH: it has no HIERARCHY with a ROOT. Export it as BVH.")
    header = MOTION_HEADER.search(text, start.end())
    if not header:
        raise InputError(
            "it is truncated, or has no MOTION section with Frames and Frame Time. Export it again."
        )
    nodes = _parse_hierarchy(text[start.end() : header.start()])
    frame_count = _parse_number(header[1], "Frames")
    frame_time = _parse_number(header[2], "Frame Time")
    if frame_time <= 0:
        raise InputError(f"Frame Time is {frame_time:g}. Set it to the seconds per frame.")
    return Capture(nodes, _parse_frames(text[header.end() :], nodes, frame_count), frame_time)


def _convert_token(token: str) -> float:
    """Return the value of `token`, or NaN if it is not a number. A decimal comma is accepted."""
    try:
        return float(token.replace(",", "."))
    except ValueError:
        return math.nan


def _parse_number(token: str, key: str) -> float:
    value = _convert_token(token)
    if math.isnan(value) or abs(value) >= MAX_MAGNITUDE:
        raise InputError(f"{key} is {token[:20]!r}, not a finite number. Export it again.")
    return value


def _parse_hierarchy(text: str) -> list[Node]:
    """Return the nodes of a HIERARCHY section, with their channels numbered in file order."""
    nodes: list[Node] = []
    open_indices: list[int] = []
    column_count = 0
    tokens = (match[0] for match in re.finditer(r"[{}]|[^\s{}]+", text))
    for token in tokens:
        keyword = token.casefold()
        if keyword in ("root", "joint", "end"):
            if len(nodes) == MAX_NODE_COUNT:
                raise InputError(
                    f"it has over {MAX_NODE_COUNT} joints and end sites. Export one skeleton."
                )
            # A name may hold spaces, so it runs to the opening brace.
            name = " ".join(iter(lambda: next(tokens, "{"), "{"))
            nodes.append(Node(name[-MAX_NAME_LENGTH:], open_indices[-1] if open_indices else -1))
            open_indices.append(len(nodes) - 1)
        elif keyword == "}" and open_indices:
            open_indices.pop()
        elif keyword == "offset" and open_indices:
            node = nodes[open_indices[-1]]
            key = f"OFFSET of {node.name!r}"
            node.offset = np.array([_parse_number(next(tokens, ""), key) for _ in range(3)])
        elif keyword == "channels" and open_indices:
            node = nodes[open_indices[-1]]
            key = f"CHANNELS of {node.name!r}"
            for _ in range(int(_parse_number(next(tokens, ""), key))):
                channel = next(tokens, "").casefold()
                if not CHANNEL_NAME.fullmatch(channel) or channel in node.channel_columns:
                    raise InputError(
                        f"{key} has the unknown or repeated channel {channel[:20]!r}. "
                        "Export it again."
                    )
                node.channel_columns[channel] = column_count
                column_count += 1
        else:
            raise InputError(f"HIERARCHY has the unexpected token {token[:20]!r}. Export it again.")
    if open_indices:
        raise InputError(
            f"the braces of {nodes[open_indices[-1]].name!r} are not closed. Export it again."
        )
    if not column_count:
        raise InputError("HIERARCHY has no CHANNELS. Export it with its animation.")
    return nodes


def _parse_frames(text: str, nodes: list[Node], frame_count: float) -> np.ndarray:
    """Return the values (frames, channels) that follow the MOTION header."""
    channels = [(node.name, channel) for node in nodes for channel in node.channel_columns]
    tokens = text.split()
    if len(tokens) != frame_count * len(channels) or frame_count % 1:
        raise InputError(_describe_count_mismatch(text, frame_count, len(channels)))
    try:
        values = np.array(tokens, float)
    except ValueError:
        values = np.fromiter(map(_convert_token, tokens), float)
    invalid_indices = np.flatnonzero(np.isnan(values) | (np.abs(values) >= MAX_MAGNITUDE))
    if len(invalid_indices):
        frame_index, column = divmod(invalid_indices[0], len(channels))
        name, channel = channels[column]
        raise InputError(
            f"{channel.capitalize()} of {name!r} in frame {frame_index + 1} is "
            f"{tokens[invalid_indices[0]][:20]!r}, not a finite number. Correct that frame."
        )
    return values.reshape(-1, len(channels))


def _describe_count_mismatch(text: str, frame_count: float, channel_count: int) -> str:
    """Return the reason why `text` does not hold `frame_count` rows of `channel_count` values."""
    value_counts = [len(line.split()) for line in text.splitlines() if line.strip()]
    for index, count in enumerate(value_counts, 1):
        if count > channel_count or (count < channel_count and index < len(value_counts)):
            return (
                f"frame {index} has {count} values, but HIERARCHY declares {channel_count} "
                "channels. Export it again."
            )
    complete_count = value_counts.count(channel_count)
    if complete_count < len(value_counts) or not value_counts:
        return (
            f"it is truncated: Frames is {frame_count:.10g}, but the data ends within frame "
            f"{complete_count + 1}. Copy or export it again."
        )
    cause = "it is truncated, or its" if complete_count < frame_count else "its"
    return (
        f"{cause} frame count is wrong: Frames is {frame_count:.10g}, but it has {complete_count} "
        f"frames. Export it again, or set Frames to {complete_count}."
    )
