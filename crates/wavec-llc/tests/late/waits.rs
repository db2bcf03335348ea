//! Waits, and the hints that follow them.

use wavec_isa::Opcode;
use wavec_mir::{Access, Inst, Ordering, Scope, Spaces};

use crate::{WAITS, after, kernel, lines, target};

/// `code` has what the passes must add in brackets.
fn check(passes: &[&str], target_name: &str, code: &str) {
    let all = code.split(';').map(str::trim);
    let bare: Vec<&str> = all.clone().filter(|line| !line.starts_with('[')).collect();
    let expected: Vec<&str> = all.map(|line| line.strip_prefix('[').map_or(line, |it| &it[..it.len() - 1])).collect();
    let target = target(target_name);
    assert_eq!(lines(&after(passes, &kernel(target, &bare.join("\n")))), lines(&kernel(target, &expected.join("\n"))));
}

#[test]
fn later_loads_stay_in_flight() {
    let loads = "global_load_dword v2, v[0:1], off; global_load_dword v3, v[0:1], off";
    check(
        WAITS,
        "gfx942",
        &format!("{loads}; [s_waitcnt vmcnt(1)]; v_mov_b32 v4, v2; [s_waitcnt vmcnt(0)]; v_mov_b32 v3, 0"),
    );
}

#[test]
fn scalar_loads_finish_in_any_order() {
    let loads = "ds_read_b32 v1, v0; s_load_dword s0, s[2:3], 0; ds_read_b32 v2, v0";
    check(WAITS, "gfx1100", &format!("{loads}; [s_waitcnt lgkmcnt(0)]; v_mov_b32 v4, v1"));
    check(WAITS, "gfx1201", &format!("{loads}; [s_wait_dscnt 1]; v_mov_b32 v4, v1; [s_wait_kmcnt 0]; s_mov_b32 s0, 0"));
}

#[test]
fn a_wait_that_was_asked_for_stays() {
    check(WAITS, "gfx942", "ds_read_b32 v1, v0; s_waitcnt vmcnt(3) lgkmcnt(0); v_mov_b32 v4, v1");
}

#[test]
fn lds_waits_for_the_loads_that_write_it() {
    check(
        WAITS,
        "gfx950",
        "global_load_lds_dword v[0:1], off; v_mov_b32 v2, 0; [s_waitcnt vmcnt(0)]; ds_read_b32 v3, v2",
    );
}

#[test]
fn a_loop_that_only_stores_is_entered_with_no_load_in_flight() {
    let top = "top: global_store_dword v[0:1], v2, off; s_cbranch_scc1 top";
    check(WAITS, "gfx942", &format!("global_load_dword v2, v[0:1], off; [s_waitcnt vmcnt(0)]; {top}"));
}

#[test]
fn a_fence_waits_for_what_comes_round_a_back_edge() {
    let mut function = kernel(target("gfx1100"), "top: global_store_dword v[0:1], v2, off\ns_cbranch_scc1 top");
    let access = Access { ordering: Ordering::Release, scope: Scope::Agent, ..Access::plain(Spaces::FLAT) };
    function.blocks[1].insts.insert(0, Inst::new(Opcode::ATOMIC_FENCE, &[]).with_access(access));
    assert_eq!(lines(&after(&["si-memory-legalizer", WAITS[0]], &function))[0], "s_waitcnt_vscnt null, 0x0");
}

#[test]
fn vccz_is_refreshed_after_half_of_vcc_is_written() {
    check(WAITS, "gfx900", "top: s_mov_b32 vcc_lo, 0; [s_mov_b64 vcc, vcc]; s_cbranch_vccz top");
    check(WAITS, "gfx900", "top: s_mov_b64 vcc, 0; s_cbranch_vccz top");
}

#[test]
fn many_vgprs_are_given_back_while_stores_finish() {
    check(WAITS, "gfx1100", "global_store_dword v[0:1], v200, off; [s_nop 0]; [s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)]");
    check(WAITS, "gfx1100", "global_store_dword v[0:1], v2, off");
    check(WAITS, "gfx1100", "scratch_store_dword v0, v200, off");
}

#[test]
fn loads_from_one_base_form_a_clause() {
    let loads = "global_load_dword v2, v0, s[0:1]; global_load_dword v3, v1, s[0:1]; global_load_dword v4, v1, s[2:3]";
    check(&["si-insert-hard-clauses"], "gfx1030", &format!("[s_clause 1]; {loads}"));
}

#[test]
fn one_delay_hint_covers_two_dependencies() {
    let hint = "[s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(TRANS32_DEP_1)]";
    let code = format!("v_mov_b32 v0, 0; v_mov_b32 v1, 0; {hint}; v_exp_f32 v2, v0; v_floor_f32 v3, v2");
    check(&["amdgpu-insert-delay-alu"], "gfx1201", &code);
}

#[test]
fn a_scalar_load_over_its_own_address_ends_its_group_on_gfx1250() {
    check(WAITS, "gfx1250", "s_load_b32 s4, s[4:5], 0x0; [s_nop 0]; s_load_b32 s6, s[0:1], 0x0");
    check(WAITS, "gfx1250", "s_load_b32 s7, s[4:5], 0x0; s_load_b32 s6, s[0:1], 0x0");
}
