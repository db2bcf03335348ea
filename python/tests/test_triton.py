import warnings

import numpy as np
import pytest
import triton
import triton.language as tl
import triton_kernels as kernels
from triton.backends.compiler import GPUTarget

import wavec
import wavec.triton
from wavec.triton import emulate

CPUS = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]
MI300 = GPUTarget("hip", "gfx942", 64)


@pytest.fixture(autouse=True)
def with_wavec():
    wavec.triton.enable(strict=True)
    yield
    wavec.triton.disable()


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(dtype)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=-1, keepdims=True)


def test_the_example(root, python):
    assert python(root / "examples/triton_softmax.py").startswith("right")


@pytest.mark.parametrize("cpu", CPUS)
def test_matmul(cpu):
    x, y, out = normal(3, 64, 64, dtype=np.float16)
    with emulate(cpu):
        kernel = kernels.matmul[(2, 2)](x, y, out, 64, BLOCK=32)
    assert kernel.metadata.wavec == wavec.__version__ and f"--{cpu}" in kernel.asm["amdgcn"]
    assert "buffer_load" in kernel.asm["amdgcn"], "small tensors are specialised, as on a GPU"
    np.testing.assert_allclose(out, x.astype(float) @ y.astype(float), rtol=2e-3, atol=1e-3)


@pytest.mark.parametrize("cpu", ["gfx942", "gfx1201"])
def test_attention(cpu):
    queries, keys, values, out = normal(4, 64, 64, dtype=np.float16)
    with emulate(cpu):
        kernels.attention[(2,)](queries, keys, values, out, 64, BLOCK=32)
    np.testing.assert_allclose(out, softmax(queries.astype(float) @ keys.T / 8) @ values, atol=3e-3)


def test_fusion_follows_triton_s_option():
    x = np.float32([1 + 2**-12])
    for is_fused, residue in [(True, 2**-24), (False, 0)]:
        y = np.float32([-(1 + 2**-11)])
        with emulate("gfx1100"):
            kernels.saxpy[(1,)](float(x[0]), x, y, 1, BLOCK=64, enable_fp_fusion=is_fused)
        assert y[0] == residue


def test_one_array_may_be_passed_twice_and_an_empty_grid_does_nothing():
    x = np.arange(100, dtype=np.float32)
    with emulate("gfx942") as reports:
        kernels.saxpy[lambda meta: (triton.cdiv(100, meta["BLOCK"]),)](2.0, x, y=x, n=100, BLOCK=64)
        kernels.saxpy[(0,)](2.0, x, x, 100, BLOCK=64)
    assert x.tolist() == list(range(0, 300, 3)) and len(reports) == 1


@triton.jit
def store_each(out, pair, wide, half: tl.float16, flag, nothing):
    for index in tl.static_range(2):
        tl.store(out + index, pair[index])
    tl.store(out + 2, wide)
    tl.store(out + 3, half)
    tl.store(out + 4, flag)


def test_scalars_and_tuples():
    out = np.zeros(5)
    with emulate("gfx942"):
        store_each[(1,)](out, (-3, 0.25), 2**40, 1.5, True, None)
    assert out.tolist() == [-3, 0.25, 2**40, 1.5, 1]


def test_a_kernel_s_mistake_is_a_fault_at_its_source_line():
    with emulate("gfx942"), pytest.raises(wavec.FaultError, match=r"triton_kernels\.py:\d+") as caught:
        kernels.saxpy[(2,)](2.0, normal(100), normal(100), 128, BLOCK=64)
    assert caught.value.kind == "out-of-bounds"


@triton.jit
def dual_of_one_parity(out):
    pair: tl.constexpr = """v_mov_b32 v20, 1.0
        v_mov_b32 v22, 2.0
        v_dual_mov_b32 v24, v20 :: v_dual_mov_b32 v25, v22
        v_add_f32 $0, v24, v25"""
    clobbers: tl.constexpr = "=v,~{v20},~{v22},~{v24},~{v25}"
    tl.store(out, tl.inline_asm_elementwise(pair, clobbers, [], tl.float32, is_pure=False, pack=1))


def test_a_hazard_that_llvm_misses_is_cured_by_wavec_and_a_warning_in_llvm_s_code():
    ours, theirs = np.zeros((2, 1), np.float32)
    with emulate("gfx1100"), warnings.catch_warnings():
        warnings.simplefilter("error")
        dual_of_one_parity[(1,)](ours)
    wavec.triton.disable()
    with emulate("gfx1100"), pytest.warns(wavec.triton.HazardWarning, match="dual-source-parity"):
        dual_of_one_parity[(1,)](theirs)
    assert ours == theirs == 3


def test_the_autotuner_chooses_by_modelled_cycles():
    configs = [triton.Config({"BLOCK": block}, num_warps=1) for block in (4, 512)]
    tuned = triton.autotune(configs, key=["n"], restore_value=["y"])(kernels.saxpy)
    x, y = np.ones((2, 512), np.float32)
    with emulate("gfx942"):
        tuned[lambda meta: (512 // meta["BLOCK"],)](2.0, x, y, 512)
    assert tuned.best_config.kwargs["BLOCK"] == 512 and (y == 3).all()


def test_each_compiler_has_its_own_cache_and_runs_on_the_emulator():
    x, compiled = normal(2, 100), []
    for switch in [wavec.triton.enable, wavec.triton.disable]:
        switch()
        y = np.empty_like(x)
        with emulate("gfx1100"):
            compiled.append(kernels.softmax[(2,)](x, y, 100, BLOCK=128))
        np.testing.assert_allclose(y, softmax(x), rtol=1e-5)
    assert [hasattr(kernel.metadata, "wavec") for kernel in compiled] == [True, False]
    wavec.triton.enable()
    assert wavec.__version__ in triton.knobs.runtime.add_stages_inspection_hook()[0]


def test_a_refused_kernel_goes_to_llvm_with_one_warning_unless_strict(refused):
    wavec.triton.enable()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        kernel = triton.compile(kernels.source("softmax"), refused)
        triton.compile(kernels.source("softmax"), refused)
    [warning] = [each for each in caught if each.category is wavec.triton.FallbackWarning]
    assert "`softmax`" in str(warning.message) and "`gfx1299` is none of" in str(warning.message)
    assert kernel.metadata.wavec is None and kernel.asm["hsaco"].startswith(b"\x7fELF")
    wavec.triton.enable(strict=True)
    with pytest.raises(wavec.UnsupportedError):
        triton.compile(kernels.source("softmax"), refused)


def test_assembly_is_printed_only_when_it_is_read(monkeypatch):
    wavec.triton.enable(strict=True)
    kernel = triton.compile(kernels.source("softmax"), MI300)
    [stored] = [path for name, path in kernel.metadata_group.items() if name.endswith(".amdgcn")]
    with open(stored) as file:
        assert "s_endpgm" not in file.read()
    from_cache = triton.compile(kernels.source("softmax"), MI300)
    monkeypatch.setenv("TRITON_ALWAYS_COMPILE", "1")
    monkeypatch.setenv("AMDGCN_ENABLE_DUMP", "1")
    printed = triton.compile(kernels.source("softmax"), MI300)
    assert "s_endpgm" in dict.get(printed.asm, "amdgcn")
    assert kernel.asm["amdgcn"] == dict(from_cache.asm.items())["amdgcn"] == printed.asm["amdgcn"]


def test_an_earlier_hook_still_runs_and_its_edited_assembly_is_assembled(monkeypatch):
    def rename(*arguments):
        if arguments:
            stages = arguments[1]
            amdgcn = stages["amdgcn"]
            stages["amdgcn"] = lambda *given: amdgcn(*given).replace("softmax", "renamed")
        return "rename", "rename"

    wavec.triton.disable()
    monkeypatch.setattr(triton.knobs.runtime, "add_stages_inspection_hook", rename)
    wavec.triton.enable(strict=True)
    kernel = triton.compile(kernels.source("softmax"), MI300)
    assert kernel.metadata.wavec and wavec.kernels(kernel.asm["hsaco"])[0].name == "renamed"
    wavec.triton.disable()
    assert triton.knobs.runtime.add_stages_inspection_hook is rename
