"""Kernels for the tests and for scripts/frameworks.py."""

import triton
import triton.language as tl
from triton.compiler import ASTSource


@triton.jit
def saxpy(a, x, y, n, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = places < n
    tl.store(y + places, a * tl.load(x + places, mask=inside) + tl.load(y + places, mask=inside), mask=inside)


@triton.jit
def softmax(x, y, n, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places = tl.program_id(0) * n + columns
    row = tl.load(x + places, mask=columns < n, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(y + places, powers / tl.sum(powers), mask=columns < n)


@triton.jit
def matmul(x, y, out, n, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, n, 32):
        inner = start + tl.arange(0, 32)
        total = tl.dot(tl.load(x + rows * n + inner[None, :]), tl.load(y + inner[:, None] * n + columns), total)
    tl.store(out + rows * n + columns, total.to(tl.float16))


@triton.jit
def attention(queries, keys, values, out, n, BLOCK: tl.constexpr):
    tile = tl.arange(0, BLOCK)[:, None] * 64 + tl.arange(0, 64)[None, :]
    own = tl.program_id(0) * BLOCK * 64 + tile
    query = tl.load(queries + own)
    most = tl.full((BLOCK,), -float("inf"), tl.float32)
    weight = tl.zeros((BLOCK,), tl.float32)
    total = tl.zeros((BLOCK, 64), tl.float32)
    for start in range(0, n, BLOCK):
        scores = tl.dot(query, tl.load(keys + start * 64 + tile).T) / 8
        new_most = tl.maximum(most, tl.max(scores, 1))
        powers = tl.exp(scores - new_most[:, None])
        decay = tl.exp(most - new_most)
        weight = weight * decay + tl.sum(powers, 1)
        total = tl.dot(powers.to(tl.float16), tl.load(values + start * 64 + tile), total * decay[:, None])
        most = new_most
    tl.store(out + own, (total / weight[:, None]).to(tl.float16))


def source(name):
    """A kernel for `triton.compile`, specialised as a launch with aligned tensors would be."""
    kernel, pointer, block = {
        "softmax": (softmax, "*fp32", 4096),
        "matmul": (matmul, "*fp16", 128),
        "attention": (attention, "*fp16", 64),
    }[name]
    signature = {parameter: pointer for parameter in kernel.arg_names} | {"n": "i32", "BLOCK": "constexpr"}
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(signature) - 1)}
    return ASTSource(kernel, signature, {"BLOCK": block}, aligned)
