; targets: gfx942
; error: the module is for `nvptx64-nvidia-cuda`
target triple = "nvptx64-nvidia-cuda"
