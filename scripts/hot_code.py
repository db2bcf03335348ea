#!/usr/bin/env python3
"""Lists the functions that most compiles run, so that the linker puts them side by side. It needs valgrind.

Give it a release build and some dozens of typical modules, each named after its processor: a/gfx942.ll, b/gfx1100.ll.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

LIST = Path(__file__).resolve().parent.parent / "crates/wavec-cli/hot-code.txt"
HEADING = "# The functions that most compiles run, as patterns for their symbols. scripts/hot_code.py writes it.\n"
LEAST_SHARE = 0.1
# A crate's hash changes from build to build, and with its length so does each reference to an earlier part of a symbol.
UNSTABLE_PART = re.compile(r"(Cs(?=[0-9A-Za-z]{8,11}_)|B(?=[0-9A-Za-z]{1,2}_))[0-9A-Za-z]+_")


def functions_run(wavec: Path, module: Path) -> set[str]:
    with tempfile.NamedTemporaryFile("r") as profile:
        callgrind = ["valgrind", "--quiet", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={profile.name}"]
        compile_module = [str(wavec), "compile", str(module), f"--cpu={module.stem}", "--output", f"{profile.name}.o"]
        subprocess.run(callgrind + compile_module, check=True)
        Path(f"{profile.name}.o").unlink()
        symbols = re.findall(r"^c?fn=\(\d+\) (_R\w+)", profile.read(), re.MULTILINE)
        return {UNSTABLE_PART.sub(r"\1*_", symbol) for symbol in symbols}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wavec", type=Path)
    parser.add_argument("modules", type=Path, nargs="+")
    arguments = parser.parse_args()
    runs = Counter(name for module in arguments.modules for name in functions_run(arguments.wavec, module))
    hot = sorted(name for name, count in runs.items() if count >= LEAST_SHARE * len(arguments.modules))
    LIST.write_text(HEADING + "".join(f"{name}\n" for name in hot))
    print(f"{len(hot)} of the {len(runs)} functions that ran")


if __name__ == "__main__":
    main()
