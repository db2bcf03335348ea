; targets: gfx942
; error: inline assembly expands past
define void @forever() {
  call void asm sideeffect ".macro again\0Aagain\0A.endm\0Aagain", ""()
  ret void
}
