"""The tests take wavec as it is installed, and the real Triton and tinygrad."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# Both frameworks find their caches when they are imported.
cache = tempfile.TemporaryDirectory()
os.environ.update(TRITON_CACHE_DIR=cache.name, XDG_CACHE_HOME=cache.name, PARALLEL="0")
# tinygrad's CPU device needs clang.
os.environ["CC"] = shutil.which("clang-22") or "clang"


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def python():
    """Runs Python in a process of its own, and gives what it printed."""

    def run(*arguments, **environment):
        return subprocess.check_output([sys.executable, *arguments], env=os.environ | environment, text=True)

    return run


@pytest.fixture
def refused(monkeypatch):
    """A target that wavec refuses. It has all those of the oldest Triton, so this one reaches it under another name."""
    from triton.backends.compiler import GPUTarget

    from wavec.triton import _stages

    def renaming(source, settings, compile=_stages.compile_with):
        return compile(source, settings._replace(cpu=settings.cpu.replace("gfx1200", "gfx1299")))

    monkeypatch.setattr(_stages, "compile_with", renaming)
    return GPUTarget("hip", "gfx1200", 32)
