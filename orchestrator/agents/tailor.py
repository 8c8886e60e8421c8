"""The rule-based Tailor: it runs Match once for a layer, and then Fit for each discrepancy."""

from collections import defaultdict
from collections.abc import Sequence

from orchestrator.connection.typed_client import FittingClient
from schemas.base import InputError
from schemas.history import Edit, OriginKind, StepOrigin
from schemas.metrics import Channel

# A fit that moves its parameter by no more than this, in the parameter's own unit, is not worth a
# simulation. Set by inspection.
MIN_PARAMETER_CHANGE = 0.01


class Tailor:
    """Tries each correction at most once for a layer, even after a rollback.

    Without `fits_sizes`, it only runs Match.
    """

    def __init__(self, fits_sizes: bool = True) -> None:
        self._fits_sizes = fits_sizes
        # Keyed by fitting id and layer. It includes attempts that led to no step.
        self._attempts: defaultdict[tuple[str, int | None], set[StepOrigin]] = defaultdict(set)

    async def make_step(self, fitting: FittingClient) -> int | None:
        """Add a step to the open layer and return its number, or return None if nothing is left."""
        status = await fitting.get_status()
        attempts = self._attempts[fitting.id, status.layer]
        attempts.update(step.origin for step in status.steps)  # An interrupted run may be resumed.

        origin = StepOrigin(kind=OriginKind.MATCH)
        if origin not in attempts:
            attempts.add(origin)
            if edits := (await fitting.match_masks()).edits:
                return (await fitting.simulate_edits(edits, "matched to the masks", origin)).step

        critique = (await fitting.measure_step()).critique
        discrepancies = critique.discrepancies if critique and self._fits_sizes else ()
        for discrepancy in discrepancies:
            garment, channel = discrepancy.garment, discrepancy.channel
            if channel is None:
                continue
            origin = StepOrigin(kind=OriginKind.FIT, garment=garment, channel=channel)
            if origin in attempts:
                continue
            attempts.add(origin)
            if edits := await _propose_fit_edits(fitting, garment, channel):
                note = f"fitted {channel} of {garment}"
                return (await fitting.simulate_edits(edits, note, origin)).step

        await fitting.stop_editing("no measured gap is left to try")
        return None


async def _propose_fit_edits(
    fitting: FittingClient, garment: str, channel: Channel
) -> Sequence[Edit]:
    """Return the edits that bring `channel` of `garment` to the photo's size, if any would help."""
    try:
        result = await fitting.fit_parameter(garment, channel)
    except InputError:  # The garment's construction has no parameter for this size.
        return ()
    new_value = result.edits[0].value
    assert isinstance(new_value, float) and isinstance(result.was, int | float)  # never a choice
    return result.edits if abs(new_value - result.was) > MIN_PARAMETER_CHANGE else ()
