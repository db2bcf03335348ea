; In a wave of 32 this load gives two dwords.
; targets: gfx1201
; error: `llvm.amdgcn.global.load.tr.b64` is not supported, with these operands and this target
define i32 @transposed(ptr addrspace(1) %from) {
  %bytes = call i32 @llvm.amdgcn.global.load.tr.b64.i32(ptr addrspace(1) %from)
  ret i32 %bytes
}
