//! No emulator here has caches, so the memory model is held against llc's: every operation, ordering, scope and address
//! space must get the same policy bits, waits, write-backs and invalidates.

use wavec_isa::{Caches, Opcode, Target};
use wavec_mir::{Access, AccessFlags, Function, Inst, Ordering, Scope, Spaces};

use crate::{TARGETS, WAITS, after, after_llvm, kernel, lines, target};

const MODEL: &[&str] = &["si-memory-legalizer"];
const SCOPES: [Scope; 5] = [Scope::SingleThread, Scope::Wavefront, Scope::Workgroup, Scope::Agent, Scope::System];

/// Each access comes after others of every kind, so that no soft wait is idle.
fn case(target: Target, assembly: Option<&str>, access: Access) -> Function {
    let before = "global_load_dword v9, v[0:1], off\nglobal_store_dword v[0:1], v8, off\nds_write_b32 v0, v8";
    let mut function = kernel(target, &format!("{before}\n{}", assembly.unwrap_or("s_nop 0")));
    let inst = &mut function.blocks[0].insts[3];
    *inst = if assembly.is_some() { inst.clone() } else { Inst::new(Opcode::ATOMIC_FENCE, &[]) }.with_access(access);
    function
}

fn cases(target: Target) -> Vec<(String, Function)> {
    use Ordering::*;
    let returns = if target.description().caches == Caches::ScopeField { "th:TH_ATOMIC_RETURN" } else { "glc" };
    let all = [Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent];
    let (loads, stores) =
        ([Unordered, Monotonic, Acquire, SequentiallyConsistent], [Monotonic, Release, SequentiallyConsistent]);
    let operations: [(Spaces, &[Ordering], String); 14] = [
        (Spaces::GLOBAL, &loads, "global_load_dword v2, v[0:1], off".into()),
        (Spaces::GLOBAL, &stores, "global_store_dword v[0:1], v2, off".into()),
        (Spaces::GLOBAL, &all, "global_atomic_add v[0:1], v2, off".into()),
        (Spaces::GLOBAL, &all, format!("global_atomic_add v3, v[0:1], v2, off {returns}")),
        (Spaces::FLAT, &loads, "flat_load_dword v2, v[0:1]".into()),
        (Spaces::FLAT, &stores, "flat_store_dword v[0:1], v2".into()),
        (Spaces::FLAT, &all, "flat_atomic_add v[0:1], v2".into()),
        (Spaces::FLAT, &all, format!("flat_atomic_add v3, v[0:1], v2 {returns}")),
        (Spaces::LDS, &loads, "ds_read_b32 v2, v0".into()),
        (Spaces::LDS, &stores, "ds_write_b32 v0, v2".into()),
        (Spaces::LDS, &all, "ds_add_u32 v0, v2".into()),
        (Spaces::LDS, &all, "ds_add_rtn_u32 v3, v0, v2".into()),
        (Spaces::SCRATCH, &loads, "scratch_load_dword v2, v0, off".into()),
        (Spaces::SCRATCH, &stores, "scratch_store_dword v0, v2, off".into()),
    ];
    let operations = operations.iter().map(|(spaces, orderings, text)| (*spaces, *orderings, Some(text.as_str())));
    let mut cases = Vec::new();
    for (spaces, orderings, assembly) in operations.chain([(Spaces::FLAT, &all[1..], None)]) {
        let mut add = |access: Access| cases.push((format!("{assembly:?} {access:?}"), case(target, assembly, access)));
        for (&ordering, scope) in orderings.iter().flat_map(|ordering| SCOPES.map(|scope| (ordering, scope))) {
            add(Access { spaces, flags: AccessFlags::empty(), ordering, scope });
            add(Access { spaces, flags: AccessFlags::ONE_SPACE, ordering, scope });
        }
        if orderings.len() < all.len() && assembly.is_some() {
            for flags in
                [AccessFlags::VOLATILE, AccessFlags::NONTEMPORAL, AccessFlags::VOLATILE | AccessFlags::NONTEMPORAL]
            {
                add(Access { flags, ..Access::plain(spaces) });
            }
        }
    }
    cases
}

#[test]
fn is_the_same_as_llvms() {
    let (mut failures, passes) = (Vec::new(), [MODEL, WAITS].concat());
    for name in TARGETS {
        let (labels, inputs): (Vec<String>, Vec<Function>) = cases(target(name)).into_iter().unzip();
        let Some(expected) = after_llvm(&passes, &inputs) else { return };
        for ((label, input), expected) in labels.iter().zip(&inputs).zip(&expected) {
            let (ours, theirs) = (lines(&after(&passes, input)), lines(expected));
            if ours != theirs {
                failures.push(format!(
                    "{name} {label}\n  wavec: {}\n  LLVM:  {}\n",
                    ours[3..].join("; "),
                    theirs[3..].join("; ")
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{} cases differ:\n{}", failures.len(), failures.concat());
}

#[test]
fn an_agent_fence_writes_back_waits_and_invalidates() {
    let fence = Access { ordering: Ordering::AcquireRelease, scope: Scope::Agent, ..Access::plain(Spaces::FLAT) };
    let function = after(&[MODEL, WAITS].concat(), &case(target("gfx942"), None, fence));
    assert_eq!(lines(&function)[3..], ["buffer_wbl2 sc1", "s_waitcnt vmcnt(0) lgkmcnt(0)", "buffer_inv sc1"]);
}
