; Three vectors of 256 are live at once. The assembly's operands stay among the first 256 VGPRs, and a write of the mode
; comes between two uses of the others.
; targets: gfx1250
; options:
; options: --max-vgprs 512
; asm: s_set_vgpr_msb
; run: --block 2 out:u32:2
; expect: 1951488 4827904
define amdgpu_kernel void @wide(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,32" {
  %slots = alloca [3 x <256 x i32>], align 16, addrspace(5)
  %second = getelementptr <256 x i32>, ptr addrspace(5) %slots, i32 1
  %third = getelementptr <256 x i32>, ptr addrspace(5) %slots, i32 2
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %factor = add i32 %lane, 1
  %one = bitcast i32 %factor to <1 x i32>
  %factors = shufflevector <1 x i32> %one, <1 x i32> poison, <256 x i32> zeroinitializer
  %steps = call <256 x i32> @llvm.stepvector()
  %scaled = mul <256 x i32> %steps, %factors
  %x = add <256 x i32> %scaled, splat (i32 1)
  %y = add <256 x i32> %scaled, splat (i32 8)
  %z = add <256 x i32> %scaled, splat (i32 4)
  store volatile <256 x i32> %x, ptr addrspace(5) %slots, align 16
  store volatile <256 x i32> %y, ptr addrspace(5) %second, align 16
  store volatile <256 x i32> %z, ptr addrspace(5) %third, align 16
  %a = load volatile <256 x i32>, ptr addrspace(5) %slots, align 16
  %b = load volatile <256 x i32>, ptr addrspace(5) %second, align 16
  %c = load volatile <256 x i32>, ptr addrspace(5) %third, align 16
  %mode = call i32 @llvm.get.fpmode.i32()
  call void @llvm.set.fpmode.i32(i32 %mode)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %last = extractelement <256 x i32> %c, i32 255
  %copy = call i32 asm "v_mov_b32 $0, $1", "=v,v"(i32 %last)
  %same = insertelement <256 x i32> %c, i32 %copy, i32 255
  %mixed = xor <256 x i32> %a, %b
  %product = mul <256 x i32> %mixed, %same
  %terms = add <256 x i32> %product, %a
  %sum = call i32 @llvm.vector.reduce.add(<256 x i32> %terms)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
