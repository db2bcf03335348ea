//! Each hazard, and a near miss that needs no cure.

use wavec_isa::hazard::{AllRules, Hazard, Step};
use wavec_isa::{Assembler, Opcode, Reg, Target};
use wavec_mir::{Inst, Operand};

use crate::{HAZARDS, after, after_llvm, kernel, lines, target};

/// A hazard's name, a target, the code with its cure in brackets, and what to replace in it for a near miss.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, [&str; 2])] = &[
    ("replayed-clause", "gfx942", "s_load_dword s4, s[0:1], 0x0; [s_nop 0]; s_load_dword s0, s[2:3], 0x0", ["dword s0", "dword s5"]),
    ("valu-sgpr-then-vmem", "gfx900", "v_readfirstlane_b32 s0, v0; [s_nop 4]; global_load_dword v1, v1, s[0:1]", ["s0,", "s2,"]),
    ("valu-sgpr-then-valu", "gfx942", "v_readfirstlane_b32 s0, v0; [s_nop 1]; v_mov_b32_e32 v1, s0", ["v_mov_b32_e32 v1", "s_mov_b32 s1"]),
    ("valu-sgpr-then-lane-select", "gfx900", "v_readfirstlane_b32 s0, v0; [s_nop 3]; v_writelane_b32 v1, 1, s0", ["1, s0", "s0, 1"]),
    ("valu-vcc-then-div-fmas", "gfx900", "v_cmp_eq_u32_e32 vcc, v0, v1; [s_nop 3]; v_div_fmas_f32 v0, v1, v2, v3", ["e32 vcc", "e64 s[0:1]"]),
    ("valu-exec-then-dpp", "gfx900", "v_cmpx_eq_u32_e32 vcc, v0, v1; [s_nop 4]; v_mov_b32_dpp v2, v3 row_shr:1 row_mask:0xf bank_mask:0xf", ["cmpx", "cmp"]),
    ("valu-exec-then-lane-access", "gfx942", "v_cmpx_eq_u32_e32 vcc, v0, v1; [s_nop 3]; v_readfirstlane_b32 s0, v0", ["cmpx", "cmp"]),
    ("valu-exec-then-mfma", "gfx90a", "v_cmpx_eq_u32_e32 vcc, v0, v1; [s_nop 3]; v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0", ["cmpx", "cmp"]),
    ("vgpr-then-dpp", "gfx900", "v_mov_b32_e32 v3, 0; [s_nop 1]; v_mov_b32_dpp v2, v3 row_shr:1 row_mask:0xf bank_mask:0xf", ["v3, 0", "v4, 0"]),
    ("valu-then-readlane", "gfx942", "v_mov_b32_e32 v0, 0; [s_nop 0]; v_readlane_b32 s0, v0, 1", ["v0, 0", "v1, 0"]),
    ("valu-then-permlane", "gfx950", "v_mov_b32_e32 v0, 0; [s_nop 1]; v_permlane32_swap_b32_e32 v0, v1", ["v0, 0", "v2, 0"]),
    ("valu-then-mfma", "gfx90a", "v_mov_b32_e32 v0, 0; [s_nop 1]; v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0", ["v0, 0", "v2, 0"]),
    ("valu-then-dgemm-then-memory", "gfx90a", "v_mov_b32_e32 v0, 0; v_mfma_f64_4x4x4f64 a[0:1], v[2:3], v[2:3], 0; [s_nop 0]; ds_write_b32 v1, v0", ["v1, v0", "v1, v1"]),
    ("trans-then-valu", "gfx942", "v_exp_f32_e32 v0, v0; [s_nop 0]; v_floor_f32_e32 v1, v0", ["floor", "log"]),
    ("trans-then-valu", "gfx1100", "v_exp_f32_e32 v0, v0; s_nop 9; [s_waitcnt_depctr depctr_va_vdst(0)]; v_floor_f32_e32 v1, v0", ["s_nop 9", "ds_store_b32 v2, v2"]),
    ("partial-write-then-valu", "gfx942", "v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,0,1]; [s_nop 0]; v_mov_b32_e32 v1, v0", ["0,0,0,1", "1,0,0,0"]),
    ("wide-store-then-write", "gfx942", "global_store_dwordx3 v[4:5], v[0:2], off; [s_nop 1]; v_mov_b32_e32 v0, 0", ["x3 v[4:5], v[0:2]", "x2 v[4:5], v[0:1]"]),
    ("salu-m0-then-use", "gfx900", "s_mov_b32 m0, s0; [s_nop 0]; s_movrels_b32 s1, s2", ["m0", "s3"]),
    ("setreg-then-access", "gfx900", "s_setreg_b32 hwreg(1, 0, 4), s0; [s_nop 1]; s_getreg_b32 s0, hwreg(1, 4, 4)", ["1, 4", "2, 4"]),
    ("dot-then-access", "gfx90a", "v_dot4_i32_i8 v0, v1, v2, v0; [s_nop 2]; v_dot4_i32_i8 v3, v0, v2, v4", ["v0, v2, v4", "v4, v2, v0"]),
    ("mfma-then-accumulate", "gfx90a", "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, 0; [s_nop 7]; v_mfma_f32_16x16x4f32 a[8:11], v0, v1, a[2:5]", ["2:5", "0:3"]),
    ("mfma-then-read", "gfx942", "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], 0; [s_nop 10]; v_accvgpr_read_b32 v4, a15", ["a15", "a16"]),
    ("mfma-then-write", "gfx950", "v_mfma_f32_16x16x32_f16 a[0:3], v[0:3], v[0:3], 0; [s_nop 7]; v_accvgpr_write_b32 a3, 0", ["a3,", "a4,"]),
    ("mfma-accumulator-then-write", "gfx90a", "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7]; [s_nop 6]; v_accvgpr_write_b32 a4, 0", ["a4,", "a8,"]),
    ("dgemm-then-fma", "gfx90a", "v_mfma_f64_4x4x4f64 a[0:1], v[2:3], v[2:3], 0; [s_nop 1]; v_fma_f64 v[0:1], v[0:1], 1.0, 1.0", ["v_fma_f64 v[0:1], v[0:1],", "v_add_f64 v[0:1],"]),
    ("cmpx-then-permlane", "gfx950", "v_cmpx_eq_u32_e32 vcc, v0, v1; [s_nop 3]; v_permlane32_swap_b32_e32 v0, v1", ["cmpx", "cmp"]),
    ("cmpx-then-permlane", "gfx1201", "v_cmpx_eq_u32_e32 v0, v1; v_nop; [v_mov_b32_e32 v3, v3]; v_permlane64_b32 v2, v3", ["v_nop", "v_mov_b32_e32 v9, 0"]),
    ("float-atomic-then-denorm-mode", "gfx1030", "global_atomic_fmin v[0:1], v2, off; [s_nop 2]; s_denorm_mode 0x0", ["fmin", "smin"]),
    ("wmma-then-wmma", "gfx1201", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[8:11], v[0:7]; [v_nop]; v_swmmac_f32_16x16x32_f16 v[16:23], v[24:27], v[32:39], v1", ["v[16:23], v[24:27], v[32:39], v1", "v[0:7], v[24:27], v[32:39], v40"]),
    ("wmma-then-wmma", "gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[8:15], v[0:7]; [v_nop]; v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[24:31], v[32:39]", ["v[0:7], v[24:31], v[32:39]", "v[32:39], v[24:31], v[0:7]"]),
    ("partial-forwarding", "gfx1100,+wavefrontsize64", "v_mov_b32_e32 v0, 0; s_mov_b64 exec, -1; v_mov_b32_e32 v1, 0; [s_waitcnt_depctr depctr_va_vdst(0)]; v_add_f32_e32 v2, v0, v1", ["exec", "s[0:1]"]),
    ("mask-read-then-write", "gfx1100,+wavefrontsize64", "v_cndmask_b32_e64 v0, v1, v2, s[0:1]; s_mov_b32 s1, 0; [s_waitcnt_depctr depctr_sa_sdst(0)]; s_mov_b32 s4, s1", ["s1, 0", "s2, 0"]),
    ("sgpr-read-then-write", "gfx1201", "v_mov_b32_e32 v0, s0; s_mov_b32 s1, 0; [s_wait_alu depctr_sa_sdst(0)]; s_mov_b32 s4, s1", ["v0, s0", "v0, s2"]),
];

/// The first hazard along the code, as the emulator would find it.
fn first_hazard(code: &[&str], target: Target) -> Option<&'static str> {
    let (mut rules, mut assembler) = (AllRules::default(), Assembler::new(target));
    code.iter().find_map(|line| {
        let step = Step::of(&assembler.assemble(line).unwrap().instruction, target);
        let found = rules.check(&step, target);
        rules.advance(&step, target);
        found.map(|(hazard, _)| hazard.name())
    })
}

#[test]
fn each_is_named_and_cured_and_its_near_miss_is_left_alone() {
    for &(name, target_name, code, [from, to]) in CASES {
        let target = target(target_name);
        let cured: Vec<&str> =
            code.split("; ").map(|line| line.strip_prefix('[').map_or(line, |it| &it[..it.len() - 1])).collect();
        let bare: Vec<&str> = code.split("; ").filter(|line| !line.starts_with('[')).collect();
        let near_miss = bare.join("\n").replace(from, to);
        let functions = [kernel(target, &bare.join("\n")), kernel(target, &near_miss)];
        assert_eq!(first_hazard(&bare, target), Some(name));
        assert_eq!(first_hazard(&cured, target), None, "{name}");
        assert_eq!(lines(&after(HAZARDS, &functions[0])), cured, "{name}");
        assert_eq!(lines(&after(HAZARDS, &functions[1])).join("\n"), near_miss, "{name}");
        if let Some(by_llvm) = after_llvm(HAZARDS, &functions) {
            assert_eq!(lines(&by_llvm[0]), cured, "{name}");
            assert_eq!(lines(&by_llvm[1]).join("\n"), near_miss, "{name}");
        }
    }
}

#[test]
fn each_has_a_case_and_is_documented() {
    let manual = include_str!("../../../../docs/hazards.md");
    for hazard in Hazard::ALL {
        assert!(CASES.iter().any(|case| case.0 == hazard.name()), "{hazard:?}");
        assert!(manual.contains(&format!("`{}`", hazard.name())), "{hazard:?}");
    }
}

#[test]
fn the_shortest_path_to_a_join_counts() {
    let code =
        "s_cbranch_execz join\nglobal_store_dwordx4 v[4:5], v[0:3], off\njoin: s_mov_b64 exec, s[0:1]\nv_mov_b32 v0, 0";
    assert_eq!(lines(&after(HAZARDS, &kernel(target("gfx942"), code)))[2..4], ["s_mov_b64 exec, s[0:1]", "s_nop 0"]);
}

#[test]
fn an_mfma_finishes_before_its_function_returns() {
    let mut function = kernel(target("gfx90a"), "v_mfma_f32_4x4x1f32 v[0:3], v0, v1, 0");
    function.blocks[0].insts[1] = Inst::new(Opcode::S_SETPC_B64_return, &[Operand::phys(Reg::sgpr(30), 2)]);
    assert_eq!(lines(&after(HAZARDS, &function))[1..], ["s_nop 3", "s_setpc_b64 s[30:31]"]);
}

#[test]
fn a_back_edge_counts() {
    let code = "top: global_load_dword v1, v1, s[0:1]\nv_readfirstlane_b32 s0, v0\ns_cbranch_scc1 top";
    assert_eq!(lines(&after(HAZARDS, &kernel(target("gfx900"), code)))[0], "s_nop 3");
}

#[test]
fn gfx90a_never_shifts_by_its_last_vgpr() {
    let run = |code| lines(&after(&["move-shift-amounts"], &kernel(target("gfx90a"), code)));
    assert_eq!(
        run("v_lshlrev_b64 v[0:1], v7, v[2:3]"),
        ["v_swap_b32 v4, v7", "v_lshlrev_b64 v[0:1], v4, v[2:3]", "v_swap_b32 v4, v7"]
    );
    assert_eq!(
        run("v_lshlrev_b64 v[6:7], v7, v[0:1]")[..3],
        ["v_swap_b32 v2, v6", "v_swap_b32 v3, v7", "v_lshlrev_b64 v[2:3], v3, v[0:1]"]
    );
    assert_eq!(run("v_lshlrev_b64 v[8:9], v7, v[0:1]").len(), 1);
}
