; No kernel here has made room for the variable.
; asm: s_trap 2
@cell = internal addrspace(3) global i32 poison

define void @keep(i32 %x) {
  store i32 %x, ptr addrspace(3) @cell
  ret void
}
