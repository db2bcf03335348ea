#!/usr/bin/env python3
"""Times what a user of Triton, tinygrad or HIP waits for, with LLVM and with wavec. No GPU is needed.

Each sample is a fresh process with empty caches, and the two compilers take turns. A figure is the least CPU time.
A compiler's part is the way from unoptimised LLVM IR to a code object. A HIP compile is of the device's code alone.
"""

import argparse
import importlib.metadata
import json
import os
import resource
import runpy
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CASES = ["triton:softmax", "triton:matmul", "triton:attention", "tinygrad:convnet", f"hip:{ROOT}/examples/saxpy.hip"]
COLUMNS = ["Case", "With LLVM", "With wavec", "Times faster", "LLVM's part", "wavec's part", "Times faster"]


class Stopwatch:
    """Sums the CPU time of the functions that it wraps."""

    seconds = 0.0

    def wrap(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **named: Any) -> Any:
            start = time.process_time()
            result = function(*arguments, **named)
            self.seconds += time.process_time() - start
            return result

        return timed


def triton_compile(name: str, cpu: str, with_wavec: bool, back_end: Stopwatch) -> Callable[[], object]:
    import triton
    from triton._C.libtriton import llvm
    from triton.backends.compiler import GPUTarget
    from triton.runtime.cache import triton_key

    import wavec.triton
    from wavec.triton import _stages

    def time_stages(*arguments: Any) -> tuple[str, str]:
        if arguments:
            stages = arguments[1]
            stages.update({stage: back_end.wrap(stages[stage]) for stage in ("amdgcn", "hsaco")})
        return "", ""

    triton.knobs.runtime.add_stages_inspection_hook = time_stages
    # Both of these run in the stage `llir`.
    llvm.optimize_module = back_end.wrap(llvm.optimize_module)
    vars(_stages).update(compile_with=back_end.wrap(vars(_stages)["compile_with"]))
    if with_wavec:
        wavec.triton.enable(strict=True)
    # Triton hashes its own installation once in each process, whichever the back end.
    triton_key()
    sys.path.insert(0, str(ROOT / "python/tests"))
    source = importlib.import_module("triton_kernels").source(name)
    target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
    return lambda: triton.compile(source, target)


def tinygrad_step(cpu: str, with_wavec: bool, back_end: Stopwatch) -> Callable[[], object]:
    os.environ.update(DEV=f"NULL:{'WAVEC' if with_wavec else 'AMDLLVM'}:{cpu}", PARALLEL="0")
    from tinygrad import Device

    import wavec.tinygrad

    example = runpy.run_path(str(ROOT / "examples/tinygrad_convnet.py"))

    def step() -> None:
        if with_wavec:
            wavec.tinygrad.enable("NULL")
        compiler = back_end.wrap(lambda: Device["NULL"].compiler)()
        compiler.compile = back_end.wrap(compiler.compile)
        example["step"]()

    return step


def sample(case: str, cpu: str, compiler: str) -> None:
    framework, name = case.split(":")
    back_end, whole = Stopwatch(), Stopwatch()
    if framework == "triton":
        work = triton_compile(name, cpu, compiler == "wavec", back_end)
    else:
        work = tinygrad_step(cpu, compiler == "wavec", back_end)
    whole.wrap(work)()
    print(json.dumps([whole.seconds, back_end.seconds]))


def in_fresh_process(case: str, cpu: str, compiler: str) -> list[float]:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, __file__, "--cpu", cpu, "--sample", case, compiler]
        environment = os.environ | {"TRITON_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
        seconds: list[float] = json.loads(subprocess.check_output(command, env=environment))
        return seconds


def hip_compile(source: str, compiler: str, flags: argparse.Namespace) -> list[float]:
    """The time of the whole alone, as clang does not set LLVM's part apart."""
    clang = [flags.clang, "-x", "hip", "--cuda-device-only", f"--offload-arch={flags.cpu}", "-O3", "-c", source]
    clang += shlex.split(flags.hip_flags)
    with tempfile.TemporaryDirectory() as folder:
        bitcode, code_object = f"{folder}/device.bc", f"{folder}/device.hsaco"
        commands = {
            "llvm": [[*clang, "--no-gpu-bundle-output", "-o", code_object]],
            "wavec": [
                [*clang, "-Xarch_device", "-mllvm=-disable-llvm-optzns", "-emit-llvm", "-o", bitcode],
                [flags.wavec, "compile", bitcode, "--cpu", flags.cpu, "-o", code_object],
            ],
        }
        start = seconds_of_children()
        for command in commands[compiler]:
            subprocess.run(command, check=True)
        return [seconds_of_children() - start]


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def row(case: str, flags: argparse.Namespace) -> list[str]:
    framework, name = case.split(":", 1)

    def measure(compiler: str) -> list[float]:
        return hip_compile(name, compiler, flags) if framework == "hip" else in_fresh_process(case, flags.cpu, compiler)

    if framework == "hip":
        version = subprocess.check_output([flags.clang, "-dumpversion"], text=True).strip()
        cells = [f"clang {version}, {Path(name).name}"]
    else:
        cells = [f"{framework} {importlib.metadata.version(framework)}, {name}"]
    rounds = [[measure(compiler) for compiler in ("llvm", "wavec")] for _ in range(flags.samples)]
    for part in range(len(rounds[0][0])):
        theirs, ours = (min(each[side][part] for each in rounds) for side in range(2))
        cells += [f"{theirs * 1e3:.0f} ms", f"{ours * 1e3:.1f} ms", f"{theirs / ours:.1f}"]
    return cells + [""] * (len(COLUMNS) - len(cells))


def known_case(case: str) -> str:
    if case not in CASES and not (case.startswith("hip:") and Path(case.removeprefix("hip:")).is_file()):
        raise argparse.ArgumentTypeError(f"`{case}` is neither a case of --help nor hip: and a file")
    return case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=known_case, default=CASES, help=", ".join([*CASES[:-1], "hip:FILE"]))
    parser.add_argument("--cpu", default="gfx942")
    parser.add_argument("--samples", type=int, default=3)
    parser.add_argument("--clang", default="clang-22", help="the HIP compiler")
    parser.add_argument("--wavec", default="wavec", help="the command that takes clang's bitcode")
    parser.add_argument("--hip-flags", default="-nogpuinc -nogpulib", help="for clang, in place of `%(default)s`")
    parser.add_argument("--sample", nargs=2, help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.sample:
        return sample(flags.sample[0], flags.cpu, flags.sample[1])
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for case in flags.cases:
        print(f"| {' | '.join(row(case, flags))} |", flush=True)
    # A package that is imported from its source has no installation.
    for installation in importlib.metadata.distributions(name="wavec"):
        size = sum(os.path.getsize(str(file.locate())) for file in installation.files or [])
        print(f"\nwavec's installed size: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
