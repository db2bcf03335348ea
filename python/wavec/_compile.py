"""From IR to code."""

import functools
import os
import zlib
from collections.abc import Sequence
from typing import Literal

from wavec import _native


def targets() -> list[str]:
    """The processors that wavec compiles for."""
    return _native.targets()


def compile(
    source: str | bytes,
    cpu: str,
    *,
    features: str = "",
    emit: Literal["hsaco", "obj", "asm", "mir", "ir"] = "hsaco",
    libraries: Sequence[str | bytes] = (),
    optimise: bool = True,
    fp_contract: bool = False,
    jobs: int = 0,
    verify: bool = False,
    debug: str | None = None,
) -> bytes:
    """Compiles one module of LLVM IR, as text or bitcode. Other threads run meanwhile.

    Args:
        cpu: A processor with any modes, such as `gfx1100` or `gfx942:xnack-`.
        features: Modes for functions that do not set their own, such as `+cumode,+wavefrontsize64`.
        emit: A code object that is ready to load, a relocatable object, or text in UTF-8.
        libraries: The contents of modules that define what the source only declares.
        optimise: Runs the middle end where the source needs it.
        fp_contract: Lets any multiply and add fuse.
        jobs: The most threads; 0 is one for each core. The output does not depend on it.
        verify: Checks wavec's own work after every pass.
        debug: Flags that find the cause of a wrong result, such as `--disable-pass=licm`; `WAVEC_DEBUG` by default.
    """
    settings = {
        "cpu": cpu,
        "features": features,
        "emit": emit,
        "libraries": [_as_bytes(library) for library in libraries],
        "optimise": optimise,
        "fp_contract": fp_contract,
        "jobs": jobs,
        "verify": verify,
        "debug": _debug_flags() if debug is None else debug,
    }
    return _native.compile(_as_bytes(source), settings)[0]


def compile_with_listing(source: str, cpu: str, *, features: str, fp_contract: bool) -> tuple[bytes, str]:
    """A code object and its assembly, from one compile."""
    settings = {"cpu": cpu, "features": features, "fp_contract": fp_contract, "listing": True, "debug": _debug_flags()}
    code_object, listing = _native.compile(source.encode(), settings)
    return code_object, listing or ""


def _as_bytes(module: str | bytes) -> bytes:
    return module.encode() if isinstance(module, str) else module


def _debug_flags() -> str:
    return os.environ.get("WAVEC_DEBUG", "")


def cache_key() -> str:
    """Names this compiler in a framework's cache. The checksum tells apart two builds, and two sets of debug flags."""
    return f"wavec-{_native.VERSION}-{zlib.crc32(_debug_flags().encode(), _build_checksum()):08x}"


@functools.cache
def _build_checksum() -> int:
    with open(_native.__file__, "rb") as file:
        return zlib.crc32(file.read())
