; The processor that the IR names has waves of 32 unless it says otherwise.
; targets: gfx900 gfx942
; error: `narrow` was made for waves of 32
define amdgpu_kernel void @narrow() "target-cpu"="gfx1151" {
  ret void
}
