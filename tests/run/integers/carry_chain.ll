; An overflowing add, then zero with its carry: the second carry is not the first.
; options: -O0
; run: --block 4 in:i32:-1,-1,-1,0,-1,1,3,4 out:i32:16
; expect: -1 1 0 0 -1 0 0 0 1 1 0 0 7 0 0 0
define amdgpu_kernel void @carries(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %lane
  %pair = load <2 x i32>, ptr addrspace(1) %from
  %a = extractelement <2 x i32> %pair, i32 0
  %b = extractelement <2 x i32> %pair, i32 1
  %first = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %sum = extractvalue { i32, i1 } %first, 0
  %carry = extractvalue { i32, i1 } %first, 1
  %carry.in = zext i1 %carry to i32
  %second = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %sum, i32 %carry.in)
  %total = extractvalue { i32, i1 } %second, 0
  %again = extractvalue { i32, i1 } %second, 1
  %carry.out = zext i1 %again to i32
  %r0 = insertelement <4 x i32> zeroinitializer, i32 %total, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %carry.in, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %carry.out, i32 2
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
  store <4 x i32> %r2, ptr addrspace(1) %to
  ret void
}
