"""Replaces the last two stages of Triton's compiler, which make assembly and a code object from LLVM IR."""

import warnings
from collections.abc import Callable
from typing import Any

from triton import knobs

import wavec
from wavec._compile import cache_key, compile_with_listing

Stage = Callable[[str, dict[str, Any]], str | bytes]


class FallbackWarning(UserWarning):
    """wavec refused a kernel, and LLVM compiled it."""


class Hook:
    """Triton calls this with no arguments for two cache keys, and with its stages to let it change them."""

    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.is_on = True
        self.previous = knobs.runtime.add_stages_inspection_hook
        # A strict compile must not find in the cache a kernel that went to LLVM.
        self.key = cache_key() + ("-strict" if strict else "")

    def __call__(self, *arguments: Any) -> Any:
        if not arguments:
            keys = self.previous() if self.previous else ("", "")
            return tuple(f"{key}{self.key}" for key in keys) if self.is_on else keys
        backend, stages, options = arguments[:3]
        if self.is_on and backend.target.backend == "hip":
            ours = Stages(stages, options, self.strict)
            stages.update(amdgcn=ours.amdgcn, hsaco=ours.hsaco)
        # A hook that wraps the stages then wraps wavec's.
        return self.previous(*arguments) if self.previous else None


class Stages:
    """One compile. Its first stage makes both results."""

    def __init__(self, theirs: dict[str, Stage], options: Any, strict: bool) -> None:
        self.theirs = dict(theirs)
        self.options = options
        self.strict = strict
        self.code_objects: dict[str, bytes] = {}

    def amdgcn(self, source: str, metadata: dict[str, Any]) -> str | bytes:
        features = "+xnack" if knobs.compilation.enable_asan else ""
        try:
            code_object, listing = compile_with_listing(
                source, self.options.arch, features=features, fp_contract=self.options.enable_fp_fusion
            )
        except wavec.Error as error:
            if self.strict:
                raise
            assembly = self.theirs["amdgcn"](source, metadata)
            message = f"wavec left `{metadata['name']}` to LLVM: {error}"
            warnings.warn(message, FallbackWarning, stacklevel=1)
            metadata["wavec"] = None
            return assembly
        [kernel] = wavec.kernels(code_object)
        metadata.update(name=kernel.name, wavec=wavec.__version__)
        self.code_objects[listing] = code_object
        if knobs.amd.dump_amdgcn:
            print(listing)
        return listing

    def hsaco(self, assembly: str, metadata: dict[str, Any]) -> str | bytes:
        """Assembly that is LLVM's, or that the user has overridden, goes to Triton's assembler."""
        return self.code_objects.get(assembly) or self.theirs["hsaco"](assembly, metadata)


_hook: Hook | None = None


def enable(*, strict: bool = False) -> None:
    """Makes Triton compile for AMD GPUs with wavec, from now on.

    A kernel that wavec refuses goes to LLVM, with a `FallbackWarning`. With `strict`, it raises `wavec.Error` instead.
    """
    global _hook
    disable()
    _hook = knobs.runtime.add_stages_inspection_hook = Hook(strict)


def disable() -> None:
    """Gives code generation back to LLVM."""
    if _hook is not None:
        # A later hook may have chained this one, and will go on calling it.
        _hook.is_on = False
        if knobs.runtime.add_stages_inspection_hook is _hook:
            knobs.runtime.add_stages_inspection_hook = _hook.previous
