#!/usr/bin/env python3
"""Times what a user of Triton or tinygrad waits for, with LLVM and with wavec. No GPU is needed.

Each sample is a fresh process with empty caches, and the two compilers take turns. A figure is the least CPU time.
"""

import argparse
import importlib.metadata
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CASES = ["triton:softmax", "triton:matmul", "triton:attention", "tinygrad:convnet"]


class Stopwatch:
    """Sums the CPU time of the functions that it wraps."""

    seconds = 0.0

    def wrap(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            start = time.process_time()
            result = function(*arguments)
            self.seconds += time.process_time() - start
            return result

        return timed


def triton_compile(name: str, cpu: str, with_wavec: bool, back_end: Stopwatch) -> Callable[[], object]:
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.runtime.cache import triton_key

    import wavec.triton

    def time_stages(*arguments: Any) -> tuple[str, str]:
        if arguments:
            stages = arguments[1]
            stages.update({stage: back_end.wrap(stages[stage]) for stage in ("amdgcn", "hsaco")})
        return "", ""

    triton.knobs.runtime.add_stages_inspection_hook = time_stages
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=", ".join(CASES))
    parser.add_argument("--cpu", default="gfx942")
    parser.add_argument("--samples", type=int, default=3)
    parser.add_argument("--sample", nargs=2, help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.sample:
        return sample(flags.sample[0], flags.cpu, flags.sample[1])
    print("| Case | With LLVM | With wavec | Times faster | LLVM's part | wavec's part | Times faster |")
    print("|---" * 7 + "|")
    for case in flags.cases:
        rounds = [[in_fresh_process(case, flags.cpu, each) for each in ("llvm", "wavec")] for _ in range(flags.samples)]
        cells = []
        for part in range(2):
            theirs, ours = (min(each[side][part] for each in rounds) for side in range(2))
            cells += [f"{theirs * 1e3:.0f} ms", f"{ours * 1e3:.1f} ms", f"{theirs / ours:.1f}"]
        framework, name = case.split(":")
        print(f"| {framework} {importlib.metadata.version(framework)}, {name} | {' | '.join(cells)} |", flush=True)
    files = importlib.metadata.files("wavec") or []
    print(f"\nwavec's installed size: {sum(os.path.getsize(str(file.locate())) for file in files) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
