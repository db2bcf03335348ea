; A trap that no lane reaches changes nothing, and on gfx1100 one that is reached would halt the wave.
; targets: gfx1100
; run: --block 2 out:i32:2
; expect: 5 5
; asm: s_sethalt
define void @require(i1 %holds) noinline {
  br i1 %holds, label %fine, label %fail
fail:
  call void @llvm.ubsantrap(i8 1)
  unreachable
fine:
  ret void
}

define amdgpu_kernel void @checked(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %fits = icmp ult i32 %lane, 2
  call void @require(i1 %fits)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 5, ptr addrspace(1) %at
  ret void
}
