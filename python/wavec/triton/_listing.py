"""Prints a kernel's assembly when someone reads `kernel.asm["amdgcn"]`. Until then Triton keeps a note in its place."""

import json
from typing import Any

from triton.compiler import compiler

from wavec._compile import Settings, compile_with

NOTE = '; wavec prints this for kernel.asm["amdgcn"], and writes it out with TRITON_KERNEL_DUMP=1.\n; '


def placeholder(settings: Settings) -> str:
    return NOTE + json.dumps([settings.cpu, settings.features, settings.fp_contract, settings.debug])


class Forms(compiler.AsmDict):
    """Every way to read a value goes through `__getitem__`."""

    def __getitem__(self, form: str) -> Any:
        text = super().__getitem__(form)
        if form == "amdgcn" and text.startswith(NOTE):
            settings = Settings(*json.loads(text.removeprefix(NOTE)))._replace(emit="asm")
            text = self[form] = compile_with(self["llir"].encode(), settings)[0].decode()
        return text

    def __iter__(self) -> Any:
        """Without its own, `dict(forms)` would copy the values as they are."""
        return super().__iter__()

    def get(self, form: str, default: Any = None) -> Any:
        return self[form] if form in self else default  # noqa: SIM401

    def copy(self) -> dict[str, Any]:
        return dict(self)

    def items(self) -> Any:
        return self.copy().items()

    def values(self) -> Any:
        return self.copy().values()


def install() -> None:
    compiler.AsmDict = Forms
