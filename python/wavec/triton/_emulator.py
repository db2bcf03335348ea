"""The emulator as a Triton driver. Kernels take Triton's own way to a launch, so they are specialised as for a GPU."""

import contextlib
import threading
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
from wavec.triton._tensors import Arguments, as_tensors, is_within_2gb

# Few, since kernels size their grids by it.
COMPUTE_UNITS = 4
# A test suite compiles thousands of kernels, and launches few of them again.
KEPT_MODULES = 32


class HazardWarning(UserWarning):
    """LLVM's code for a kernel breaks a rule of the hardware that LLVM 22 is known to miss."""


def escapes_llvm(fault: wavec.FaultError) -> bool:
    return fault.kind == "hazard" and "LLVM 22" in str(fault).partition("\n")[0]


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self.signature = tuple(source.signature.values())
        self.metadata = metadata

    def __call__(self, x: int, y: int, z: int, _stream: None, code_object: bytes, *rest: Any) -> None:
        _, details, enter_hook, exit_hook, *values = rest
        metadata, programs = self.metadata, x * y * z * self.metadata.num_ctas
        # Two pointers follow the user's parameters.
        sizes = (getattr(metadata, name, 0) for name in ("global_scratch_size", "profile_scratch_size"))
        scratch = [np.zeros(programs * size, np.uint8) if size else None for size in sizes]
        if enter_hook is not None:
            enter_hook(details)
        if programs:
            arguments = Arguments(self.signature, values, metadata)
            arguments.values += scratch
            driver.active.launch(code_object, arguments, (x * metadata.num_ctas, y, z), metadata)
        if exit_hook is not None:
            exit_hook(details)


class Loaded(threading.local):
    """Each thread has a device of its own, so that launches run side by side."""

    def __init__(self, cpu: str) -> None:
        self.device = wavec.Device(cpu)
        self.modules: dict[bytes, wavec.Module] = {}

    def launch(self, code_object: bytes, arguments: Arguments, **options: Any) -> wavec.Report:
        module = self.modules.pop(code_object) if code_object in self.modules else self.device.load(code_object)
        self.modules[code_object] = module
        if len(self.modules) > KEPT_MODULES:
            self.modules.pop(next(iter(self.modules))).unload()
        with contextlib.ExitStack() as shared:
            for start, end in arguments.spans():
                shared.enter_context(self.device._sharing(start, end))
            return module.launch(*arguments.values, **options)


class Driver:
    launcher_cls = Launcher
    torch_device = "cpu"

    def __init__(self, cpu: str, allow: Sequence[str], **settings: Any) -> None:
        [probe] = wavec.kernels(wavec.compile("define amdgpu_kernel void @probe() { ret void }", cpu))
        self.target = GPUTarget("hip", probe.cpu, probe.wave_size)
        self.loaded = Loaded(cpu)
        self.allow = list(allow)
        self.settings = settings
        self.excused: set[bytes] = set()
        self.reports: list[wavec.Report] = []
        self.utils = self

    def launch(self, code_object: bytes, arguments: Arguments, grid: tuple[int, ...], metadata: Any) -> None:
        block, cooperative = metadata.num_warps * metadata.warp_size, metadata.launch_cooperative_grid
        options = {"grid": grid, "block": block, "lds_bytes": metadata.shared, "cooperative": cooperative}
        options["cluster"] = metadata.num_ctas
        if "out-of-bounds" in self.allow:
            arguments.add_tensors_pointed_to()
        # A failed run has changed no memory, so it can be made again.
        while True:
            allow = self.allow + ["hazard"] * (code_object in self.excused)
            try:
                self.reports.append(self.loaded.launch(code_object, arguments, allow=allow, **options, **self.settings))
                return
            except wavec.FaultError as fault:
                if escapes_llvm(fault) and not getattr(metadata, "wavec", None):
                    # The kernel's author can do nothing about it.
                    warnings.warn(f"in LLVM's code for `{metadata.name}`: {fault}", HazardWarning, stacklevel=1)
                    self.excused.add(code_object)
                elif not (fault.kind == "out-of-bounds" and arguments.add_tensors_pointed_to()):
                    raise

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> str | int:
        """Triton keeps kernels by device, so each processor is a device of its own, unless it is PyTorch's GPU."""
        return f"wavec:{self.target.arch}" if self.torch_device == "cpu" else 0

    def get_current_stream(self, _device: object) -> None:
        return None

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device(self.torch_device)

    def get_device_interface(self) -> Any:
        import torch

        return torch.cuda if self.torch_device != "cpu" else torch.cpu

    def get_empty_cache_for_benchmark(self) -> None:
        """The emulator has no cache to flush."""

    def clear_cache(self, _cache: None) -> None:
        pass

    def get_device_properties(self, _device: object) -> dict[str, Any]:
        return {
            "arch": self.target.arch,
            "warpSize": self.target.warp_size,
            "max_shared_mem": self.loaded.device.lds_bytes,
            "multiprocessor_count": COMPUTE_UNITS,
            "max_num_regs": 1 << 16,
            "max_threads_per_sm": 2048,
            "cooperativeLaunch": True,
        }

    def load_binary(self, _name: str, code_object: bytes, _shared: int, _device: str) -> tuple[Any, ...]:
        """There is no module, so Triton will not ask some later driver to unload one."""
        [kernel] = wavec.kernels(code_object)
        return None, code_object, kernel.vgprs, kernel.scratch_bytes // 4, kernel.max_block_size

    def get_benchmarker(self) -> Callable[..., list[int]]:
        """The autotuner chooses by modelled cycles."""

        def cycles(launch: Callable[[], None], quantiles: Sequence[float], **_: Any) -> list[int]:
            # An autotuner keeps this function longer than `emulate` keeps this driver.
            active = driver.active
            first = len(active.reports)
            with mock.patch.dict(active.settings, model_cycles=True):
                launch()
            return [sum(report.cycles for report in active.reports[first:])] * len(quantiles)

        return cycles


def taking_arrays(kernel_class: Any) -> contextlib.AbstractContextManager[object]:
    run = kernel_class.run

    def run_on_arrays(kernel: Any, /, *arguments: Any, **named: Any) -> Any:
        return run(kernel, *as_tensors(arguments), **{name: as_tensors(value) for name, value in named.items()})

    return mock.patch.object(kernel_class, "run", run_on_arrays)


@contextlib.contextmanager
def installed(emulator: Driver) -> Iterator[None]:
    with (
        # Asking Triton for its active driver, to put it back, would fail where there is no GPU.
        mock.patch.object(driver, "_active", emulator),
        # Triton 3.7 imports PyTorch to answer this.
        mock.patch.object(HIPBackend, "is_within_2gb", staticmethod(is_within_2gb)),
        taking_arrays(JITFunction),
        taking_arrays(Autotuner),
    ):
        yield


@contextlib.contextmanager
def emulate(cpu: str, *, allow: Sequence[str] = (), seed: int = 0, jobs: int = 1) -> Iterator[list[wavec.Report]]:
    """Inside this, in any thread, Triton compiles for `cpu` and launches on the emulator.

    Its tensors are PyTorch's on the CPU, or NumPy arrays. The compiler is the one that a GPU would get: wavec after
    `enable()`, and otherwise LLVM. A kernel's mistake raises `wavec.FaultError`, but a hazard that LLVM is known to
    leave in its own code is a `HazardWarning`. The list that this gives gains a report for each launch. The options are
    those of `wavec.run`.
    """
    emulator = Driver(cpu, allow, seed=seed, jobs=jobs)
    with installed(emulator):
        yield emulator.reports
