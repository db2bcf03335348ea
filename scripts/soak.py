#!/usr/bin/env python3
"""Holds the library to its promises on any modules: threads change no byte, and compiles do not grow the process.

A file that is named for a processor, such as gfx942.ll, is compiled for that one.
"""

import argparse
import hashlib
import itertools
import resource
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import wavec


def outcome(path: Path, cpu: str) -> str:
    try:
        return hashlib.sha256(
            wavec.compile(path.read_bytes(), path.stem if path.stem in wavec.targets() else cpu)
        ).hexdigest()
    except wavec.Error as error:
        return f"refused: {error}"


def peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--cpu", default="gfx942")
    parser.add_argument("--threads", type=int, default=8)
    parser.add_argument("--compiles", type=int, default=10_000)
    flags = parser.parse_args()

    # Memory comes first, since the threads raise the peak.
    alone = [outcome(path, flags.cpu) for path in flags.files]
    before = peak_mib()
    for path in itertools.islice(itertools.cycle(flags.files), flags.compiles):
        outcome(path, flags.cpu)
    after = peak_mib()
    print(f"peak memory: {before:.1f} MiB after one round, {after:.1f} MiB after {flags.compiles} more compiles")

    with ThreadPoolExecutor(flags.threads) as pool:
        together = list(pool.map(outcome, flags.files, itertools.repeat(flags.cpu)))
    different = [path for path, one, other in zip(flags.files, alone, together, strict=True) if one != other]
    refused = sum(each.startswith("refused") for each in alone)
    print(f"{flags.threads} threads: {len(different)} of {len(alone)} modules differ ({refused} refused)", *different)
    return 1 if different or after > 1.1 * before else 0


if __name__ == "__main__":
    sys.exit(main())
