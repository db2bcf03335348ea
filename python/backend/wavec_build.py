"""Builds the wheel with maturin, and has it take the `wavec` command too.

maturin puts either a module or a program in a wheel, but it copies a data folder beside either. A native program from
there starts many times faster than a script that must first start Python.
"""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin
from maturin import build_editable, build_sdist

__all__ = ["build_editable", "build_sdist", "build_wheel"]

DATA_FOLDER = Path("wavec._native.data")


def build_command() -> str:
    # Naming the module's package too gives their dependencies the same features, so maturin finds them built.
    packages = ["--package=wavec-cli", "--package=wavec-py", "--bin=wavec"]
    cargo = ["cargo", "build", "--release", "--locked", *packages, "--message-format=json-render-diagnostics"]
    messages = subprocess.run(cargo, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    program: str = next(path for message in messages if (path := json.loads(message).get("executable")))
    return program


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    arguments = maturin.get_maturin_pep517_args(config_settings)
    if not any(argument.startswith("--compression-level") for argument in arguments):
        # The default level makes the wheel 4% larger.
        config_settings = {**(config_settings or {}), "maturin.build-args": [*arguments, "--compression-level=9"]}
    scripts = DATA_FOLDER / "scripts"
    scripts.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(build_command(), scripts)
        name: str = maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    finally:
        shutil.rmtree(DATA_FOLDER)
    return name
