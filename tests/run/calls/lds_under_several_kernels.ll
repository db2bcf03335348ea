; A callee's variable, each kernel's own and dynamic LDS never overlap.
; run: --kernel small --block 1 --lds 4 out:i32:3
; expect: 1 2 3
; run: --kernel large --block 1 --lds 4 out:i32:3
; expect: 1 4 3
@shared = internal addrspace(3) global i32 poison
@one = internal addrspace(3) global i32 poison
@many = internal addrspace(3) global [9 x i32] poison
@dynamic = external addrspace(3) global [0 x i32]

define internal void @report(ptr addrspace(1) %out, ptr addrspace(3) %own) noinline {
  store volatile i32 1, ptr addrspace(3) @shared
  store volatile i32 3, ptr addrspace(3) @dynamic
  %a = load volatile i32, ptr addrspace(3) @shared
  %b = load volatile i32, ptr addrspace(3) %own
  %c = load volatile i32, ptr addrspace(3) @dynamic
  %x = insertelement <3 x i32> poison, i32 %a, i32 0
  %y = insertelement <3 x i32> %x, i32 %b, i32 1
  %z = insertelement <3 x i32> %y, i32 %c, i32 2
  store <3 x i32> %z, ptr addrspace(1) %out, align 4
  ret void
}

define amdgpu_kernel void @small(ptr addrspace(1) %out) {
  store volatile i32 2, ptr addrspace(3) @one
  call void @report(ptr addrspace(1) %out, ptr addrspace(3) @one)
  ret void
}

define amdgpu_kernel void @large(ptr addrspace(1) %out) {
  %last = getelementptr i32, ptr addrspace(3) @many, i32 8
  store volatile i32 4, ptr addrspace(3) %last
  call void @report(ptr addrspace(1) %out, ptr addrspace(3) %last)
  ret void
}
