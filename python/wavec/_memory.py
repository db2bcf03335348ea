"""NumPy arrays as the emulator's buffers. Arrays that overlap share one buffer, so they alias as on a GPU."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

# Kernels are specialised on whether a pointer is a multiple of this, so a shared buffer keeps each remainder.
ALIGNMENT = 16


@dataclass
class Region:
    """Addresses of this process, and the arguments that lie there."""

    start: int
    end: int
    arguments: list[int]

    @property
    def padding(self) -> int:
        return self.start % ALIGNMENT if len(self.arguments) > 1 else 0


class Memory:
    """The arrays of one launch, by the index of their argument."""

    def __init__(self, arrays: dict[int, Array]) -> None:
        for index, array in arrays.items():
            if array.dtype.hasobject or not array.dtype.isnative:
                raise TypeError(f"argument {index} has the dtype {array.dtype}, which a GPU cannot read")
        self.arrays = arrays
        self.regions: list[Region] = []
        for (start, end), index in sorted((bounds(array), index) for index, array in arrays.items()):
            if self.regions and start < self.regions[-1].end:
                self.regions[-1].end = max(self.regions[-1].end, end)
                self.regions[-1].arguments.append(index)
            else:
                self.regions.append(Region(start, end, [index]))
        self.pointers = {
            index: (number, region.padding + arrays[index].ctypes.data - region.start)
            for number, region in enumerate(self.regions)
            for index in region.arguments
        }
        self.contents = [bytes(region.padding) + bytes(view(region.start, region.end)) for region in self.regions]

    def write_back(self, results: list[bytes]) -> None:
        """Writes only the bytes that the kernel changed, since another thread may own those between them.

        Changes nothing if the kernel wrote to an array that is read-only.
        """
        writes = []
        for region, before, after in zip(self.regions, self.contents, results, strict=True):
            if before == after:
                continue
            old, new = (np.frombuffer(each, np.uint8)[region.padding :] for each in (before, after))
            changed = old != new
            is_read_only = not any(self.arrays[index].flags.writeable for index in region.arguments)
            for index in region.arguments:
                start, end = bounds(self.arrays[index])
                part = slice(start - region.start, end - region.start)
                if self.arrays[index].flags.writeable:
                    writes.append((np.frombuffer(view(start, end), np.uint8), new[part], changed[part]))
                elif is_read_only and changed[part].any():
                    raise ValueError(f"the kernel wrote to argument {index}, which is a read-only array")
        for place, values, chosen in writes:
            np.copyto(place, values, where=chosen)


def bounds(array: Array) -> tuple[int, int]:
    """The first address of any element, and the one after the last."""
    first = array.ctypes.data
    if array.size == 0:
        return first, first
    reaches = [(length - 1) * stride for length, stride in zip(array.shape, array.strides, strict=True)]
    below, above = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
    return first + below, first + above + array.itemsize


def view(start: int, end: int) -> memoryview:
    return memoryview((ctypes.c_ubyte * (end - start)).from_address(start))
