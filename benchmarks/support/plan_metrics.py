"""Comparison of layer plans with model-labelled ones."""

import csv
from pathlib import Path

from schemas.outfit import LOWER_KINDS
from schemas.plan import LayerPlan

HELD_OUT_LABELS_PATH = Path(__file__).parents[1] / "held_out.csv"
# Any other label is itself a kind of garment.
GARMENT_KIND_BY_LABEL = {
    "tee": "top",
    "shirt": "top",
    "sweater": "top",
    "coat": "jacket",
    "cardigan": "jacket",
    "cape": "jacket",
    "waistcoat": "jacket",
    "shorts": "trousers",
}
PlanLabel = dict[str, str]  # one row, by column name without its "model_labelled_" prefix


def read_plan_labels(path: Path) -> dict[str, PlanLabel]:
    """Return the labels by photo id, from a CSV file with the columns of held_out.csv."""
    return {
        row["id"]: {column.removeprefix("model_labelled_"): value for column, value in row.items()}
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    }


def compare_plan_with_label(plan: LayerPlan, label: PlanLabel) -> dict[str, bool]:
    """Return whether `plan` agrees with `label`, by metric.

    Tucking is scored only if the label decides it, and the whole plan only if its count is right.
    """
    kinds = [garment.kind for garment in plan.list_inner_to_outer()]
    lower_kinds = [kind for kind in kinds if kind in LOWER_KINDS]
    upper_kinds = [kind for kind in kinds if kind not in LOWER_KINDS]
    outermost_lower_kind = lower_kinds[-1] if lower_kinds else "none"
    agreement = {"lower garment": outermost_lower_kind == _to_garment_kind(label["lower"])}
    if label["tucked"] in ("yes", "no"):
        is_tucked = any(relation.how == "tucked_into" for relation in plan.relations)
        agreement["tucking"] = is_tucked == (label["tucked"] == "yes")
    is_count_correct = len(upper_kinds) == int(label["layer_count"])
    if is_count_correct:
        expected_kinds = [_to_garment_kind(name) for name in label["layer_order"].split(">")]
        is_correct = upper_kinds == expected_kinds and all(agreement.values())
        agreement["types, order and tucking"] = is_correct
    return agreement | {"layer count": is_count_correct}


def _to_garment_kind(label: str) -> str:
    return GARMENT_KIND_BY_LABEL.get(label, label)
