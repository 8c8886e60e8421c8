"""Check: the capabilities of the server's machine."""

from importlib.metadata import version

from mcp_server.tools.context import ToolContext
from schemas.results.lifecycle import CheckResult, VisionModelStatus
from sim_core.device import activate_device
from vision_core.perception.result import BACKBONE_REPOSITORY, BACKBONE_REVISION

VERSIONED_PACKAGES = ("dressagent", "warp-lang", "torch")


def check_server(context: ToolContext) -> CheckResult:
    """The server's device, cores and versions, and whether it has its vision model and a store."""
    from huggingface_hub import try_to_load_from_cache  # No other tool needs it in this process.

    device = activate_device()
    weights_path = try_to_load_from_cache(
        BACKBONE_REPOSITORY, "model.safetensors", revision=BACKBONE_REVISION
    )
    with context.store.create_fitting_directory() as directory:  # It raises if that is denied.
        directory.rmdir()
    return CheckResult(
        versions={package: version(package) for package in VERSIONED_PACKAGES},
        device=device.name,
        device_reason=device.reason,
        workers=context.workers.worker_count,
        vision_model=VisionModelStatus(
            name=BACKBONE_REPOSITORY, downloaded=isinstance(weights_path, str)
        ),
        image_model=context.image_model.name if context.image_model else None,
        store=str(directory.parent),
        fittings=len(context.store.list_fitting_ids()),
    )
