"""Plans that hold only some of the garments in a photo."""

import re
from collections.abc import Sequence

from schemas.base import InputError
from schemas.outfit import LOWER_KINDS, UPPER_KINDS, Kind, PlannedGarment, Relation, to_file_name
from schemas.plan import LayerPlan

# Groups of synonyms, without plural s or punctuation, and the kinds that each group can mean.
SYNONYMS: dict[str, tuple[Kind, ...]] = {
    "top overtop shirt tshirt tee blouse polo tank tanktop camisole tunic": ("top",),
    "pullover sweater jumper sweatshirt turtleneck": ("top",),
    "hoodie hoody": ("top", "jacket"),
    "vest waistcoat gilet": ("top", "jacket"),
    "jacket blazer bomber anorak windbreaker": ("jacket",),
    "coat overcoat raincoat trenchcoat parka cape": ("jacket",),
    "cardigan": ("jacket",),
    "trouser pant jean chino slack jogger sweatpant legging short": ("trousers",),
    "skirt miniskirt": ("skirt",),
    "bottom": ("skirt", "trousers"),
    "dress gown frock sundress shirtdress": ("dress",),
    "jumpsuit romper playsuit overall dungaree": ("jumpsuit",),
}


def select_garments(plan: LayerPlan, only: Sequence[str]) -> LayerPlan:
    """Return the garments of `plan` that `only` names, with their layers renumbered from 0."""
    selected = plan.select_garments(
        {garment.name for query in only for garment in _find_garments(plan, query)}
    )
    garments = tuple(
        garment.model_copy(update={"layer": selected.layers.index(garment.layer)})
        for garment in selected.garments
    )
    return LayerPlan(garments=garments, relations=selected.relations)


def _find_garments(plan: LayerPlan, query: str) -> list[PlannedGarment]:
    """Match `query` to a name, else to a kind, else to the one garment that it can mean."""
    text = query.strip().casefold()
    garments = plan.list_inner_to_outer()
    if by_name := [garment for garment in garments if garment.name.casefold() == text]:
        return by_name
    if by_kind := [garment for garment in garments if garment.kind == text]:
        return by_kind
    if parts := [part for part in text.split(",") if part.strip() and part != text]:
        return [garment for part in parts for garment in _find_garments(plan, part)]
    noun = _extract_noun(text)
    group = next((group for group in SYNONYMS if noun in group.split()), "")
    candidates = (
        [garment for garment in garments if noun and _extract_noun(garment.name) == noun]
        or [garment for garment in garments if _extract_noun(garment.name) in group.split()]
        or [garment for garment in garments if garment.kind in SYNONYMS.get(group, ())]
    )
    if len(candidates) == 1:
        return candidates
    problem = "several garments" if candidates else "no garment"
    choices = [
        garment.name if garment.name == garment.kind else f"{garment.name} ({garment.kind})"
        for garment in garments
    ]
    raise InputError(
        f"only is {query[:80]!r}, which matches {problem} of this outfit. "
        f"Choose from {', '.join(choices)}."
    )


def _extract_noun(text: str) -> str:
    """Return the last word of `text` as `SYNONYMS` spells it: "Blue T-shirts" gives "shirt"."""
    words = re.findall(r"[^\W_]+", text.casefold())
    return re.sub(r"(?<=ss)es$|(?<!s)s$", "", words[-1]) if words else ""


def complete_plan(plan: LayerPlan, proposed: LayerPlan) -> LayerPlan:
    """Return `plan` together with the garments of `proposed` that it omits.

    A plan that dresses each half of the body that `proposed` dresses is a correction. It omits
    nothing, and its garments share all the cloth.
    """
    if _get_halves(plan.garments) >= _get_halves(proposed.garments):
        return plan
    proposed_order = proposed.list_inner_to_outer()
    omitted = dict(enumerate(proposed_order))
    counterparts = _match_counterparts(plan, omitted)
    kinds = {garment.name: garment.kind for garment in plan.garments}
    for name, index in counterparts.items():
        remainder = _get_remainder(omitted.pop(index), kinds[name])
        if remainder:
            omitted[index] = remainder

    # Sort keys are indices in the proposed dressing order. `plan` keeps its own order.
    taken_names = {to_file_name(garment.name).casefold() for garment in plan.garments}
    new_names = {proposed_order[index].name: name for name, index in counterparts.items()}
    ranked: list[tuple[float, PlannedGarment]] = []
    for index, garment in omitted.items():
        name = f"omitted {garment.name}" if garment.name in taken_names else garment.name
        new_names.setdefault(garment.name, name)
        is_upper_remainder = index in counterparts.values() and garment.kind in UPPER_KINDS
        omitted_rank = index + 0.5 if is_upper_remainder else index
        ranked.append((omitted_rank, garment.model_copy(update={"name": name})))
    rank = -1
    for garment in plan.list_inner_to_outer():
        default_rank = len(proposed_order) if garment.kind == "jacket" else rank
        rank = max(rank, counterparts.get(garment.name, default_rank))
        ranked.append((rank, garment))
    ranked.sort(key=lambda pair: pair[0])
    garments = tuple(
        PlannedGarment(name=garment.name, kind=garment.kind, layer=layer)
        for layer, (_, garment) in enumerate(ranked)
    )
    return LayerPlan(garments=garments, relations=_transfer_tucks(proposed, garments, new_names))


def _transfer_tucks(
    proposed: LayerPlan, garments: Sequence[PlannedGarment], new_names: dict[str, str]
) -> tuple[Relation, ...]:
    """Return the tucks of `proposed` that agree with the layers of `garments`, in `new_names`."""
    layers = {garment.name: garment.layer for garment in garments}
    tucks = []
    for relation in proposed.relations:
        if relation.how != "tucked_into":
            continue
        inner_name = new_names[relation.garment]
        outer_name = new_names[relation.other]
        if layers[inner_name] < layers[outer_name]:
            tucks.append(Relation(garment=inner_name, how="tucked_into", other=outer_name))
    return tuple(tucks)


def _get_halves(garments: Sequence[PlannedGarment]) -> set[str]:
    """Return the halves of the body that `garments` dress."""
    upper = {"upper" for garment in garments if garment.kind not in LOWER_KINDS}
    return upper | {"lower" for garment in garments if garment.kind not in UPPER_KINDS}


def _match_counterparts(plan: LayerPlan, proposed: dict[int, PlannedGarment]) -> dict[str, int]:
    """Return the key in `proposed` of the garment that each of `plan` replaces, where one does."""
    pairs = sorted(
        (
            garment.kind != other.kind,
            _get_halves([garment]) != _get_halves([other]),
            _extract_noun(garment.name) != _extract_noun(other.name),
            abs(garment.layer - other.layer),
            index,
            garment.name,
        )
        for garment in plan.garments
        for index, other in proposed.items()
        if _get_halves([garment]) <= _get_halves([other])
    )
    counterparts: dict[str, int] = {}
    for *_, index, name in pairs:
        if name not in counterparts and index not in counterparts.values():
            counterparts[name] = index
    return counterparts


def _get_remainder(replaced: PlannedGarment, kind: Kind) -> PlannedGarment | None:
    """Return the other half of a dress or jumpsuit, if a garment of `kind` replaces one half."""
    if (
        replaced.kind in (*UPPER_KINDS, *LOWER_KINDS) or kind == "jacket"
    ):  # A coat can be the whole dress.
        return None
    lower_kind: Kind = "skirt" if replaced.kind == "dress" else "trousers"
    return PlannedGarment(name=replaced.name, kind="top" if kind in LOWER_KINDS else lower_kind)
