"""wavec as Triton's back end for AMD GPUs, and the emulator as a device to test kernels on."""

from wavec.triton._emulator import HazardWarning, emulate
from wavec.triton._stages import FallbackWarning, disable, enable

__all__ = ["FallbackWarning", "HazardWarning", "disable", "emulate", "enable"]
