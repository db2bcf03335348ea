"""Launches a kernel on the emulator."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from wavec import _native

if TYPE_CHECKING:
    import numpy as np


class Pointer(int):
    """An address in the memory of a `Device`. Adding a number of bytes gives another."""

    def __add__(self, offset: int) -> Pointer:
        return Pointer(int(self) + offset)

    def __sub__(self, offset: int) -> Pointer:
        return Pointer(int(self) - offset)

    def __repr__(self) -> str:
        return f"Pointer({self:#x})"


@dataclass(frozen=True)
class Local:
    """The argument for a pointer to this many bytes of LDS."""

    size: int


@dataclass(frozen=True)
class Report:
    """What a run cost."""

    instructions: int
    """Executed by waves, not lanes."""
    cycles: int
    """From a model of one compute unit. It compares two compilations of a kernel, and does not predict time."""
    waves: int


if TYPE_CHECKING:
    Argument = np.ndarray[Any, Any] | np.generic | bytes | Pointer | Local | None


def run(
    code_object: bytes,
    *arguments: Argument,
    block: int | Sequence[int],
    grid: int | Sequence[int] = 1,
    kernel: str | None = None,
    lds_bytes: int = 0,
    stack_bytes: int | None = None,
    allow: Sequence[str] = (),
    seed: int = 0,
    jobs: int = 1,
    max_steps: int | None = None,
    cooperative: bool = False,
    cluster: int | Sequence[int] | None = None,
    model_cycles: bool = True,
) -> Report:
    """Runs a kernel from any compiler on the CPU, with every check on. Other threads run meanwhile.

    An array is a pointer to its first element, and is changed in place unless the run fails. Arrays may be strided, and
    may overlap. A NumPy scalar or `bytes` is a value, and `None` is a null pointer. What the kernel prints goes to
    `sys.stdout` and `sys.stderr`, or after a fault into its message.

    Args:
        block: Work-items of a workgroup, in up to three dimensions.
        grid: Workgroups, likewise.
        kernel: Its name; needless if the code object has only one.
        lds_bytes: Dynamic LDS for each workgroup.
        stack_bytes: For each work-item, if the kernel recurses or has a dynamic `alloca`. 64 KiB by default.
        allow: Faults not to look for: `missing-wait`, `hazard`, `out-of-bounds`, `uninitialised`, `race`, `deadlock`.
        seed: Chooses the order in which waves take turns.
        jobs: Threads to share workgroups among; 0 is one for each core. A run is repeatable on one.
        max_steps: The most instructions that the waves may execute. Two billion by default.
        cooperative: Keeps all workgroups resident, so that they can wait for each other.
        cluster: The workgroups of a cluster, which `grid` counts too. By default, what the kernel requires.
        model_cycles: Without this a launch is faster, and its report has no cycles.
    """
    options: dict[str, Any] = {
        "kernel": kernel,
        "lds_bytes": lds_bytes,
        "stack_bytes": stack_bytes,
        "allow": allow,
        "seed": seed,
        "jobs": jobs,
        "max_steps": max_steps,
        "cooperative": cooperative,
        "cluster": cluster,
        "model_cycles": model_cycles,
    }
    return launch(functools.partial(_native.run, code_object), arguments, block=block, grid=grid, **options)


def launch(native: Callable[..., _native.Outcome], arguments: Sequence[Argument], **options: Any) -> Report:
    """The options are those of `run`."""
    defaults = run.__kwdefaults__ or {}
    if unknown := options.keys() - defaults.keys() - {"block"}:
        raise TypeError(f"a launch has no option {unknown.pop()}")
    # NumPy takes far longer to import than a kernel does to compile, so only a launch pays for it.
    import numpy as np

    from wavec._memory import Memory

    memory = Memory({index: each for index, each in enumerate(arguments) if isinstance(each, np.ndarray)})
    given: list[bytes | tuple[int, int] | int | None] = []
    for index, argument in enumerate(arguments):
        if isinstance(argument, np.ndarray):
            given.append(memory.pointers[index])
        elif isinstance(argument, np.generic):
            given.append(argument.tobytes())
        elif isinstance(argument, Pointer):
            given.append(argument.to_bytes(8, "little"))
        elif isinstance(argument, Local):
            given.append(argument.size)
        elif argument is None or isinstance(argument, bytes):
            given.append(argument)
        else:
            # A code object does not say whether a parameter is an integer or a float.
            raise TypeError(
                f"argument {index} is of type {type(argument).__name__}: pass an array, or a number with the "
                "parameter's type, such as np.int32(4) or np.float32(4)"
            )
    settings = defaults | options
    settings |= {name: _dimensions(name, settings[name]) for name in ("grid", "block")}
    if settings["cluster"] is not None:
        settings["cluster"] = _dimensions("cluster", settings["cluster"])
    counts, printed, results = native(settings, given, memory.contents)
    for stream, text in zip((sys.stdout, sys.stderr), printed, strict=True):
        stream.write(text.decode(errors="replace"))
    memory.write_back(results)
    return Report(*counts)


def _dimensions(name: str, lengths: int | Sequence[int]) -> list[int]:
    given = list(lengths) if isinstance(lengths, Sequence) else [lengths]
    if not 1 <= len(given) <= 3 or not all(0 <= length < 2**32 for length in given):
        raise ValueError(f"{name} takes one to three lengths of 32 bits, not {lengths}")
    return given + [1] * (3 - len(given))
