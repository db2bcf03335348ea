//! Seeded random code, judged by LLVM's own passes: they must find nothing to add to wavec's result, and wavec must add
//! little more than they do. `WAVEC_RANDOM_FUNCTIONS` sets how many functions each target gets.

use fastrand::Rng;
use wavec_isa::hazard::{AllRules, Hazard, Rigour, Step};
use wavec_isa::{OpFlags, Opcode, Target};
use wavec_mir::{Function, Inst, Interface, Operand, Spaces};

use crate::{HAZARDS, TARGETS, WAITS, after, after_llvm, kernel, lines, target, try_kernel};

/// `V2` stands for two VGPRs, and likewise `A` and `S`. `M` is a lane mask, and `C` is VCC. A target uses those it has.
const COMMON: &str = "v_add_f32 V1, V1, V1; v_mov_b32 V1, S1; v_add_f64 V2, V2, S2; s_mov_b32 S1, S1; s_nop 0
    v_cmp_lt_f32 M, V1, V1; v_cmp_lt_f32 C, V1, V1; v_cndmask_b32 V1, V1, V1, M; v_cndmask_b32 V1, V1, V1, C
    global_load_dword V1, V2, off; global_load_dwordx2 V2, V1, S2; global_store_dwordx4 V2, V4, off
    buffer_load_dword V1, V1, S4, S1 offen; flat_load_dword V1, V2; ds_read_b32 V1, V1; ds_write_b32 V1, V1
    s_load_dwordx2 S2, S2, 0; global_load_lds_dword V2, off; global_load_dword V2, off lds; s_sendmsg 1";
const FOR_WAITS: &str = "global_load_dword V1, V2, off; global_store_dword V2, V1, off; flat_store_dword V2, V1
    global_atomic_add V1, V2, V1, off glc; global_atomic_add V1, V2, V1, off th:TH_ATOMIC_RETURN
    global_atomic_add V2, V1, off; scratch_store_dword V1, V1, off; scratch_load_dword V1, V1, off; s_barrier
    global_load_short_d16 V1, V2, off; ds_bpermute_b32 V1, V1, V1; ds_read_b64 V2, V1; s_memtime S2
    buffer_load_dword V1, S4, S1 offen lds; global_load_dword A1, V2, off; v_accvgpr_read_b32 V1, A1
    buffer_wbinvl1_vol; buffer_gl0_inv; buffer_inv sc1; buffer_wbl2; global_inv; global_wb; s_barrier_wait -1
    s_sendmsg_rtn_b32 S1, sendmsg(MSG_RTN_GET_DOORBELL); s_load_dwordx2 vcc, S2, 0; s_barrier_signal -1
    s_wait_loadcnt 1; s_wait_dscnt 1; s_wait_storecnt 0; s_waitcnt_vscnt null, 0; s_swappc_b64 S2, S2";
const FOR_HAZARDS: &str = "v_exp_f32 V1, V1; v_rcp_f64 V2, V2; v_mov_b32 V1, V1 row_shr:1; v_nop; s_nop 2
    v_readlane_b32 S1, V1, S1; v_writelane_b32 V1, 0, S1; v_readfirstlane_b32 S1, V1; v_div_fmas_f32 V1, V1, V1, V1
    v_cmpx_eq_u32 vcc, V1, V1; v_cmpx_eq_u32 V1, V1; s_mov_b64 exec, S2; s_mov_b32 m0, S1; s_mov_b64 vcc, S2
    s_add_u32 S1, vcc_lo, S1; v_add_co_u32 V1, M, V1, V1; v_add_f16 V1, V1, V1 dst_sel:WORD_1; v_pk_add_f16 V1, V1, V1
    v_pk_mul_f32 V2, V2, V2; v_fma_f16 V1, V1, V1, V1 op_sel:[0,0,0,1]; v_fma_mixhi_f16 V1, V1, V1, V1
    v_fma_mix_f32 V1, V1, V1, V1 op_sel_hi:[1,0,0]; v_cvt_pk_fp8_f32 V1, V1, V1; v_cvt_sr_fp8_f32 V1, V1, V1 op_sel:[0,0,1,0]
    v_cvt_scalef32_pk_fp4_f32 V1, V1, V1, V1 op_sel:[0,0,1,0]; v_cvt_scalef32_pk_f32_fp4 V2, V1, V1; v_cvt_scalef32_pk_fp8_f32 V1, V1, V1, V1
    v_dot2_f32_f16 V1, V1, V1, V1; v_dot4_i32_i8 V1, V1, V1, V1; v_dot2c_f32_f16 V1, V1, V1; v_fma_f64 V2, V2, V2, V2
    v_permlane16_b32 V1, V1, S1, S1; v_permlane32_swap_b32 V1, V1; v_permlane64_b32 V1, V1; v_swap_b32 V1, V1
    buffer_store_dwordx4 V4, V1, S4, 0 offen; buffer_store_dwordx4 V4, V1, S4, S1 offen; global_atomic_cmpswap_x2 V2, V4, off
    s_setreg_b32 hwreg(1), S1; s_getreg_b32 S1, hwreg(1); s_movrels_b32 S1, S1; global_atomic_fmin V2, V1, off
    s_denorm_mode 0; s_waitcnt_depctr 0xfff; s_waitcnt_depctr 0xfffe; v_s_exp_f32 S1, S1; v_mov_b32 V1, ttmp9
    s_mov_b32 S1, ttmp7; s_swappc_b64 S2, S2; s_mov_b64 S2, src_shared_base; s_cselect_b32 S1, S1, exec_lo
    v_wmma_f32_16x16x16_f16 V8, V8, V8, V8; v_wmma_f32_16x16x16_f16 V8, V4, V4, V8; v_swmmac_f32_16x16x32_f16 V8, V4, V8, V1";
const FOR_MATRICES: &str = "v_add_f32 V1, V1, V1; v_accvgpr_read_b32 V1, A1; v_accvgpr_write_b32 A1, V1; s_nop 1
    v_accvgpr_mov_b32 A1, A1; global_store_dword V2, A1, off; ds_read_b32 A1, V1; v_fma_f64 V2, V2, V2, V2
    v_mfma_f32_4x4x1f32 A4, V1, A1, A4; v_mfma_f32_4x4x4f16 V4, V2, V2, V4; v_mfma_f32_16x16x16f16 A4, V2, A2, A4
    v_mfma_f32_16x16x4f32 A4, V1, A1, A4; v_mfma_f32_32x32x8f16 A16, V2, A2, A16; v_mfma_f32_32x32x2f32 A16, V1, A1, A16
    v_mfma_f64_4x4x4f64 A2, V2, A2, A2; v_mfma_f64_16x16x4f64 A8, V2, A2, A8; v_mfma_f32_32x32x4f16 A32, V2, A2, A32
    v_mfma_f32_16x16x32_f16 A4, V4, A4, A4; v_mfma_f32_32x32x16_f16 A16, V4, A4, A16; v_mfma_f32_4x4x4f16 A4, V2, A2, A4
    v_smfmac_f32_16x16x32_f16 A4, V2, V4, V1; v_mfma_f32_16x16x128_f8f6f4 A4, V8, V8, A4; v_cmpx_eq_u32 vcc, V1, V1
    v_mfma_f32_32x32x64_f8f6f4 A16, V4, V4, A16 cbsz:4 blgp:4; v_dot2_f32_f16 V1, V1, V1, V1; v_mfma_f64_4x4x4f64 V2, V2, V2, V2";

fn fill(template: &str, target: Target, rng: &mut Rng) -> String {
    let word = |word: &str| {
        let (name, comma) = word.strip_suffix(',').map_or((word, ""), |name| (name, ","));
        let (bank, size) = match name {
            "M" => ("s", target.mask_dwords().into()),
            "C" => return format!("{}{comma}", if target.wave_size == 32 { "vcc_lo" } else { "vcc" }),
            _ if name.starts_with(['V', 'A', 'S']) => (&name[..1], name[1..].parse::<u16>().unwrap()),
            _ => return word.to_owned(),
        };
        let first = rng.u16(..8.max(2 * size)) / size.min(4) * size.min(4);
        format!("{}[{first}:{}]{comma}", bank.to_lowercase(), first + size - 1)
    };
    template.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

fn random_functions(target: Target, templates: &[&str]) -> Vec<Function> {
    let mut rng = Rng::with_seed(1);
    let templates = templates.iter().flat_map(|list| list.split([';', '\n']));
    let templates: Vec<&str> =
        templates.filter(|it| try_kernel(target, &fill(it, target, &mut rng), &[]).is_ok()).collect();
    let count = std::env::var("WAVEC_RANDOM_FUNCTIONS").map_or(300, |count| count.parse().unwrap());
    let function = |index: usize| {
        let (blocks, mut text) = (if index.is_multiple_of(2) { 1 } else { rng.usize(2..6) }, String::new());
        for block in 0..blocks {
            text += &format!("block{block}:\n");
            for _ in 0..rng.usize(1..7) {
                text += &(fill(templates[rng.usize(..templates.len())], target, &mut rng) + "\n");
            }
            if blocks > 1 && rng.bool() {
                text += &format!("s_cbranch_scc1 block{}\n", rng.usize(..blocks));
            }
        }
        let mut function = kernel(target, &text);
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            if inst.is(OpFlags::FLAT) {
                inst.access.spaces = [Spaces::FLAT, Spaces::GLOBAL][rng.usize(..2)];
            }
        }
        if index % 5 == 4 {
            let address = Operand::phys(wavec_isa::Reg::sgpr(30), 2);
            *function.blocks.last_mut().unwrap().insts.last_mut().unwrap() =
                Inst::new(Opcode::S_SETPC_B64_return, &[address]);
            function.interface = Interface::Callable;
        }
        function
    };
    (0..count).map(function).collect()
}

/// The kernels' instructions and wait states. A callee is left out, since wavec alone lets its MFMAs finish.
fn cost(functions: &[Function]) -> usize {
    let cost = |line: String| line.strip_prefix("s_nop ").map_or(1, |count| 1 + count.parse::<usize>().unwrap());
    functions.iter().filter(|function| function.is_kernel()).flat_map(lines).map(cost).sum()
}

/// LLVM may add to the functions that are `excused`. wavec may cost `percent` more than LLVM over all.
fn compare(passes: &[&str], templates: &[&str], targets: &[&str], excused: fn(&Function) -> bool, percent: usize) {
    let mut failures = String::new();
    for &name in targets {
        let inputs = random_functions(target(name), templates);
        let ours: Vec<Function> = inputs.iter().map(|function| after(passes, function)).collect();
        let Some(results) = after_llvm(passes, &[&inputs[..], &ours].concat()) else { return };
        let (theirs, checked) = results.split_at(inputs.len());
        assert!(name == "gfx1030" || name == "gfx1030,+cumode" || cost(theirs) > cost(&inputs), "{name} needs nothing");
        if cost(&ours) * 100 > cost(theirs) * (100 + percent) {
            failures += &format!("{name}: wavec's code costs {}, and LLVM's {}\n", cost(&ours), cost(theirs));
        }
        let pairs = ours.iter().zip(checked).filter(|pair| !excused(pair.0)).map(|pair| (lines(pair.0), lines(pair.1)));
        let mut changed: Vec<_> = pairs.filter(|(ours, checked)| ours != checked).collect();
        changed.sort_by_key(|pair| pair.0.len());
        for (ours, checked) in changed.iter().take(2) {
            let (count, ours, checked) = (changed.len(), ours.join("; "), checked.join("; "));
            failures += &format!("{name}: LLVM changes {count} functions, such as\n  {ours}\n  {checked}\n");
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

#[test]
fn waits() {
    compare(WAITS, &[COMMON, FOR_WAITS], &TARGETS, |_| false, 1);
}

#[test]
fn hazards() {
    // There LLVM cures `mask-read-then-write` again each time that it runs, in its own code too.
    let is_gfx11_wave64 = |function: &Function| function.target == target("gfx1100,+wavefrontsize64,+cumode");
    compare(HAZARDS, &[COMMON, FOR_HAZARDS], &TARGETS, is_gfx11_wave64, 4);
}

#[test]
fn matrix_hazards() {
    // wavec also respects older MFMAs and those of other kinds, so it may cost more.
    // Where loops overlap, LLVM can take an MFMA on other registers for the one that it looks for.
    let is_tangled =
        |function: &Function| function.blocks.iter().filter(|block| block.successors.len() > 1).count() > 1;
    compare(HAZARDS, &[FOR_MATRICES], &["gfx90a", "gfx942", "gfx950"], is_tangled, 10);
}

/// The first hazard on a random path through the function.
fn hazard_on_a_path(function: &Function, rigour: Rigour, rng: &mut Rng) -> Option<Hazard> {
    let (mut rules, mut block) = (AllRules::new(rigour), &function.blocks[0]);
    for _ in 0..12 {
        for inst in block.insts.iter().filter(|inst| !inst.is(OpFlags::META)) {
            let step = Step::of(&crate::instruction(inst), function.target);
            // The emulator narrows these two further.
            let is_plain = |hazard: &Hazard| !matches!(hazard, Hazard::ReplayedClause | Hazard::MaskReadThenWrite);
            if let Some(hazard) = rules.check(&step, function.target).map(|found| found.0).filter(is_plain) {
                return Some(hazard);
            }
            rules.advance(&step, function.target);
        }
        block = &function.blocks[rng.choice(&block.successors)?.index()];
    }
    None
}

/// So the emulator passes wavec's code, and blames LLVM 22 for whatever it finds in LLVM's.
#[test]
fn no_path_meets_a_hazard_that_its_compiler_knows() {
    let mut rng = Rng::with_seed(2);
    for name in TARGETS.into_iter().filter(|name| !name.ends_with("30,+cumode") && !name.ends_with("xnack")) {
        let inputs = random_functions(target(name), &[COMMON, FOR_HAZARDS, FOR_MATRICES]);
        let ours: Vec<Function> = inputs.iter().map(|function| after(HAZARDS, function)).collect();
        let theirs = after_llvm(HAZARDS, &inputs).unwrap_or_default();
        let on_llvm = if name.starts_with("gfx12") { Rigour::Hardware } else { Rigour::Llvm22 };
        for (functions, rigour) in [(ours, Rigour::Hardware), (theirs, on_llvm)] {
            for function in functions.iter().flat_map(|function| [function; 4]) {
                let found = hazard_on_a_path(function, rigour, &mut rng);
                // LLVM can also lose count where a block falls into a join, which a path does not show.
                let found = found.filter(|_| rigour == Rigour::Hardware || function.blocks.len() <= 2);
                assert_eq!(found, None, "{name}, {rigour:?}: {}", lines(function).join("; "));
            }
        }
    }
}
