"""The emulator as a Triton driver. Kernels take Triton's own way to a launch, so they are specialised as for a GPU."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import numpy as np
from triton.backends.amd.compiler import HIPBackend
from triton.backends.compiler import GPUTarget
from triton.runtime import Autotuner, driver
from triton.runtime.jit import JITFunction

import wavec
from wavec._memory import Array, bounds

SCALAR_TYPES = {"i1": "?", "u1": "?", "fp16": "f2", "fp32": "f4", "fp64": "f8"} | {
    f"{sign}{8 * size}": f"{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)
}


class HazardWarning(UserWarning):
    """LLVM's code for a kernel breaks a rule of the hardware that LLVM 22 is known to miss."""


def escapes_llvm(fault: wavec.FaultError) -> bool:
    return fault.kind == "hazard" and "LLVM 22" in str(fault).partition("\n")[0]


class Tensor(Array):
    """An array with the methods that Triton asks of a tensor."""

    def data_ptr(self) -> int:
        return self.ctypes.data

    def zero_(self) -> None:
        self.fill(0)

    def clone(self) -> "Tensor":
        return self.copy()

    def copy_(self, other: Array) -> None:
        np.copyto(self, other)


def is_within_2gb(tensor: object) -> bool:
    """Whether Triton may reach all of it by buffer instructions."""
    if not isinstance(tensor, np.ndarray):
        return False
    start, end = bounds(tensor)
    return end - start < 2**31


def as_tensors(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(Tensor)
    if isinstance(value, tuple):
        items = [as_tensors(item) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    return value


def flatten(kind: Any, value: Any) -> Iterator[Array | np.generic | None]:
    """What the code object takes for a parameter of this type in Triton's signature."""
    if isinstance(kind, tuple):
        for inner_kind, item in zip(kind, value, strict=True):
            yield from flatten(inner_kind, item)
    elif kind in SCALAR_TYPES:
        yield np.dtype(SCALAR_TYPES[kind]).type(value)
    elif kind == "bf16":
        yield np.uint16(np.float32(value).view(np.uint32) >> 16)
    elif kind.startswith("*") and (value is None or isinstance(value, np.ndarray)):
        yield value
    elif kind != "constexpr":
        raise TypeError(f"the emulator takes NumPy arrays and numbers, not {type(value).__name__} for {kind}")


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self.signature = tuple(source.signature.values())
        self.metadata = metadata

    def __call__(self, x: int, y: int, z: int, _stream: None, code_object: bytes, *rest: Any) -> None:
        _, details, enter_hook, exit_hook, *values = rest
        metadata, programs = self.metadata, x * y * z
        # Two pointers follow the user's parameters.
        sizes = (getattr(metadata, name, 0) for name in ("global_scratch_size", "profile_scratch_size"))
        scratch = [np.zeros(programs * size, np.uint8) if size else None for size in sizes]
        if enter_hook is not None:
            enter_hook(details)
        if programs:
            arguments = [*flatten(self.signature, values), *scratch]
            driver.active.launch(code_object, arguments, (x, y, z), metadata)
        if exit_hook is not None:
            exit_hook(details)


class Driver:
    launcher_cls = Launcher

    def __init__(self, cpu: str, allow: Sequence[str], seed: int, jobs: int) -> None:
        [probe] = wavec.kernels(wavec.compile("define amdgpu_kernel void @probe() { ret void }", cpu))
        self.target = GPUTarget("hip", probe.cpu, probe.wave_size)
        self.settings: dict[str, Any] = {"allow": allow, "seed": seed, "jobs": jobs}
        self.excused: set[bytes] = set()
        self.reports: list[wavec.Report] = []
        self.utils = self

    def launch(self, code_object: bytes, arguments: list[Any], grid: tuple[int, ...], metadata: Any) -> None:
        block = metadata.num_warps * metadata.warp_size
        run = functools.partial(
            wavec.run, code_object, *arguments, grid=grid, block=block, lds_bytes=metadata.shared, **self.settings
        )
        if code_object not in self.excused:
            try:
                self.reports.append(run())
                return
            except wavec.FaultError as fault:
                if getattr(metadata, "wavec", None) or not escapes_llvm(fault):
                    raise
                # The kernel's author can do nothing about it. A failed run has changed no array.
                warnings.warn(f"in LLVM's code for `{metadata.name}`: {fault}", HazardWarning, stacklevel=1)
                self.excused.add(code_object)
        self.reports.append(run(allow=[*self.settings["allow"], "hazard"]))

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> str:
        """Triton keeps kernels by device, so each processor is a device of its own."""
        return f"wavec:{self.target.arch}"

    def get_current_stream(self, _device: str) -> None:
        return None

    def get_device_properties(self, _device: str) -> dict[str, Any]:
        lds_kib = 160 if self.target.arch == "gfx950" else 64
        return {"arch": self.target.arch, "warpSize": self.target.warp_size, "max_shared_mem": lds_kib << 10}

    def load_binary(self, _name: str, code_object: bytes, _shared: int, _device: str) -> tuple[Any, ...]:
        """There is no module, so Triton will not ask some later driver to unload one."""
        [kernel] = wavec.kernels(code_object)
        return None, code_object, kernel.vgprs, kernel.scratch_bytes // 4, kernel.max_block_size

    def get_benchmarker(self) -> Callable[..., list[int]]:
        """The autotuner chooses by modelled cycles."""

        def cycles(launch: Callable[[], None], quantiles: Sequence[float], **_: Any) -> list[int]:
            # An autotuner keeps this function longer than `emulate` keeps this driver.
            reports = driver.active.reports
            first = len(reports)
            launch()
            return [sum(report.cycles for report in reports[first:])] * len(quantiles)

        return cycles


def taking_arrays(kernel_class: Any) -> contextlib.AbstractContextManager[object]:
    run = kernel_class.run

    def run_on_arrays(kernel: Any, /, *arguments: Any, **named: Any) -> Any:
        return run(kernel, *as_tensors(arguments), **{name: as_tensors(value) for name, value in named.items()})

    return mock.patch.object(kernel_class, "run", run_on_arrays)


@contextlib.contextmanager
def emulate(cpu: str, *, allow: Sequence[str] = (), seed: int = 0, jobs: int = 1) -> Iterator[list[wavec.Report]]:
    """Inside this, in any thread, Triton compiles for `cpu` and launches on the emulator, with NumPy arrays as tensors.

    The compiler is the one that a GPU would get: wavec after `enable()`, and otherwise LLVM. A kernel's mistake raises
    `wavec.FaultError`, but a hazard that LLVM is known to leave in its own code is a `HazardWarning`. The list that
    this gives gains a report for each launch. The options are those of `wavec.run`.
    """
    emulator = Driver(cpu, allow, seed, jobs)
    with (
        # Asking Triton for its active driver, to put it back, would fail where there is no GPU.
        mock.patch.object(driver, "_active", emulator),
        # Triton 3.7 imports PyTorch to answer this.
        mock.patch.object(HIPBackend, "is_within_2gb", staticmethod(is_within_2gb)),
        taking_arrays(JITFunction),
        taking_arrays(Autotuner),
    ):
        yield emulator.reports
