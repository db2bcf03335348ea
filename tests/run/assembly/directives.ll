; 1, doubled twice by a repeat, plus 3 and 5 from a list, plus 16 from the one branch that holds, plus 32 from a macro.
; The raw word is `s_nop 1`.
; run: --block 1 out:i32:1
; expect: 60
; asm: s_nop 1
define amdgpu_kernel void @count(ptr addrspace(1) %out) {
  %total = call i32 asm "
    .set rounds, 2
    .macro add amount, times=1
      .rept \\times
        s_add_u32 $0, $0, \\amount
      .endr
    .endm
    s_mov_b32 $0, 1
    .p2align 4
    .rept rounds
      s_lshl_b32 $0, $0, 1
    .endr
    .irp step, 3, 5
      add \\step
    .endr
    .if rounds > 2 || rounds == 0
      add 100
    .elseif rounds == 2
      add 16
    .else
      add 200
    .endif
    add 8, rounds * 2
    .long 0xbf800001", "=s,~{scc}"()
  store i32 %total, ptr addrspace(1) %out
  ret void
}
