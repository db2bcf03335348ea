; RUN: wavec compile %s --cpu gfx942 -O0 --stop-after=dead-nodes | wavec check %s
; Comparisons and selects.

define i32 @always_less(i32 %x, i32 %y) {
; CHECK-LABEL: graph @always_less {
; CHECK:       block0:
; CHECK-NEXT:    return $argument.vgpr.0
; CHECK-NEXT:  }
  %byte = and i32 %x, 255
  %less = icmp ult i32 %byte, 256
  %result = select i1 %less, i32 %x, i32 %y
  ret i32 %result
}

define i32 @extended_operands(i32 %x, i32 %y) {
; CHECK-LABEL: graph @extended_operands {
; CHECK:       block0:
; CHECK-NEXT:    %0: b1 = compare.slt $argument.vgpr.0, $argument.vgpr.1
; CHECK-NEXT:    %1: b32 = select %0, $argument.vgpr.0, $argument.vgpr.1
; CHECK-NEXT:    return %1
; CHECK-NEXT:  }
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %less = icmp slt i64 %a, %b
  %result = select i1 %less, i32 %x, i32 %y
  ret i32 %result
}

define i32 @sign_of_a_pair(i64 %x) {
; CHECK-LABEL: graph @sign_of_a_pair {
; CHECK:       block0:
; CHECK-NEXT:    %0: b1 = compare.slt $argument.vgpr.1, 0
; CHECK-NEXT:    %1: b32 = select %0, 3, 4
; CHECK-NEXT:    return %1
; CHECK-NEXT:  }
  %negative = icmp slt i64 %x, 0
  %result = select i1 %negative, i32 3, i32 4
  ret i32 %result
}

define i32 @inverted_condition(i32 %x, i32 %y) {
; CHECK-LABEL: graph @inverted_condition {
; CHECK:       block0:
; CHECK-NEXT:    %0: b1 = compare.eq $argument.vgpr.0, $argument.vgpr.1
; CHECK-NEXT:    %1: b32 = select %0, 7, $argument.vgpr.0
; CHECK-NEXT:    return %1
; CHECK-NEXT:  }
  %equal = icmp eq i32 %x, %y
  %differs = xor i1 %equal, true
  %result = select i1 %differs, i32 %x, i32 7
  ret i32 %result
}

; How Triton rounds a pair to bfloat. The shifts end in the permute.
define <2 x i16> @constant_or_high_half(i32 %x, i32 %y, i1 %p, i1 %q) {
; CHECK-LABEL: graph @constant_or_high_half {
; CHECK:       block0:
; CHECK-NEXT:    %0: b32 = and $argument.vgpr.2, 1
; CHECK-NEXT:    %1: b1 = compare.ne %0, 0
; CHECK-NEXT:    %2: b32 = and $argument.vgpr.3, 1
; CHECK-NEXT:    %3: b1 = compare.ne %2, 0
; CHECK-NEXT:    %4: b32 = select %1, 0x7fff0000, $argument.vgpr.0
; CHECK-NEXT:    %5: b32 = select %3, $argument.vgpr.1, 0x30000
; CHECK-NEXT:    %6: b32 = permute %4, %5 selector=0x07060302
; CHECK-NEXT:    return %6
; CHECK-NEXT:  }
  %x.high = lshr i32 %x, 16
  %y.high = lshr i32 %y, 16
  %x.half = trunc i32 %x.high to i16
  %y.half = trunc i32 %y.high to i16
  %a = select i1 %p, i16 32767, i16 %x.half
  %b = select i1 %q, i16 %y.half, i16 3
  %low = insertelement <2 x i16> poison, i16 %a, i32 0
  %both = insertelement <2 x i16> %low, i16 %b, i32 1
  ret <2 x i16> %both
}

define i32 @constant_past_a_half(i32 %x, i1 %p) {
; CHECK-LABEL: graph @constant_past_a_half {
; CHECK:       block0:
; CHECK-NEXT:    %0: b32 = and $argument.vgpr.1, 1
; CHECK-NEXT:    %1: b1 = compare.ne %0, 0
; CHECK-NEXT:    %2: b32 = shr.unsigned $argument.vgpr.0, 16
; CHECK-NEXT:    %3: b32 = select %1, 0x10000, %2
; CHECK-NEXT:    return %3
; CHECK-NEXT:  }
  %high = lshr i32 %x, 16
  %result = select i1 %p, i32 65536, i32 %high
  ret i32 %result
}
