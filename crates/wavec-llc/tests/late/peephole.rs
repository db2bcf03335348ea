//! Short encodings and dual issue.

use crate::{after, kernel, lines, target};

fn check(pass: &str, target_name: &str, before: &str, expected: &str) {
    let function = after(&[pass], &kernel(target(target_name), &before.replace("; ", "\n")));
    assert_eq!(wavec_mir::verify(&function), Ok(()));
    assert_eq!(lines(&function).join("; "), if expected.is_empty() { before } else { expected });
}

#[test]
fn short_encodings() {
    let cases = [
        ("gfx942", "v_sub_f32_e64 v0, v1, s2", "v_subrev_f32_e32 v0, s2, v1"),
        ("gfx942", "v_cmp_lt_i32_e64 vcc, v1, 5", "v_cmp_gt_i32_e32 vcc, 5, v1"),
        ("gfx942", "v_cmp_lt_i32_e64 s[0:1], 5, v1", ""),
        ("gfx942", "v_addc_co_u32_e64 v0, vcc, v1, v2, vcc", "v_addc_co_u32_e32 v0, vcc, v1, v2, vcc"),
        ("gfx942", "v_addc_co_u32_e64 v0, vcc, v1, v2, s[0:1]", ""),
        ("gfx942", "v_cndmask_b32_e64 v0, v1, 0, vcc", ""),
        ("gfx942", "v_add_f32_e64 v0, |v1|, v2", ""),
        ("gfx942", "v_fma_f32 v0, v1, s2, v0", "v_fmac_f32_e32 v0, s2, v1"),
        ("gfx942", "v_fma_f32 v0, v1, v2, v3", ""),
        ("gfx900", "v_fma_f32 v0, v1, v2, v0", ""),
        ("gfx1030", "v_fma_f32 v0, 0x41200000, v1, v2", "v_fmamk_f32 v0, v1, 0x41200000, v2"),
        ("gfx1030", "v_fma_f32 v0, v1, s2, 0x41200000", "v_fmaak_f32 v0, s2, v1, 0x41200000"),
        ("gfx1100", "v_sub_f16_e64 v0.h, v1.h, s2", "v_subrev_f16_e32 v0.h, s2, v1.h"),
        ("gfx1100", "v_add_f16_e64 v0.l, v128.l, v2.l", ""),
        ("gfx900", "v_mov_b32_e32 v0, 0x80000000", "v_bfrev_b32_e32 v0, 1"),
        ("gfx900", "s_add_i32 s0, 0x1234, s0", "s_addk_i32 s0, 0x1234"),
        ("gfx900", "s_add_i32 s0, s1, 0x1234", ""),
        ("gfx900", "s_cmp_lt_u32 0xfff0, s0", "s_cmpk_gt_u32 s0, 0xfff0"),
        ("gfx900", "s_cmp_gt_i32 s0, 0xfff0", ""),
        ("gfx1201", "s_cmp_gt_u32 s0, 0xfff0", ""),
    ];
    for (target_name, before, expected) in cases {
        check("si-shrink-instructions", target_name, before, expected);
    }
}

#[test]
fn dual_issue() {
    let cases = [
        ("v_and_b32_e32 v0, 1, v2; v_mul_f32_e32 v1, v4, v5", "v_dual_mul_f32 v1, v4, v5 :: v_dual_and_b32 v0, 1, v2"),
        (
            "v_add_f32_e32 v0, v2, v3; v_sub_f32_e32 v1, v4, v5",
            "v_dual_add_f32 v0, v2, v3 :: v_dual_subrev_f32 v1, v5, v4",
        ),
        (
            "v_mov_b32_e32 v0, 0; v_not_b32_e32 v2, v2; v_mov_b32_e32 v1, v2",
            "v_not_b32_e32 v2, v2; v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, v2",
        ),
        ("v_mov_b32_e32 v0, 0; v_not_b32_e32 v2, v0; v_mov_b32_e32 v1, v2", ""),
        ("v_mov_b32_e32 v0, 0; v_mov_b32_e32 v1, v0", ""),
        ("v_mov_b32_e32 v0, 0; v_mov_b32_e32 v2, 0", ""),
        ("v_mov_b32_e32 v0, v2; v_mov_b32_e32 v1, v6", ""),
        ("v_mov_b32_e32 v0, 0x1234; v_mov_b32_e32 v1, 0x4321", ""),
        ("v_mov_b32_e32 v0, 0; s_mov_b32 exec_lo, s0; v_mov_b32_e32 v1, 0", ""),
        ("v_cndmask_b32_e32 v0, s0, v2, vcc_lo; v_mov_b32_e32 v1, s1", ""),
        ("v_and_b32_e32 v0, 1, v2; v_and_b32_e32 v1, 1, v3", ""),
    ];
    for (before, expected) in cases {
        check("gcn-create-vopd", "gfx1100", before, expected);
    }
    // Only gfx11 needs each port's sources to differ in parity.
    let even = "v_mul_f32_e32 v0, v2, v4; v_mul_f32_e32 v1, v8, v6";
    check("gcn-create-vopd", "gfx1100", even, "");
    check("gcn-create-vopd", "gfx1201", even, "v_dual_mul_f32 v0, v2, v4 :: v_dual_mul_f32 v1, v8, v6");
    check("gcn-create-vopd", "gfx1100,+wavefrontsize64", "v_mov_b32_e32 v0, 0; v_mov_b32_e32 v1, 0", "");
}
