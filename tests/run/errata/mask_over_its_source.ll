; In wave64 a compare's mask must not start at the SGPR that it compares with, even where that is the SGPR's last use.
; targets: gfx1030 gfx1100 gfx1201
; run: --block 64 out:i32:64 i32:40 i32:7 i32:60
; expect: 0*8 1*32 0*21 1*3
define amdgpu_kernel void @bands(ptr addrspace(1) %out, i32 %below, i32 %above, i32 %top) "target-features"="+wavefrontsize64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %lane, %below
  %high = icmp ugt i32 %lane, %above
  %last = icmp ugt i32 %lane, %top
  %band = and i1 %low, %high
  %either = or i1 %band, %last
  %flag = zext i1 %either to i32
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %flag, ptr addrspace(1) %at
  ret void
}
