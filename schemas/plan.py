"""The layer plan: the garments of an outfit and their order, without designs."""

from collections.abc import Collection
from typing import Self

from pydantic import Field, model_validator

from schemas.base import Model
from schemas.outfit import MAX_LAYERS, PlannedGarment, Relation, compute_dressing_order


class LayerPlan(Model):
    garments: tuple[PlannedGarment, ...] = Field(min_length=1, max_length=2 * MAX_LAYERS)
    relations: tuple[Relation, ...] = ()

    @model_validator(mode="after")
    def _check_dressing_order(self) -> Self:
        compute_dressing_order(self.garments, self.relations)
        return self

    def list_inner_to_outer(self) -> list[PlannedGarment]:
        order = compute_dressing_order(self.garments, self.relations)
        return sorted(self.garments, key=lambda garment: order.index(garment.name))

    def select_garments(self, names: Collection[str]) -> LayerPlan:
        """Return the plan of the garments in `names`, with the relations between them."""
        return LayerPlan(
            garments=tuple(garment for garment in self.garments if garment.name in names),
            relations=tuple(
                relation
                for relation in self.relations
                if relation.garment in names and relation.other in names
            ),
        )

    @property
    def layers(self) -> list[int]:
        return sorted({garment.layer for garment in self.garments})
