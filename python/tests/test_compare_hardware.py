"""scripts/compare_hardware.py, with a mock of the HIP runtime that is backed by the emulator."""

import ctypes
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import wavec

pytestmark = pytest.mark.skipif(not Path("/usr/lib/llvm-22/bin/llc").exists(), reason="LLVM 22 is not installed")


class MockHip:
    def __init__(self, runs_kernels):
        self.runs_kernels, self.memory = runs_kernels, {}

    def hipModuleLoadData(self, _module, code_object):
        self.code_object = code_object

    def hipMalloc(self, pointer, size):
        array = np.empty(size.value, np.uint8)
        pointer[0] = array.ctypes.data
        self.memory[array.ctypes.data] = array

    def hipMemcpyHtoD(self, destination, source, size):
        ctypes.memmove(destination, source, size.value)

    hipMemcpyDtoH = hipMemcpyHtoD

    def hipModuleLaunchKernel(self, _function, *rest):
        def argument(parameter, address):
            value = ctypes.string_at(address, parameter.size)
            return self.memory[int.from_bytes(value, "little")] if parameter.kind == "buffer" else value

        if self.runs_kernels:
            arguments = map(argument, wavec.kernels(self.code_object)[0].parameters, rest[8])
            wavec.run(self.code_object, *arguments, grid=rest[:3], block=rest[3:6], lds_bytes=rest[6])

    def __getattr__(self, _name):
        return lambda *_: 0


@pytest.mark.parametrize(("runs_kernels", "status", "summary"), [(True, 0, "3 the same, 0 not"), (False, 1, ", 2 not")])
def test_a_gpu_is_compared_with_the_emulator(runs_kernels, status, summary, root, monkeypatch, capsys):
    monkeypatch.setattr(ctypes, "CDLL", lambda _: MockHip(runs_kernels))
    monkeypatch.setattr(sys, "argv", ["compare_hardware.py", "--cpu=gfx942", str(root / "examples/saxpy.ll")])
    assert runpy.run_path(root / "scripts/compare_hardware.py")["main"]() == status
    assert summary in capsys.readouterr().out
