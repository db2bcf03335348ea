; A value that differs between lanes keeps each lane's own under `r`, `X`, `s` and a tie to `r`. Under `s`, an
; instruction that can only read an SGPR gets the first lane's.
; run: --block 3 in:i32:5,5,5 out:i32:3
; expect: 12 16 20
define amdgpu_kernel void @sum(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %five = load i32, ptr addrspace(1) %from
  %a = call i32 asm "v_mov_b32 $0, $1", "=v,r"(i32 %lane)
  %b = call i32 asm "v_mov_b32 $0, $1", "=v,X"(i32 %lane)
  %c = call i32 asm "v_mov_b32 $0, $1", "=v,s"(i32 %lane)
  %d = call i32 asm sideeffect "", "=r,0"(i32 %lane)
  %e = call i32 asm "s_add_u32 $0, $1, $2", "=s,s,X,~{scc}"(i32 %five, i32 7)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %abcd = add i32 %ab, %cd
  %all = add i32 %abcd, %e
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %all, ptr addrspace(1) %to
  ret void
}
