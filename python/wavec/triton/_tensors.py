"""A launch's arguments: NumPy arrays, PyTorch's tensors, descriptors and numbers."""

import gc
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

import wavec
from wavec._memory import Array, bounds
from wavec.triton._descriptor import tensor_descriptor

SCALAR_TYPES = {"i1": "?", "u1": "?", "fp16": "f2", "fp32": "f4", "f32": "f4", "fp64": "f8"} | {
    f"{sign}{8 * size}": f"{sign}{size}" for sign in "iu" for size in (1, 2, 4, 8)
}

Span = tuple[int, int]
"""The first address, and the one after the last."""


class Tensor(Array):
    """An array with the methods that Triton asks of a tensor."""

    def data_ptr(self) -> int:
        return self.ctypes.data

    def zero_(self) -> None:
        self.fill(0)

    def clone(self) -> "Tensor":
        return self.copy()

    def copy_(self, other: Array) -> None:
        np.copyto(self, other)


def as_tensors(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(Tensor)
    if isinstance(value, tuple):
        items = [as_tensors(item) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    return value


def is_torch_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    # Not `isinstance`, which asks every object that the collector knows for its `__class__`.
    return torch is not None and issubclass(type(value), torch.Tensor)


def unwrapped(value: Any) -> Any:
    """The tensor behind what `triton.reinterpret` gives."""
    while not isinstance(value, np.ndarray) and hasattr(value, "base"):
        value = value.base
    return value


def storage(tensor: Any) -> Span:
    """As on a GPU, a kernel may go from a view to the rest of its allocation."""
    whole = tensor.untyped_storage()
    return whole.data_ptr(), whole.data_ptr() + whole.nbytes()


def is_within_2gb(tensor: Any) -> bool:
    """Whether Triton may reach all of it by buffer instructions."""
    if hasattr(tensor, "ptr_range"):
        return bool(tensor.ptr_range() < 2**31)
    if not (isinstance(tensor, np.ndarray) or is_torch_tensor(tensor)):
        return False
    start, end = bounds(tensor) if isinstance(tensor, np.ndarray) else storage(tensor)
    return end - start < 2**31


class Arguments:
    """What the code object takes, and the PyTorch tensors that it points into."""

    def __init__(self, signature: tuple[Any, ...], values: Iterable[Any], metadata: Any) -> None:
        self.tensors: list[Any] = []
        self.shared_arrays: list[Array] = []
        self.warps = metadata.num_warps
        self.tiles = iter(getattr(metadata, "tensordesc_meta", None) or ())
        self.values = list(self.flatten(signature, values))

    def flatten(self, kind: Any, value: Any) -> Iterator[Any]:
        """`kind` is the parameter's type in Triton's signature."""
        if isinstance(kind, tuple):
            for inner_kind, item in zip(kind, value, strict=True):
                yield from self.flatten(inner_kind, item)
        elif kind in SCALAR_TYPES:
            yield np.asarray(value).astype(SCALAR_TYPES[kind])[()]
        elif kind == "bf16":
            yield np.uint16(np.float32(value).view(np.uint32) >> 16)
        elif kind.startswith("tensordesc"):
            yield from self.descriptor(value)
        elif kind.startswith("*"):
            yield self.pointer(value)
        elif kind != "constexpr":
            raise TypeError(f"the emulator takes no argument of the type {kind}")

    def pointer(self, value: Any) -> Array | wavec.Pointer | None:
        if value is None or isinstance(value, int):
            return wavec.Pointer(value) if value else None
        tensor = unwrapped(value)
        if isinstance(tensor, np.ndarray):
            return tensor
        if not is_torch_tensor(tensor) or tensor.untyped_storage().device.type != "cpu":
            raise TypeError(f"the emulator takes NumPy arrays and tensors on the CPU, not this {type(value).__name__}")
        self.tensors.append(tensor)
        return wavec.Pointer(value.data_ptr())

    def descriptor(self, value: Any) -> Iterator[Any]:
        """The hardware's descriptor, or its parts where there is none; then the shape and the strides."""
        base = self.pointer(value.base)
        if tile := next(self.tiles, None):
            # The descriptor holds an address, so the kernel must see the array where it is.
            self.shared_arrays += [base] if isinstance(base, np.ndarray) else []
            address = base.ctypes.data if isinstance(base, np.ndarray) else base or 0
            yield tensor_descriptor(address, value.shape, value.strides, tile, self.warps)
        else:
            yield from [base, *map(np.int64, [*value.shape, *value.strides]), np.bool_(value.padding == "nan")]
            if hasattr(value, "round_f32_to_tf32"):
                yield np.bool_(value.round_f32_to_tf32)
        yield from [*map(np.int32, value.shape), *map(np.int64, value.strides)]

    def spans(self) -> list[Span]:
        """Those that overlap are joined."""
        joined: list[Span] = []
        for start, end in sorted([*map(storage, self.tensors), *map(bounds, self.shared_arrays)]):
            if joined and start < joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined

    def add_tensors_pointed_to(self) -> bool:
        """Finds the tensors whose addresses the arguments hold as integers. Returns whether any is new."""
        wide = [tensor for tensor in self.tensors if tensor.element_size() == 8 and not tensor.is_floating_point()]
        held = [tensor.detach().numpy().ravel() for tensor in wide]
        held += [np.array([each]) for each in self.values if isinstance(each, wavec.Pointer | np.int64 | np.uint64)]
        addresses = np.unique(np.concatenate([np.zeros(0, np.uint64), *(each.astype(np.uint64) for each in held)]))
        known, count = set(map(storage, self.tensors)), len(self.tensors)
        for tensor in filter(is_torch_tensor, gc.get_objects()):
            if tensor.layout is sys.modules["torch"].strided and tensor.untyped_storage().device.type == "cpu":
                span = storage(tensor)
                first, last = np.searchsorted(addresses, np.array(span, np.uint64))
                if first < last and span not in known:
                    known.add(span)
                    self.tensors.append(tensor)
        return len(self.tensors) > count
