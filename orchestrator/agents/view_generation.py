"""The auxiliary views that the Planner requests from the server's image model."""

from contextlib import suppress

from orchestrator.connection.client import ToolClient
from orchestrator.connection.typed_client import FittingClient
from schemas.base import InputError


async def generate_auxiliary_views(tools: ToolClient, fitting_id: str) -> list[str]:
    """Request a front view, a back view and peeled views. Return the names of the accepted ones."""
    fitting = FittingClient(tools, fitting_id)
    results = [await fitting.generate_canonical_view(), await fitting.generate_back_view()]
    with suppress(InputError):  # The server refuses when no further garment may be removed.
        while True:
            results.append(await fitting.generate_peeled_view())
            if not results[-1].kept:
                break
    return [result.view for result in results if result.kept]
