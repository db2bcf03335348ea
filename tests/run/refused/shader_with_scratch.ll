; error: a shader with scratch memory is not supported
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @spills(i32 %value) {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %value, ptr addrspace(5) %slot
  ret void
}
