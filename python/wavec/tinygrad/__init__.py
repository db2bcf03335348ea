"""wavec as tinygrad's compiler for AMD GPUs, and the emulator as a device. Neither needs libLLVM."""

from wavec.tinygrad._compiler import WavecCompiler, WavecRenderer, enable
from wavec.tinygrad._emulator import emulate

__all__ = ["WavecCompiler", "WavecRenderer", "emulate", "enable"]
