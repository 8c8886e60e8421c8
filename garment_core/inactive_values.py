"""Values in a complete `outfit.json` that may be edits by hand, but have no effect.

A complete file lists inactive parameters too, so these cannot be refused.
"""

from garment_core.constructions import STYLE_EDITS, ordinary
from garment_core.edits import explain_inactive, is_satisfied
from garment_core.parameters import PARAMETERS, get_parameter_values
from schemas.design.ask import format_value
from schemas.outfit import Garment, Outfit

MAX_NOTICES_PER_GARMENT = 3


def describe_inactive_values(outfit: Outfit) -> list[str]:
    """Return a notice for each inactive value that is neither a default nor from a style.

    An `outfit` read from a GarmentCode design gets none: its sampler sets every parameter.
    """
    if "format_version" not in outfit.model_fields_set:
        return []
    return [notice for garment in outfit.garments for notice in _describe_garment(garment)]


def _describe_garment(garment: Garment) -> list[str]:
    values = get_parameter_values(garment.design)
    styles = ["", *STYLE_EDITS.get(garment.kind, {})]
    baselines = [get_parameter_values(ordinary(garment.kind, style)) for style in styles]
    names = [
        name
        for name, value in values.items()
        if value != PARAMETERS[name].default
        and all(value != baseline[name] for baseline in baselines)
        and not is_satisfied(name, values)
    ]
    return [
        f"{garment.name}: {name} = {format_value(values[name])} has no effect "
        + explain_inactive(PARAMETERS[name], values)
        for name in names[:MAX_NOTICES_PER_GARMENT]
    ]
