; Carries and selects in a row need no stall for an overwritten mask, and each still reads its own.
; targets: gfx1100
; options: --features +wavefrontsize64
; asm-not: depctr_va_vcc
; asm-not: depctr_va_sdst
; run: --block 2 in:i64:4294967295,5 out:i64:2
; expect: 12884901885 30
define amdgpu_kernel void @masks(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, ptr addrspace(1) %in, i32 %lane
  %x = load i64, ptr addrspace(1) %from
  %y = load volatile i64, ptr addrspace(1) %from
  %twice = add i64 %x, %y
  %is.small = icmp ult i64 %twice, 100
  %addend = select i1 %is.small, i64 20, i64 %x
  %sum = add i64 %twice, %addend
  %is.odd = icmp eq i64 %sum, 31
  %result = select i1 %is.odd, i64 0, i64 %sum
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %lane
  store i64 %result, ptr addrspace(1) %to
  ret void
}
