; A value that lives through a hundred blocks and more, round a loop, keeps its contents when it is spilled.
; options: -O0
; options: -O0 --max-sgprs 24
; run: --block 2 i32:7 out:i32:2
; expect: 21 8
define amdgpu_kernel void @deep(i32 %uniform, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store volatile i32 %uniform, ptr addrspace(1) %at
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %up0 ]
  br label %down0
down0: %in0 = icmp ne i32 %lane, 70 br i1 %in0, label %down1, label %up0
down1: %in1 = icmp ne i32 %lane, 69 br i1 %in1, label %down2, label %up1
down2: %in2 = icmp ne i32 %lane, 68 br i1 %in2, label %down3, label %up2
down3: %in3 = icmp ne i32 %lane, 67 br i1 %in3, label %down4, label %up3
down4: %in4 = icmp ne i32 %lane, 66 br i1 %in4, label %down5, label %up4
down5: %in5 = icmp ne i32 %lane, 65 br i1 %in5, label %down6, label %up5
down6: %in6 = icmp ne i32 %lane, 64 br i1 %in6, label %down7, label %up6
down7: %in7 = icmp ne i32 %lane, 63 br i1 %in7, label %down8, label %up7
down8: %in8 = icmp ne i32 %lane, 62 br i1 %in8, label %down9, label %up8
down9: %in9 = icmp ne i32 %lane, 61 br i1 %in9, label %down10, label %up9
down10: %in10 = icmp ne i32 %lane, 60 br i1 %in10, label %down11, label %up10
down11: %in11 = icmp ne i32 %lane, 59 br i1 %in11, label %down12, label %up11
down12: %in12 = icmp ne i32 %lane, 58 br i1 %in12, label %down13, label %up12
down13: %in13 = icmp ne i32 %lane, 57 br i1 %in13, label %down14, label %up13
down14: %in14 = icmp ne i32 %lane, 56 br i1 %in14, label %down15, label %up14
down15: %in15 = icmp ne i32 %lane, 55 br i1 %in15, label %down16, label %up15
down16: %in16 = icmp ne i32 %lane, 54 br i1 %in16, label %down17, label %up16
down17: %in17 = icmp ne i32 %lane, 53 br i1 %in17, label %down18, label %up17
down18: %in18 = icmp ne i32 %lane, 52 br i1 %in18, label %down19, label %up18
down19: %in19 = icmp ne i32 %lane, 51 br i1 %in19, label %down20, label %up19
down20: %in20 = icmp ne i32 %lane, 50 br i1 %in20, label %down21, label %up20
down21: %in21 = icmp ne i32 %lane, 49 br i1 %in21, label %down22, label %up21
down22: %in22 = icmp ne i32 %lane, 48 br i1 %in22, label %down23, label %up22
down23: %in23 = icmp ne i32 %lane, 47 br i1 %in23, label %down24, label %up23
down24: %in24 = icmp ne i32 %lane, 46 br i1 %in24, label %down25, label %up24
down25: %in25 = icmp ne i32 %lane, 45 br i1 %in25, label %down26, label %up25
down26: %in26 = icmp ne i32 %lane, 44 br i1 %in26, label %down27, label %up26
down27: %in27 = icmp ne i32 %lane, 43 br i1 %in27, label %down28, label %up27
down28: %in28 = icmp ne i32 %lane, 42 br i1 %in28, label %down29, label %up28
down29: %in29 = icmp ne i32 %lane, 41 br i1 %in29, label %down30, label %up29
down30: %in30 = icmp ne i32 %lane, 40 br i1 %in30, label %down31, label %up30
down31: %in31 = icmp ne i32 %lane, 39 br i1 %in31, label %down32, label %up31
down32: %in32 = icmp ne i32 %lane, 38 br i1 %in32, label %down33, label %up32
down33: %in33 = icmp ne i32 %lane, 37 br i1 %in33, label %down34, label %up33
down34: %in34 = icmp ne i32 %lane, 36 br i1 %in34, label %down35, label %up34
down35: %in35 = icmp ne i32 %lane, 35 br i1 %in35, label %down36, label %up35
down36: %in36 = icmp ne i32 %lane, 34 br i1 %in36, label %down37, label %up36
down37: %in37 = icmp ne i32 %lane, 33 br i1 %in37, label %down38, label %up37
down38: %in38 = icmp ne i32 %lane, 32 br i1 %in38, label %down39, label %up38
down39: %in39 = icmp ne i32 %lane, 31 br i1 %in39, label %down40, label %up39
down40: %in40 = icmp ne i32 %lane, 30 br i1 %in40, label %down41, label %up40
down41: %in41 = icmp ne i32 %lane, 29 br i1 %in41, label %down42, label %up41
down42: %in42 = icmp ne i32 %lane, 28 br i1 %in42, label %down43, label %up42
down43: %in43 = icmp ne i32 %lane, 27 br i1 %in43, label %down44, label %up43
down44: %in44 = icmp ne i32 %lane, 26 br i1 %in44, label %down45, label %up44
down45: %in45 = icmp ne i32 %lane, 25 br i1 %in45, label %down46, label %up45
down46: %in46 = icmp ne i32 %lane, 24 br i1 %in46, label %down47, label %up46
down47: %in47 = icmp ne i32 %lane, 23 br i1 %in47, label %down48, label %up47
down48: %in48 = icmp ne i32 %lane, 22 br i1 %in48, label %down49, label %up48
down49: %in49 = icmp ne i32 %lane, 21 br i1 %in49, label %down50, label %up49
down50: %in50 = icmp ne i32 %lane, 20 br i1 %in50, label %down51, label %up50
down51: %in51 = icmp ne i32 %lane, 19 br i1 %in51, label %down52, label %up51
down52: %in52 = icmp ne i32 %lane, 18 br i1 %in52, label %down53, label %up52
down53: %in53 = icmp ne i32 %lane, 17 br i1 %in53, label %down54, label %up53
down54: %in54 = icmp ne i32 %lane, 16 br i1 %in54, label %down55, label %up54
down55: %in55 = icmp ne i32 %lane, 15 br i1 %in55, label %down56, label %up55
down56: %in56 = icmp ne i32 %lane, 14 br i1 %in56, label %down57, label %up56
down57: %in57 = icmp ne i32 %lane, 13 br i1 %in57, label %down58, label %up57
down58: %in58 = icmp ne i32 %lane, 12 br i1 %in58, label %down59, label %up58
down59: %in59 = icmp ne i32 %lane, 11 br i1 %in59, label %down60, label %up59
down60: %in60 = icmp ne i32 %lane, 10 br i1 %in60, label %down61, label %up60
down61: %in61 = icmp ne i32 %lane, 9 br i1 %in61, label %down62, label %up61
down62: %in62 = icmp ne i32 %lane, 8 br i1 %in62, label %down63, label %up62
down63: %in63 = icmp ne i32 %lane, 7 br i1 %in63, label %down64, label %up63
down64: %in64 = icmp ne i32 %lane, 6 br i1 %in64, label %down65, label %up64
down65: %in65 = icmp ne i32 %lane, 5 br i1 %in65, label %down66, label %up65
down66: %in66 = icmp ne i32 %lane, 4 br i1 %in66, label %down67, label %up66
down67: %in67 = icmp ne i32 %lane, 3 br i1 %in67, label %down68, label %up67
down68: %in68 = icmp ne i32 %lane, 2 br i1 %in68, label %down69, label %up68
down69: %in69 = icmp ne i32 %lane, 1 br i1 %in69, label %down70, label %up69
down70: %old = load volatile i32, ptr addrspace(1) %at %new = add i32 %old, %uniform store volatile i32 %new, ptr addrspace(1) %at br label %up69
up69: call void asm sideeffect "", ""() br label %up68
up68: call void asm sideeffect "", ""() br label %up67
up67: call void asm sideeffect "", ""() br label %up66
up66: call void asm sideeffect "", ""() br label %up65
up65: call void asm sideeffect "", ""() br label %up64
up64: call void asm sideeffect "", ""() br label %up63
up63: call void asm sideeffect "", ""() br label %up62
up62: call void asm sideeffect "", ""() br label %up61
up61: call void asm sideeffect "", ""() br label %up60
up60: call void asm sideeffect "", ""() br label %up59
up59: call void asm sideeffect "", ""() br label %up58
up58: call void asm sideeffect "", ""() br label %up57
up57: call void asm sideeffect "", ""() br label %up56
up56: call void asm sideeffect "", ""() br label %up55
up55: call void asm sideeffect "", ""() br label %up54
up54: call void asm sideeffect "", ""() br label %up53
up53: call void asm sideeffect "", ""() br label %up52
up52: call void asm sideeffect "", ""() br label %up51
up51: call void asm sideeffect "", ""() br label %up50
up50: call void asm sideeffect "", ""() br label %up49
up49: call void asm sideeffect "", ""() br label %up48
up48: call void asm sideeffect "", ""() br label %up47
up47: call void asm sideeffect "", ""() br label %up46
up46: call void asm sideeffect "", ""() br label %up45
up45: call void asm sideeffect "", ""() br label %up44
up44: call void asm sideeffect "", ""() br label %up43
up43: call void asm sideeffect "", ""() br label %up42
up42: call void asm sideeffect "", ""() br label %up41
up41: call void asm sideeffect "", ""() br label %up40
up40: call void asm sideeffect "", ""() br label %up39
up39: call void asm sideeffect "", ""() br label %up38
up38: call void asm sideeffect "", ""() br label %up37
up37: call void asm sideeffect "", ""() br label %up36
up36: call void asm sideeffect "", ""() br label %up35
up35: call void asm sideeffect "", ""() br label %up34
up34: call void asm sideeffect "", ""() br label %up33
up33: call void asm sideeffect "", ""() br label %up32
up32: call void asm sideeffect "", ""() br label %up31
up31: call void asm sideeffect "", ""() br label %up30
up30: call void asm sideeffect "", ""() br label %up29
up29: call void asm sideeffect "", ""() br label %up28
up28: call void asm sideeffect "", ""() br label %up27
up27: call void asm sideeffect "", ""() br label %up26
up26: call void asm sideeffect "", ""() br label %up25
up25: call void asm sideeffect "", ""() br label %up24
up24: call void asm sideeffect "", ""() br label %up23
up23: call void asm sideeffect "", ""() br label %up22
up22: call void asm sideeffect "", ""() br label %up21
up21: call void asm sideeffect "", ""() br label %up20
up20: call void asm sideeffect "", ""() br label %up19
up19: call void asm sideeffect "", ""() br label %up18
up18: call void asm sideeffect "", ""() br label %up17
up17: call void asm sideeffect "", ""() br label %up16
up16: call void asm sideeffect "", ""() br label %up15
up15: call void asm sideeffect "", ""() br label %up14
up14: call void asm sideeffect "", ""() br label %up13
up13: call void asm sideeffect "", ""() br label %up12
up12: call void asm sideeffect "", ""() br label %up11
up11: call void asm sideeffect "", ""() br label %up10
up10: call void asm sideeffect "", ""() br label %up9
up9: call void asm sideeffect "", ""() br label %up8
up8: call void asm sideeffect "", ""() br label %up7
up7: call void asm sideeffect "", ""() br label %up6
up6: call void asm sideeffect "", ""() br label %up5
up5: call void asm sideeffect "", ""() br label %up4
up4: call void asm sideeffect "", ""() br label %up3
up3: call void asm sideeffect "", ""() br label %up2
up2: call void asm sideeffect "", ""() br label %up1
up1: call void asm sideeffect "", ""() br label %up0

up0:
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done

done:
  %sum = load volatile i32, ptr addrspace(1) %at
  %result = add i32 %sum, %lane
  store i32 %result, ptr addrspace(1) %at
  ret void
}
