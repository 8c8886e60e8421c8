"""An analyzed photo with its fitted body and camera: the input to planning and matching."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from garment_core.decoder.decoding import DecodeFunction, midpoints
from garment_core.drafting import compute_layer_room
from schemas.body import Camera, Figure, Pose
from schemas.design import Design
from schemas.metrics import Sizes
from schemas.outfit import LOWER_KINDS, UPPER_KINDS, Kind, Outfit
from schemas.perception import GARMENT_REGIONS
from schemas.plan import LayerPlan
from sim_core.camera import View
from sim_core.executor import MapFunction
from sim_core.mannequin import Mannequin, mannequin
from sim_core.optimization.candidate_evaluation import TrialSetup
from sim_core.optimization.mask_measurement import MaskMeasurer, TargetMask
from sim_core.optimization.silhouette_matching import MatchResult, match_silhouette
from vision_core.perception.garment_masks import (
    UNDERLAP_PIXELS,
    build_targets,
    compute_visible_masks,
    find_occlusions,
)
from vision_core.perception.result import PerceptionResult, compute_masked_mean
from vision_core.proposal.attribute_mapping import (
    GarmentAttributes,
    correct_style,
    predict_garment_attributes,
)
from vision_core.proposal.belt_detection import detect_belt
from vision_core.proposal.initial_design import (
    GarmentEvidence,
    filter_unreliable_sizes,
    propose_designs,
    select_likely_style,
)
from vision_core.proposal.layer_plan import propose_plan


@dataclass(frozen=True)
class Scene:
    """A perception result, with the figure, pose and camera that `fit_body` returns for it."""

    perception: PerceptionResult
    figure: Figure
    pose: Pose
    camera: Camera

    @property
    def mannequin(self) -> Mannequin:
        return mannequin(self.figure, self.pose)

    @cached_property
    def measurer(self) -> MaskMeasurer:
        """The map from the pixels of the perception window to positions on the body."""
        view = View(self.camera, self.perception.shape, tuple(self.perception.window))
        return MaskMeasurer(self.mannequin, view)

    def propose_plan(self) -> tuple[LayerPlan, dict[str, float]]:
        """Return the plan, and each garment's confidence, which is 0 if it is only assumed."""
        return propose_plan(self.perception, self.measurer, self.mannequin.measurements)

    def build_targets(self, plan: LayerPlan) -> dict[str, TargetMask]:
        """Return the targets for a drape of `plan`, in which omitted garments hide nothing."""
        occlusions = find_occlusions(self.perception, plan, self.measurer)
        targets = build_targets(self.perception, plan, self.measurer)
        return {
            name: replace(target, known_mask=target.known_mask & ~occlusions[name])
            for name, target in targets.items()
        }

    def propose_designs(
        self,
        plan: LayerPlan,
        known_styles: dict[str, str] | None = None,
        decode: DecodeFunction = midpoints,
    ) -> dict[str, Design]:
        """Return an initial design for each garment of `plan`, by name.

        `known_styles` has a caller's styles by garment name. They override the predicted styles,
        and on upper garments the predicted attributes too.
        """
        known_styles = known_styles or {}
        # Attributes and tucking depend on the omitted garments too.
        full_plan = self.perception.expand_plan(plan)
        targets = self.build_targets(full_plan)
        attributes = predict_garment_attributes(self.perception, full_plan)
        evidence = {
            garment.name: self._collect_evidence(
                garment.kind,
                targets[garment.name],
                attributes[garment.name],
                known_styles.get(garment.name),
            )
            for garment in full_plan.garments
        }
        designs = propose_designs(full_plan, evidence, self.mannequin.measurements, decode)
        planned_names = {garment.name for garment in plan.garments}
        return {name: design for name, design in designs.items() if name in planned_names}

    def match_garment(
        self,
        plan: LayerPlan,
        outfit: Outfit,
        name: str,
        evaluations: int,
        map_function: MapFunction = map,
        fixed_parameters: Collection[str] = (),
        auxiliary_views: Iterable[tuple[Scene, LayerPlan, float]] = (),
    ) -> MatchResult:
        """Search, in `evaluations` drapes, for the design of garment `name` that fits its mask.

        Each of `auxiliary_views` is a scene, the plan that it shows, and its weight in the loss.
        """
        auxiliary_trials = [
            (*scene._prepare_trial(view_plan, outfit, name), weight)
            for scene, view_plan, weight in auxiliary_views
        ]
        setup, target = self._prepare_trial(plan, outfit, name)
        return match_silhouette(
            outfit[name].design,
            setup,
            target,
            evaluations,
            map_function,
            fixed_parameters,
            auxiliary_trials,
            self._measure_reliable_sizes(target, setup.kind),
        )

    def _collect_evidence(
        self, kind: Kind, target: TargetMask, attributes: GarmentAttributes, known_style: str | None
    ) -> GarmentEvidence:
        perception = self.perception
        if known_style is None:
            probabilities = softmax(compute_masked_mean(perception.style_logits, target.mask))
            style = correct_style(kind, select_likely_style(kind, probabilities), attributes)
        else:
            style = known_style
            if kind in UPPER_KINDS:
                attributes = {}
        # A lower garment's belt lies at its top edge, under any other cloth.
        cloth_mask = np.isin(perception.regions, GARMENT_REGIONS)
        mask_above_belt = cloth_mask if kind in LOWER_KINDS else target.mask
        body = self.mannequin.measurements
        return GarmentEvidence(
            sizes=self._measure_reliable_sizes(target, kind),
            style=style,
            belt=detect_belt(mask_above_belt, target.mask, perception.regions, self.measurer, body),
            attributes=attributes,
            bare_shoulder_neckline=max(
                ("strapless", "straps"), key=partial(perception.get_attribute_probability, "neck")
            ),
        )

    def _measure_reliable_sizes(self, target: TargetMask, kind: Kind) -> Sizes:
        sizes = self.measurer.measure_sizes(target, kind)
        return filter_unreliable_sizes(sizes, kind, self.mannequin.measurements)

    def _prepare_trial(
        self, plan: LayerPlan, outfit: Outfit, name: str
    ) -> tuple[TrialSetup, TargetMask]:
        """Return how to drape and render garment `name` alone in this view, and its target."""
        masks = compute_visible_masks(self.perception, self.perception.expand_plan(plan))
        order = list(masks)
        inner_mask = np.zeros(self.perception.shape, bool)
        for inner_name in order[: order.index(name)]:
            inner_mask |= masks[inner_name]
        setup = TrialSetup(
            self.figure,
            self.pose,
            self.measurer.view,
            self.measurer.compute_occluder_depth(inner_mask),
            outfit[name].kind,
            compute_layer_room(outfit, name),
            outfit.seed,
        )
        return setup, build_targets(self.perception, plan, self.measurer, UNDERLAP_PIXELS)[name]
