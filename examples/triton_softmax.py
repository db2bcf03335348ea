"""Tests a Triton kernel with no GPU: wavec compiles it for an MI300, and the emulator runs that code."""

import numpy as np
import triton
import triton.language as tl

import wavec.triton


@triton.jit
def softmax(source, result, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places = tl.program_id(0) * width + columns
    row = tl.load(source + places, mask=columns < width, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(result + places, powers / tl.sum(powers), mask=columns < width)


x = np.random.default_rng(0).standard_normal((4, 300), np.float32)
y = np.empty_like(x)

wavec.triton.enable(strict=True)
with wavec.triton.emulate("gfx942") as reports:
    softmax[(4,)](x, y, 300, BLOCK=512)

np.testing.assert_allclose(y, np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), rtol=1e-5)
print(f"right, in {reports[0].instructions} instructions")
