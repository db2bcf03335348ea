; The usual sequence for a quotient has denormal residues, though no operand is one. Under a kernel that flushes, callees
; must do without it, whatever mode they name. The bits are the host's.
; run: --block 1 out:u32:2 f32:1.2775042e-31 f32:6.477283e-19
; expect: 710807352*2
define internal float @in_any_mode(float %a, float %b) noinline "denormal-fp-math-f32"="dynamic" {
  %quotient = fdiv float %a, %b
  ret float %quotient
}

define internal float @in_the_default_mode(float %a, float %b) noinline {
  %quotient = fdiv float %a, %b
  ret float %quotient
}

define amdgpu_kernel void @flush(ptr addrspace(1) %out, float %a, float %b) "denormal-fp-math"="preserve-sign" {
  %first = call float @in_any_mode(float %a, float %b)
  %second = call float @in_the_default_mode(float %a, float %b)
  %next = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %first, ptr addrspace(1) %out
  store float %second, ptr addrspace(1) %next
  ret void
}
