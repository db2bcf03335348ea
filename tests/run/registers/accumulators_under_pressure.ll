; More accumulators than VGPRs: some live in AGPRs, or in scratch, and come back whole for the sum.
; targets: gfx90a gfx942 gfx950
; options: -O0
; options: -O0 --max-vgprs 128
; run: --block 64 out:i32:64 i32:3
; expect: 4320*64
define amdgpu_kernel void @accumulate(ptr addrspace(1) %out, i32 %rounds) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a0 = phi <32 x float> [ zeroinitializer, %entry ], [ %b0, %loop ]
  %a1 = phi <32 x float> [ zeroinitializer, %entry ], [ %b1, %loop ]
  %a2 = phi <32 x float> [ zeroinitializer, %entry ], [ %b2, %loop ]
  %a3 = phi <32 x float> [ zeroinitializer, %entry ], [ %b3, %loop ]
  %a4 = phi <32 x float> [ zeroinitializer, %entry ], [ %b4, %loop ]
  %a5 = phi <32 x float> [ zeroinitializer, %entry ], [ %b5, %loop ]
  %a6 = phi <32 x float> [ zeroinitializer, %entry ], [ %b6, %loop ]
  %a7 = phi <32 x float> [ zeroinitializer, %entry ], [ %b7, %loop ]
  %a8 = phi <32 x float> [ zeroinitializer, %entry ], [ %b8, %loop ]
  %b0 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 1.0, <32 x float> %a0, i32 0, i32 0, i32 0)
  %b1 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 2.0, <32 x float> %a1, i32 0, i32 0, i32 0)
  %b2 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 3.0, <32 x float> %a2, i32 0, i32 0, i32 0)
  %b3 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 4.0, <32 x float> %a3, i32 0, i32 0, i32 0)
  %b4 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 5.0, <32 x float> %a4, i32 0, i32 0, i32 0)
  %b5 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 6.0, <32 x float> %a5, i32 0, i32 0, i32 0)
  %b6 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 7.0, <32 x float> %a6, i32 0, i32 0, i32 0)
  %b7 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 8.0, <32 x float> %a7, i32 0, i32 0, i32 0)
  %b8 = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x1f32(float 1.0, float 9.0, <32 x float> %a8, i32 0, i32 0, i32 0)
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %exit

exit:
  %s1 = fadd <32 x float> %b0, %b1
  %s2 = fadd <32 x float> %s1, %b2
  %s3 = fadd <32 x float> %s2, %b3
  %s4 = fadd <32 x float> %s3, %b4
  %s5 = fadd <32 x float> %s4, %b5
  %s6 = fadd <32 x float> %s5, %b6
  %s7 = fadd <32 x float> %s6, %b7
  %s8 = fadd <32 x float> %s7, %b8
  %sum = call float @llvm.vector.reduce.fadd.v32f32(float 0.0, <32 x float> %s8)
  %total = fptosi float %sum to i32
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %total, ptr addrspace(1) %to
  ret void
}
