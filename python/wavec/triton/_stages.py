"""Takes over the last three stages of Triton's compiler, which make LLVM IR, assembly and a code object."""

import os
import warnings
from collections.abc import Callable
from typing import Any

from triton import knobs

import wavec
from wavec._compile import Settings, cache_key, compile_with, debug_flags
from wavec.triton import _listing
from wavec.triton._gates import LLVM_OPTIMISER, MLIR_PASSES

Stage = Callable[[Any, dict[str, Any]], str | bytes]


class FallbackWarning(UserWarning):
    """wavec refused a kernel, and LLVM compiled it."""


def optimiser_instruments() -> bool:
    """Whether LLVM's optimiser has passes to run that wavec lacks. Both settings are in Triton's own cache key."""
    return bool(knobs.compilation.enable_asan or os.environ.get("LLVM_PASS_PLUGIN_PATH"))


class Hook:
    """Triton calls this with no arguments for two cache keys, and with its stages to let it change them."""

    def __init__(self, strict: bool, llvm_optimiser: bool) -> None:
        self.strict = strict
        self.llvm_optimiser = llvm_optimiser
        self.is_on = True
        self.previous = knobs.runtime.add_stages_inspection_hook
        # A strict compile must not find in the cache a kernel that went to LLVM.
        self.key = cache_key() + ("-strict" if strict else "") + ("-llvm-optimiser" if llvm_optimiser else "")

    def is_assembly_watched(self, options: Any) -> bool:
        """Whether anything may read or replace the assembly on its way through Triton's stages."""
        has_other_hooks = self.previous or knobs.runtime.add_stages_inspection_hook is not self
        is_shown = knobs.amd.dump_amdgcn or knobs.compilation.dump_ir or knobs.compilation.listener
        return bool(has_other_hooks or is_shown or knobs.compilation.override or getattr(options, "ir_override", None))

    def __call__(self, *arguments: Any) -> Any:
        if not arguments:
            keys = self.previous() if self.previous else ("", "")
            return tuple(f"{key}{self.key}" for key in keys) if self.is_on else keys
        backend, stages, options = arguments[:3]
        if self.is_on and backend.target.backend == "hip":
            ours = Stages(stages, options, self.strict, self.is_assembly_watched(options))
            stages.update(amdgcn=ours.amdgcn, hsaco=ours.hsaco)
            if not (self.llvm_optimiser or optimiser_instruments()):
                stages.update(llir=ours.llir)
        # A hook that wraps the stages then wraps wavec's.
        return self.previous(*arguments) if self.previous else None


class Stages:
    """One compile. A stage may get text that a hook or the user has changed, so results are kept by their source."""

    def __init__(self, theirs: dict[str, Stage], options: Any, strict: bool, listing: bool) -> None:
        self.theirs = dict(theirs)
        features = "+xnack" if knobs.compilation.enable_asan else ""
        self.settings = Settings(options.arch, features, options.enable_fp_fusion, debug_flags(), listing=listing)
        self.strict = strict
        self.outcomes: dict[str, tuple[bytes, str | None] | wavec.Error] = {}
        self.code_objects: dict[str, bytes] = {}

    def outcome(self, source: str) -> tuple[bytes, str | None] | wavec.Error:
        """The code object and any assembly, or why wavec refuses."""
        if source not in self.outcomes:
            try:
                self.outcomes[source] = compile_with(source.encode(), self.settings)
            except wavec.Error as error:
                self.outcomes[source] = error
        return self.outcomes[source]

    def llir(self, module: Any, metadata: dict[str, Any]) -> str:
        """Unoptimised IR if wavec compiles it, and otherwise the IR that Triton makes without wavec."""
        with LLVM_OPTIMISER.closed():
            source = str(self.theirs["llir"](module, metadata))
        outcome = self.outcome(source)
        if isinstance(outcome, wavec.Error) and not self.strict:
            # The stage runs again, as its last steps correct what the optimiser infers. The module is already lowered.
            with MLIR_PASSES.closed():
                source = str(self.theirs["llir"](module, metadata))
            self.outcomes[source] = outcome
        return source

    def amdgcn(self, source: str, metadata: dict[str, Any]) -> str | bytes:
        outcome = self.outcome(source)
        if isinstance(outcome, wavec.Error):
            if self.strict:
                raise outcome
            assembly = self.theirs["amdgcn"](source, metadata)
            warnings.warn(f"wavec left `{metadata['name']}` to LLVM: {outcome}", FallbackWarning, stacklevel=1)
            metadata["wavec"] = None
            return assembly
        code_object, listing = outcome[0], outcome[1] or _listing.placeholder(self.settings)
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


def enable(*, strict: bool = False, llvm_optimiser: bool = False) -> None:
    """Makes Triton optimise and compile for AMD GPUs with wavec, from now on.

    Args:
        strict: A kernel that wavec refuses raises `wavec.Error`. Otherwise it goes to LLVM, with a `FallbackWarning`.
        llvm_optimiser: LLVM optimises each kernel first, and wavec takes the result.
    """
    global _hook
    disable()
    LLVM_OPTIMISER.install()
    MLIR_PASSES.install()
    _listing.install()
    _hook = knobs.runtime.add_stages_inspection_hook = Hook(strict, llvm_optimiser)


def disable() -> None:
    """Gives optimisation and code generation back to LLVM."""
    if _hook is not None:
        # A later hook may have chained this one, and will go on calling it.
        _hook.is_on = False
        if knobs.runtime.add_stages_inspection_hook is _hook:
            knobs.runtime.add_stages_inspection_hook = _hook.previous
