; Element `1 - i` of an LDS or a global array. Without the constant, the address is below the LDS aperture.
; options: -O0
; run: --block 4 in:i32:10,20 out:i32:4
; expect: 41 40 20 10
@shared = internal addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @either(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  %mark = add i32 %lane, 40
  store i32 %mark, ptr addrspace(3) %own
  %is.shared = icmp ult i32 %lane, 2
  %global = addrspacecast ptr addrspace(1) %in to ptr
  %array = select i1 %is.shared, ptr addrspacecast (ptr addrspace(3) @shared to ptr), ptr %global
  %i = and i32 %lane, 1
  %wide = zext i32 %i to i64
  %minus = sub i64 0, %wide
  %before = getelementptr i32, ptr %array, i64 %minus
  %element = getelementptr i32, ptr %before, i64 1
  %value = load i32, ptr %element
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %value, ptr addrspace(1) %to
  ret void
}
