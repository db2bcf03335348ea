; An entry holds the distance from the table's start to what it names.
; run: --block 1 in:i32:0,12,0,77 out:i32:1
; expect: 77
define amdgpu_kernel void @entry(ptr %table, ptr addrspace(1) %out) {
  %from = call ptr @llvm.load.relative.i32(ptr %table, i32 4)
  %value = load i32, ptr %from
  store i32 %value, ptr addrspace(1) %out
  ret void
}
