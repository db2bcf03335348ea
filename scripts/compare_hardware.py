#!/usr/bin/env python3
"""Runs the examples and file tests four ways, and compares the results: wavec's and llc's code, emulated and on a GPU.

It needs the wavec package, llc and ld.lld of LLVM 22, and ROCm's HIP runtime.
"""

import argparse
import ctypes
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import wavec

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Launch:
    """One `run:` line of a file test."""

    kernel: str | None
    grid: list[int]
    block: list[int]
    lds_bytes: int
    words: list[str]

    @staticmethod
    def parse(line: str) -> "Launch":
        def lengths(text: str) -> list[int]:
            return [*map(int, text.split(",")), 1, 1][:3]

        parser = argparse.ArgumentParser("run:")
        parser.add_argument("--kernel")
        parser.add_argument("--grid", type=lengths, default="1")
        parser.add_argument("--block", type=lengths)
        parser.add_argument("--lds", type=int, default=0)
        flags, words = parser.parse_known_args(line.split())
        return Launch(flags.kernel, flags.grid, flags.block, flags.lds, words)

    def arguments(self) -> list[Any]:
        return [argument(word) for word in self.words]


def argument(word: str) -> Any:
    """An argument as `wavec run` writes it."""

    def numbers(kind: str, texts: list[str]) -> Any:
        size = int(kind[1:]) // 8
        if kind[0] == "f":
            return np.array([float(text) for text in texts], f"f{size}")
        return np.array([int(text, 0) % (1 << 8 * size) for text in texts], f"u{size}")

    match word.split(":"):
        case ["null"]:
            return bytes(8)
        case ["bytes", digits]:
            return bytes.fromhex(digits)
        case ["in", kind, values]:
            return numbers(kind, values.split(","))
        case ["out", kind, count]:
            return numbers(kind, ["0"] * int(count))
        case [kind, value] if kind[1:].isdigit():
            return numbers(kind, [value]).tobytes()
    raise NotImplementedError(f"`{word}` has no counterpart in HIP")


def emulate(code_object: bytes, launch: Launch, arguments: list[Any]) -> None:
    shape: dict[str, Any] = {"grid": launch.grid, "block": launch.block, "lds_bytes": launch.lds_bytes}
    wavec.run(code_object, *arguments, kernel=launch.kernel, **shape)


class Gpu:
    """The first device of the HIP runtime."""

    def __init__(self, library: Any) -> None:
        self.library = library
        self.call("hipInit", 0)

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} failed with HIP error {status}")

    def run(self, code_object: bytes, launch: Launch, arguments: list[Any]) -> None:
        module, function = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("hipModuleLoadData", ctypes.pointer(module), code_object)
        name = launch.kernel or wavec.kernels(code_object)[0].name
        self.call("hipModuleGetFunction", ctypes.pointer(function), module, name.encode())
        values: list[Any] = []
        buffers = []
        for each in arguments:
            if isinstance(each, bytes):
                values.append(ctypes.create_string_buffer(each))
                continue
            device, host, size = ctypes.c_void_p(), ctypes.c_void_p(each.ctypes.data), ctypes.c_size_t(each.nbytes)
            self.call("hipMalloc", ctypes.pointer(device), size)
            self.call("hipMemcpyHtoD", device, host, size)
            values.append(device)
            buffers.append((device, host, size))
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        self.call(
            "hipModuleLaunchKernel", function, *launch.grid, *launch.block, launch.lds_bytes, None, pointers, None
        )
        self.call("hipDeviceSynchronize")
        for device, host, size in buffers:
            self.call("hipMemcpyDtoH", host, device, size)
            self.call("hipFree", device)
        self.call("hipModuleUnload", module)


def compile_with_llc(path: Path, cpu: str, llvm_bin: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-O3", "-filetype=obj"]
        steps: list[list[str | Path]] = [
            [llvm_bin / "llc", *target, path.resolve(), "-o", "code.o"],
            [llvm_bin / "ld.lld", "-shared", "code.o", "-o", "code.hsaco"],
        ]
        for step in steps:
            subprocess.run(step, cwd=folder, check=True, capture_output=True)
        return Path(folder, "code.hsaco").read_bytes()


def directives(text: str, name: str) -> list[str]:
    return [line.removeprefix(f"; {name}:") for line in text.splitlines() if line.startswith(f"; {name}:")]


Runner = Callable[[bytes, Launch, list[Any]], None]


def compare(path: Path, cpu: str, llvm_bin: Path, runners: dict[str, Runner]) -> Iterator[tuple[str, str]]:
    """A verdict and its subject, for each way to run each launch, against wavec's code on the emulator."""
    text = path.read_text()
    targets = " ".join(directives(text, "targets")).split()
    # A test may count on its other flags.
    options = [line.strip() for line in directives(text, "options") or [""] if line.strip() in ("", "-O0")]
    if not directives(text, "run") or (targets and cpu not in targets) or not options:
        return
    code_objects = {"wavec": wavec.compile(text, cpu, optimise=options[0] != "-O0")}
    try:
        code_objects["llc"] = compile_with_llc(path, cpu, llvm_bin)
    except subprocess.CalledProcessError:
        yield "skipped", "llc refuses it"
    for launch in map(Launch.parse, directives(text, "run")):
        try:
            reference = launch.arguments()
        except NotImplementedError as reason:
            yield "skipped", str(reason)
            continue
        emulate(code_objects["wavec"], launch, reference)
        for compiler, code_object in code_objects.items():
            for place, runner in runners.items():
                if (compiler, runner) != ("wavec", emulate):
                    yield judge(runner, code_object, launch, reference, f"{compiler}'s code on the {place}")


def judge(runner: Runner, code_object: bytes, launch: Launch, reference: list[Any], subject: str) -> tuple[str, str]:
    arguments = launch.arguments()
    try:
        runner(code_object, launch, arguments)
    except (wavec.Error, RuntimeError) as error:
        return "FAILS", f"{subject}: {error}"
    for index, (found, wanted) in enumerate(zip(arguments, reference, strict=True)):
        if bytes(found) != bytes(wanted):
            return "DIFFERS", f"{subject}: argument {index} is {found}, not {wanted}"
    return "same", subject


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="file tests; the examples by default")
    parser.add_argument("--cpu", required=True, choices=wavec.targets(), help="the GPU's processor, as rocminfo has it")
    parser.add_argument("--llvm-bin", type=Path, default=Path("/usr/lib/llvm-22/bin"))
    parser.add_argument("--hip", default="libamdhip64.so", help="the HIP runtime")
    parser.add_argument("--no-gpu", action="store_true", help="compare the two compilers on the emulator alone")
    flags = parser.parse_args()
    runners: dict[str, Runner] = {"emulator": emulate}
    verdicts = []
    try:
        if not flags.no_gpu:
            runners["GPU"] = Gpu(ctypes.CDLL(flags.hip)).run
        for path in flags.files or sorted((ROOT / "examples").glob("*.ll")):
            for verdict, subject in compare(path, flags.cpu, flags.llvm_bin.resolve(), runners):
                print(f"{verdict:8}{path}: {subject}", flush=True)
                verdicts.append(verdict)
    except (OSError, RuntimeError, wavec.Error) as error:
        sys.exit(f"error: {error}")
    wrong = verdicts.count("FAILS") + verdicts.count("DIFFERS")
    print(f"{verdicts.count('same')} the same, {wrong} not, {verdicts.count('skipped')} skipped")
    return 1 if wrong or "same" not in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
