; targets: gfx942
; options: --emit asm
; error: `@func_end0` has a name that assembly needs
@func_end0 = private addrspace(1) global i32 0

define ptr addrspace(1) @address() {
  ret ptr addrspace(1) @func_end0
}
