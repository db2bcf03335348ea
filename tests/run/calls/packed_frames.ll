; Frames that hold only saved registers are not rounded up, unless a function further down has an object to align.
; run: --block 2 out:i32:4
; expect: 11 14 0 2
define internal i32 @square(i32 %x) noinline {
  %y = mul i32 %x, %x
  ret i32 %y
}

define internal i32 @plain(i32 %x) noinline {
  %y = call i32 @square(i32 %x)
  %z = add i32 %y, %x
  ret i32 %z
}

define internal i32 @two_plain(i32 %x) noinline {
  %y = call i32 @plain(i32 %x)
  %z = add i32 %y, %x
  %w = add i32 %z, 11
  ret i32 %w
}

define internal i32 @misalignment(i32 %x) noinline {
  %object = alloca i32, align 16, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %object
  %address = ptrtoint ptr addrspace(5) %object to i32
  store volatile i32 %address, ptr addrspace(5) %object
  %hidden = load volatile i32, ptr addrspace(5) %object
  %low = and i32 %hidden, 15
  %sum = add i32 %low, %x
  ret i32 %sum
}

define internal i32 @above_an_object(i32 %x) noinline {
  %y = call i32 @misalignment(i32 %x)
  %z = add i32 %y, %x
  ret i32 %z
}

define amdgpu_kernel void @chains(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a = call i32 @two_plain(i32 %lane)
  %b = call i32 @above_an_object(i32 %lane)
  %first = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %second = getelementptr i32, ptr addrspace(1) %first, i32 2
  store i32 %a, ptr addrspace(1) %first
  store i32 %b, ptr addrspace(1) %second
  ret void
}
