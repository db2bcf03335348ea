"""The emulator as tinygrad's device `WAVEC`."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from tinygrad.device import Allocator, Compiled, Device, Program
from tinygrad.helpers import Context

import wavec
from wavec.tinygrad._compiler import WavecRenderer

# tinygrad's search wants seconds. Only their ratios mean anything.
SECONDS_PER_CYCLE = 1e-9


class EmulatorAllocator(Allocator):
    def _alloc(self, size: int, _options: Any) -> memoryview:
        return memoryview(bytearray(size))

    def _as_buffer(self, buffer: memoryview) -> memoryview:
        return buffer

    def _copyin(self, destination: memoryview, source: memoryview) -> None:
        destination[:] = source

    _copyout = _copyin

    def _offset(self, buffer: memoryview, size: int, offset: int) -> memoryview:
        return buffer[offset:][:size]


class EmulatorProgram(Program):
    def __init__(self, _device: Any, elf: Any) -> None:
        self.elf = elf

    def __call__(
        self,
        *buffers: memoryview,
        global_size: tuple[int, ...] = (1,),
        local_size: tuple[int, ...] = (1,),
        vals: tuple[int, ...] = (),
        **_: Any,
    ) -> float:
        types = [dtype for _, _, dtype, _ in self.elf.signature[len(buffers) :]]
        values = [np.dtype(dtype.fmt).type(value) for dtype, value in zip(types, vals, strict=True)]
        arrays = [np.asarray(buffer) for buffer in buffers]
        report = wavec.run(self.elf.lib, *arrays, *values, grid=global_size, block=local_size)
        return report.cycles * SECONDS_PER_CYCLE


class WavecDevice(Compiled):
    def __init__(self, device: str) -> None:
        super().__init__(device, EmulatorAllocator(self), [WavecRenderer], EmulatorProgram, arch="gfx1100")


# tinygrad finds a device's class in the module of this name.
sys.modules["tinygrad.runtime.ops_wavec"] = sys.modules[__name__]


@contextlib.contextmanager
def emulate(cpu: str) -> Iterator[None]:
    """Inside this, new tensors are on the emulator, and what is realised there is compiled by wavec for `cpu`.

    Every check is on, and a kernel's mistake raises `wavec.FaultError`.
    """
    with Context(DEV=f"WAVEC::{cpu}"):
        # An unknown processor is refused now.
        Device["WAVEC"].renderer  # noqa: B018
        yield
