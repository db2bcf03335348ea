import pickle
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import wavec

COPY = """define amdgpu_kernel void @copy(ptr addrspace(1) %from, i32 %stride, ptr addrspace(1) %to) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = mul i32 %lane, %stride
  %source = getelementptr i32, ptr addrspace(1) %from, i32 %index
  %destination = getelementptr i32, ptr addrspace(1) %to, i32 %lane
  %x = load i32, ptr addrspace(1) %source
  store i32 %x, ptr addrspace(1) %destination
  ret void
}"""


@pytest.fixture
def copy():
    return wavec.compile(COPY, "gfx1100")


def test_the_manual_s_example(root, python, monkeypatch):
    monkeypatch.chdir(root)
    example = re.search(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.S)[1]
    assert python("-c", example) == "[12. 24. 36. 48.]\n"


def test_the_command_is_a_native_program_that_gives_the_same_bytes(copy):
    command = Path(sys.executable).with_name("wavec")
    assert not command.read_bytes().startswith(b"#!")
    assert subprocess.check_output([command, "compile", "-", "--cpu=gfx1100"], input=COPY.encode()) == copy
    assert subprocess.check_output([command, "--version"], text=True).split() == ["wavec", wavec.__version__]


def test_options_reach_the_compiler():
    source = "declare i32 @f()\n" + COPY.replace("load i32, ptr addrspace(1) %source", "call i32 @f()")
    library = "define i32 @f() { ret i32 4242 }"
    assembly = wavec.compile(source, "gfx1100", features="+wavefrontsize64", emit="asm", libraries=[library])
    assert b"0x1092" in assembly and b".amdhsa_wavefront_size32 0" in assembly


def test_debug_flags_come_from_the_keyword_or_the_environment(copy, monkeypatch):
    usual_key = wavec._compile.cache_key()
    monkeypatch.setenv("WAVEC_DEBUG", "--force-waits")
    assert wavec.compile(COPY, "gfx1100") != copy
    assert wavec._compile.cache_key() != usual_key
    assert wavec.compile(COPY, "gfx1100", debug="") == copy
    assert wavec.compile(COPY, "gfx1100", debug="--stop-after=licm").startswith(b"graph @")


def test_kernels(copy):
    [kernel] = wavec.kernels(copy)
    assert (kernel.name, kernel.cpu, kernel.wave_size) == ("copy", "gfx1100", 32)
    assert kernel.parameters[1:] == (wavec.Parameter("stride", "value", 8, 4), wavec.Parameter("to", "buffer", 16, 8))


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("\n  oops", wavec.InvalidError),
        ("\ndefine amdgpu_ps void @g() { ret void }", wavec.UnsupportedError),
        ("\n@g = global i99999 0", wavec.LimitError),
    ],
)
def test_an_error_has_a_class_and_a_place_and_crosses_processes(source, kind):
    with pytest.raises(kind) as caught:
        wavec.compile(source, "gfx942")
    error = pickle.loads(pickle.dumps(caught.value))
    assert type(error) is kind and error.line == 2 and str(error).startswith(f"2:{error.column}: ")


def test_other_threads_run_during_a_compile():
    source = "\n".join(COPY.replace("@copy", f"@copy{index}") for index in range(3000))
    finished = threading.Event()
    worker = threading.Thread(target=lambda: (wavec.compile(source, "gfx942", jobs=1), finished.set()))
    # With this interval, the interpreter changes threads only when one lets go of its lock.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        turns = 0
        while not finished.is_set():
            turns += 1
            time.sleep(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert turns > 0


def test_strided_and_reversed_arrays(copy):
    numbers, out = np.arange(8, dtype=np.int32), np.zeros(4, np.int32)
    report = wavec.run(copy, numbers[::-2], np.int32(-2), out, block=4)
    assert out.tolist() == [7, 5, 3, 1] and report.waves == 1


def test_arrays_that_overlap_alias(copy):
    numbers = np.arange(8, dtype=np.int32)
    wavec.run(copy, numbers[3:], np.int32(1), numbers[1:5], block=4)
    assert numbers.tolist() == [0, 3, 4, 5, 6, 5, 6, 7]


def test_a_run_writes_back_only_what_its_kernel_changed(copy, monkeypatch):
    numbers, run = np.arange(8, dtype=np.int32), wavec._native.run

    def run_beside_another_thread(*arguments):
        numbers[1::2] = -1
        return run(*arguments)

    monkeypatch.setattr(wavec._native, "run", run_beside_another_thread)
    wavec.run(copy, numbers[4::2], np.int32(0), numbers[::2], block=1)
    assert numbers.tolist() == [4, -1, 2, -1, 4, -1, 6, -1]


def test_a_fault_names_the_argument_and_changes_nothing(copy):
    numbers, out = np.arange(4, dtype=np.int32), np.full(4, 9, np.int32)
    with pytest.raises(wavec.FaultError, match="argument 2, which has 12 bytes") as caught:
        wavec.run(copy, numbers, np.int32(1), out[:3], block=4)
    assert caught.value.kind == "out-of-bounds" and out.tolist() == [9] * 4
    wavec.run(copy, numbers, np.int32(1), out[:3], block=4, allow=[caught.value.kind])
    assert out.tolist() == [0, 1, 2, 9]


def test_a_read_only_array_is_read_and_never_written(copy):
    constant, out = np.frombuffer(b"abcd", np.int32), np.zeros(1, np.int32)
    with pytest.raises(ValueError, match="argument 2, which is a read-only array"):
        wavec.run(copy, out, np.int32(1), constant, block=1)
    wavec.run(copy, constant, np.int32(1), out, block=1)
    assert out.tobytes() == b"abcd"


def test_arguments_that_would_be_misread_are_refused(copy):
    out = np.zeros(1, np.int32)
    for arguments, kind, message in [
        ((out, 1, out), TypeError, "argument 1 is of type int"),
        ((out.astype(">i4"), np.int32(1), out), TypeError, "argument 0 has the dtype >i4"),
        ((out, np.int64(1), out), wavec.InvalidError, "argument 1 takes 4 bytes, not 8"),
        ((out, np.int32(1)), wavec.InvalidError, "takes 3 arguments, not 2"),
    ]:
        with pytest.raises(kind, match=message):
            wavec.run(copy, *arguments, block=1)


def test_threads_and_memory(root, python):
    printed = python(root / "scripts/soak.py", "--compiles=1000", *root.glob("tests/run/*/*.ll"))
    assert "8 threads: 0 of" in printed
