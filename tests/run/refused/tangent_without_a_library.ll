; targets: gfx942
; error: `llvm.tan` of this type needs the device library: link ocml.bc
define float @tangent(float %x) {
  %y = call float @llvm.tan.f32(float %x)
  ret float %y
}
