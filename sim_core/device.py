"""Selection of the device on which this process runs Warp kernels.

Code that creates Warp arrays from NumPy data calls `activate_device` first. Doing that at import
time would initialise CUDA in processes that never simulate, and would turn an invalid setting into
a crash of each worker's initializer.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import warp as wp

from schemas.base import InputError

DEVICE_VARIABLE = "DRESSAGENT_DEVICE"


@dataclass(frozen=True)
class DeviceSelection:
    alias: str  # Warp's identifier: "cpu" or "cuda:N"
    name: str
    reason: str

    @property
    def is_cuda(self) -> bool:
        return self.alias != "cpu"


@cache
def activate_device() -> DeviceSelection:
    """Make the device that DRESSAGENT_DEVICE selects Warp's default, once per process."""
    selection = select_device(
        os.environ.get(DEVICE_VARIABLE, ""), wp.get_cuda_devices(), wp.get_cuda_supported_archs()
    )
    wp.set_device(selection.alias)
    return selection


def select_device(
    setting: str, cuda_devices: Sequence[wp.Device], supported_architectures: Sequence[int]
) -> DeviceSelection:
    """Resolve a value of DRESSAGENT_DEVICE. Architectures are compute capabilities: 75 is sm_75."""
    value = setting.strip().strip("\"'").casefold() or "auto"
    if not re.fullmatch(r"auto|cpu|cuda(:[0-9]+)?", value):
        raise InputError(
            f"{DEVICE_VARIABLE}={setting[:40]!r} is not a device. "
            "Set it to auto, cpu, cuda or cuda:N, or unset it."
        )
    explicit_reason = f"{DEVICE_VARIABLE} is {value}"
    if value == "cpu":
        return DeviceSelection("cpu", "CPU", explicit_reason)

    # A device newer than every supported architecture runs PTX, so only the minimum matters.
    minimum_architecture = min(supported_architectures, default=0)
    usable_devices = [device for device in cuda_devices if device.arch >= minimum_architecture]
    for device in usable_devices:
        if value in ("auto", "cuda", device.alias):
            reason = "the first usable CUDA device" if value == "auto" else explicit_reason
            return DeviceSelection(device.alias, device.name, f"{device.alias}, {reason}")

    requested_devices = [
        device for device in cuda_devices if value in ("auto", "cuda", device.alias)
    ]
    if requested_devices:
        device = requested_devices[0]
        cause = (
            f"{device.name} is sm_{device.arch}, "
            f"and this Warp build requires sm_{minimum_architecture} or newer"
        )
    elif cuda_devices:
        cause = f"there is no device {value[:40]}"
    else:
        cause = "Warp finds no CUDA device with a compatible driver"
    if value == "auto":
        return DeviceSelection("cpu", "CPU", cause)
    alternatives = ", ".join([*(device.alias for device in usable_devices), "cpu"])
    raise InputError(
        f"{DEVICE_VARIABLE}={setting[:40]!r} cannot be used: {cause}. "
        f"Set it to {alternatives} or auto."
    )
