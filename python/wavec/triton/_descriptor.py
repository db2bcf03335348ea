"""The descriptor that gfx1250's tensor data mover reads, as a kernel of Triton's expects it from the host."""

from collections.abc import Mapping, Sequence
from typing import Any

# For up to two dimensions, and for more.
SHORT_BYTES, LONG_BYTES = 48, 80
# The first bit of each field, innermost dimension first. That one has no stride.
EXTENTS = (176, 208, 384, 416, 560)
TILES = (240, 256, 272, 496, 592)
STRIDES = (288, 336, 448, 512)
IS_ON, ADDRESS, IS_IMAGE, ELEMENT_SIZE, IS_PADDED, PAD_INTERVAL, PAD_AMOUNT = 0, 64, 127, 144, 148, 150, 153


def share_of_a_warp(block: Sequence[int], warps: int) -> list[int]:
    """The warps split the outermost dimension as far as it goes, and then the next."""
    share = []
    for size in block:
        parts = min(warps, 1 << size.bit_length() - 1)
        share.append(-(-size // parts))
        warps //= parts
    return share


def tensor_descriptor(
    address: int, shape: Sequence[int], strides: Sequence[int], tile: Mapping[str, Any], warps: int
) -> bytes:
    element_bits = tile["elem_bits"]
    fields = {IS_ON: 1, ADDRESS: address, IS_IMAGE: 1, ELEMENT_SIZE: (element_bits // 8).bit_length() - 1}
    for padding in tile.get("interval_padding_pairs", ()):
        interval, amount = (elements * element_bits // 32 for elements in padding)
        if interval and amount:
            fields |= {IS_PADDED: 1, PAD_INTERVAL: interval.bit_length() - 2, PAD_AMOUNT: amount - 1}
    fields |= zip(EXTENTS, reversed(shape), strict=False)
    fields |= zip(TILES, reversed(share_of_a_warp(tile["block_size"], warps)), strict=False)
    fields |= zip(STRIDES, reversed(strides[:-1]), strict=False)
    bits = sum(int(value) << first for first, value in fields.items())
    return bits.to_bytes(SHORT_BYTES if len(shape) <= 2 else LONG_BYTES, "little")
