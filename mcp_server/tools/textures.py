"""Swatch, and the five tools that texture a garment."""

from typing import Annotated

import numpy as np
from pydantic import Field

from mcp_server.protocol.results import ImageResult
from mcp_server.services.textures import (
    apply_texture_route,
    recolor_garments,
    render_texture_preview,
    require_texturer,
)
from mcp_server.tools.arguments import FittingId, GarmentName
from mcp_server.tools.context import ToolContext
from schemas.base import InputError
from schemas.outfit import Color, Garment
from schemas.perception import Box
from schemas.results.textures import PickColorResult, SwatchResult, TextureResult, TileSummary
from schemas.texture import BaseTool, Texture, TextureRoute
from sim_core.export.contact_sheets import MODEL_IMAGE_HEIGHT, compose_captioned_row

PlannedGarmentName = Annotated[str, Field(description="A planned garment's name.")]
Generate = Annotated[bool, Field(description="Have the server's image model draw what is unseen.")]


def inspect_swatch(
    context: ToolContext, fitting: FittingId, garment: PlannedGarmentName
) -> ImageResult[SwatchResult]:
    """See a garment's own pixels, in the photo and on its flat panels, and the tool that suits it.

    The spread is in CIELAB: under 5 is plain. Angles are those of the lines, from level.
    """
    record = context.store.load_fitting(fitting)
    texturer = require_texturer(context, record, record.resolve_garment_name(garment))
    result = SwatchResult.model_validate(texturer.measure_swatch())
    return ImageResult(
        result, compose_captioned_row(texturer.draw_swatch_images(), MODEL_IMAGE_HEIGHT)
    )


def pick_color(
    context: ToolContext,
    fitting: FittingId,
    garment: GarmentName = None,
    color: Annotated[Color | None, Field(description="#rrggbb, to overrule the photo.")] = None,
) -> PickColorResult:
    """Give garments one flat colour each: the one nearest to all their pixels, or your own."""
    with context.store.edit_fitting(fitting, "texture") as record:
        names = record.select_garment_names(garment)
        recolor_garments(context, record, names, color)
    return PickColorResult(colors={name: record.current_outfit[name].color for name in names})


def weave_tile(
    context: ToolContext,
    fitting: FittingId,
    garment: PlannedGarmentName,
    generate: Generate = False,
) -> ImageResult[TextureResult]:
    """Texture denim, knit or melange with a seamless tile, grown from its best swatch."""
    route = TextureRoute(tool="WeaveTile", settled=generate)
    return _texture_garment(context, fitting, garment, route)


def repeat_pattern(
    context: ToolContext, fitting: FittingId, garment: PlannedGarmentName
) -> ImageResult[TextureResult]:
    """Texture stripes, plaid or dots at their measured period and angle, matched across seams."""
    return _texture_garment(context, fitting, garment, TextureRoute(tool="RepeatPattern"))


def paste_logo(
    context: ToolContext,
    fitting: FittingId,
    garment: PlannedGarmentName,
    boxes: Annotated[
        tuple[Box, ...],
        Field(max_length=10, description="Round each piece, as for Segment. Else it is found."),
    ] = (),
    base: Annotated[BaseTool | None, Field(description="The tool for the cloth round it.")] = None,
) -> ImageResult[TextureResult]:
    """Keep artwork or lettering at its own place, and only there. A printed base needs boxes."""
    if base in ("RepeatPattern", "ContinuePrint") and not boxes:
        raise InputError("Artwork cannot be told from a printed base. Give boxes round it.")
    route = TextureRoute(tool="PasteLogo", base=base, boxes=boxes)
    return _texture_garment(context, fitting, garment, route)


def continue_print(
    context: ToolContext,
    fitting: FittingId,
    garment: PlannedGarmentName,
    generate: Generate = False,
) -> ImageResult[TextureResult]:
    """Keep what was seen of any other print, and continue it over the rest, in its own colours."""
    route = TextureRoute(tool="ContinuePrint", settled=generate)
    return _texture_garment(context, fitting, garment, route)


def _texture_garment(
    context: ToolContext, fitting_id: str, garment_name: str, route: TextureRoute
) -> ImageResult[TextureResult]:
    """Texture the garment by `route`, and return a summary with a preview.

    A route that uses the image model is settled, so that Export does not pay for it again.
    """
    if route.settled and context.image_model is None:
        raise InputError("generate needs a server started with --image-model. Leave it out.")
    with context.store.edit_fitting(fitting_id, "texture") as fitting:
        fitting.require_photo()
        name = fitting.resolve_garment_name(garment_name)
        drapes = apply_texture_route(context, fitting, name, route)
    result = _summarize_texture(fitting.current_outfit[name])
    return ImageResult(result, render_texture_preview(context, fitting, drapes))


def _summarize_texture(garment: Garment) -> TextureResult:
    texture = garment.texture or Texture()
    tiles = []
    for tile in texture.tiles:
        side_lengths_cm = np.array([np.hypot(*tile.across), np.hypot(*tile.down)])
        tiles.append(TileSummary(zones=list(tile.zones), cm=side_lengths_cm.round(2).tolist()))
    patch_panels = [patch.panels[0] for patch in texture.patches]
    return TextureResult(color=garment.color, tiles=tiles, patches_on=patch_panels)
