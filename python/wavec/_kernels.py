"""What a host must know to launch the kernels of a code object."""

from dataclasses import dataclass

from wavec import _native


@dataclass(frozen=True)
class Parameter:
    """A place in a kernel's argument segment, in bytes."""

    name: str | None
    kind: str
    """`value`, `buffer`, `local` for a pointer to LDS, or `handle` for an object of the runtime's."""
    offset: int
    size: int


@dataclass(frozen=True)
class Kernel:
    """One kernel of a code object."""

    name: str
    cpu: str
    wave_size: int
    parameters: tuple[Parameter, ...]
    """Without the hidden arguments, which a runtime adds."""
    argument_bytes: int
    max_block_size: int
    required_block: tuple[int, int, int] | None
    sgprs: int
    vgprs: int
    lds_bytes: int
    """For each workgroup, without what the launch adds."""
    scratch_bytes: int
    """For each lane."""


def kernels(code_object: bytes) -> list[Kernel]:
    """Lists the kernels of a code object from any compiler."""
    found = _native.kernels(code_object)
    for fields in found:
        fields["parameters"] = tuple(Parameter(*each) for each in fields["parameters"])
    return [Kernel(**fields) for fields in found]
