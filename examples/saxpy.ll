; out[i] = a * x[i] + y[i], with one work-item for each i below n.
; run: --block 8 i32:4 f32:2 in:f32:1,2,3,4 in:f32:10,20,30,40 out:f32:4
; expect: 12 24 36 48
define amdgpu_kernel void @saxpy(i32 %n, float %a, ptr addrspace(1) %x, ptr addrspace(1) %y, ptr addrspace(1) %out) {
entry:
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %work, label %done

work:
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i32 %i
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i32 %i
  %out.at = getelementptr inbounds float, ptr addrspace(1) %out, i32 %i
  %x.i = load float, ptr addrspace(1) %x.at
  %y.i = load float, ptr addrspace(1) %y.at
  %sum = call float @llvm.fma.f32(float %a, float %x.i, float %y.i)
  store float %sum, ptr addrspace(1) %out.at
  br label %done

done:
  ret void
}
