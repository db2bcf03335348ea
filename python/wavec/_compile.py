"""From IR to code."""

import functools
import os
import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

from wavec import _native


class Settings(NamedTuple):
    cpu: str
    features: str
    fp_contract: bool
    debug: str
    emit: str = "hsaco"
    libraries: tuple[bytes, ...] = ()
    optimise: bool = True
    listing: bool = False
    jobs: int = 0
    verify: bool = False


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
    flags, contents = debug_flags() if debug is None else debug, tuple(map(_as_bytes, libraries))
    settings = Settings(cpu, features, fp_contract, flags, emit, contents, optimise, jobs=jobs, verify=verify)
    return compile_with(_as_bytes(source), settings)[0]


def compile_with(source: bytes, settings: Settings) -> tuple[bytes, str | None]:
    """The output, and its listing if that is asked for."""
    return _compiler(settings).compile(source)


@functools.lru_cache(maxsize=4)
def _compiler(settings: Settings) -> _native.Compiler:
    """It keeps its libraries open, and its memory, for the next compile."""
    return _native.Compiler(settings)


def _as_bytes(module: str | bytes) -> bytes:
    return module.encode() if isinstance(module, str) else module


def debug_flags() -> str:
    return os.environ.get("WAVEC_DEBUG", "")


def cache_key() -> str:
    """Names this compiler in a framework's cache. The checksum tells apart two builds, and two sets of debug flags."""
    return f"wavec-{_native.VERSION}-{zlib.crc32(debug_flags().encode(), _build_checksum()):08x}"


@functools.cache
def _build_checksum() -> int:
    with open(_native.__file__, "rb") as file:
        return zlib.crc32(file.read())
