"""The outer front of a wrap skirt, which crosses from the wearer's right."""

import numpy as np

from garment_core.brief import Brief
from garment_core.geometry.edge import Edge
from garment_core.panel import Part, Pen
from garment_core.roles import Face, PanelRole
from schemas.base import Model
from schemas.design import conditions as if_
from schemas.design.ask import choice, number

SUPPORTED_SKIRTS = ("PencilSkirt", "Skirt2")
WRAP_PLY = 2  # outside a pocket on the skirt
WAIST_REACH_FRACTION = 0.9  # of the front's width; set by inspection

_IS_POSSIBLE = if_.bottom(*SUPPORTED_SKIRTS)
_IS_WORN = _IS_POSSIBLE.having("wrap.add", True)


class Options(Model):
    add: bool = choice(False, "Does a second front wrap over the skirt?", _IS_POSSIBLE)
    reach: float = number(
        0.8,
        "How far across does its edge lie at the hem?",
        _IS_WORN,
        "0.2 short of the centre 0.42 at the centre 0.6 past the centre 0.95",
        "+area skirt_wrap",
    )


def add(options: Options, brief: Brief, garment: Part) -> Part:
    """Return a panel that lies on the skirt's front, from its right side seam to a free edge."""
    if not options.add or brief.design.meta.bottom not in SUPPORTED_SKIRTS:
        return Part()
    host = garment["skirt_front"]
    top_edges, hem_edges = host.side("top"), host.side("hem")
    # Both chords run from the wearer's right to the left.
    waist_chord = Edge(top_edges[0].start, top_edges[-1].end)
    hem_chord = Edge(hem_edges[-1].end, hem_edges[0].start)
    waist_corner = complex(waist_chord.sample_points(np.array(WAIST_REACH_FRACTION)))
    hem_corner = complex(hem_chord.sample_points(np.array(options.reach)))
    right_side = [
        edge.replace_name("topstitched") for edge in host.edges if edge.name.startswith("right")
    ]
    pen = Pen(right_side[0].start).append_edges(right_side)
    edges = pen.to(waist_corner, "topstitched").to(hem_corner, "edge").close("hem")
    return Part([host.covered("skirt_wrap", edges, WRAP_PLY, role=PanelRole.WRAP, face=Face.FRONT)])
