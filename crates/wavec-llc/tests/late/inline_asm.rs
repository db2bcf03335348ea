//! Operands, comments, labels and errors in inline assembly.

use wavec_codegen::ErrorKind;
use wavec_isa::Reg;
use wavec_mir::{BlockId, Operand};

use crate::{kernel, lines, target, try_kernel};

#[test]
fn operands_are_filled_in_and_comments_dropped() {
    let operands = [Operand::phys(Reg::vgpr(4), 2).as_def(), Operand::phys(Reg::sgpr(7), 1), Operand::Imm(9)];
    let text = "v_lshlrev_b64 $0, ${1}, ${0} ; costs $$1\r\n\t/* two\nlines */ s_mov_b32 s0, ${2:n} // last";
    let function = try_kernel(target("gfx942"), text, &operands).unwrap();
    assert_eq!(lines(&function), ["v_lshlrev_b64 v[4:5], s7, v[4:5]", "s_mov_b32 s0, -9"]);
}

#[test]
fn labels_become_blocks() {
    let function = kernel(target("gfx1100"), "1: s_cbranch_scc0 1f\ns_branch 1b\n1:\n.Lend${:uid}: s_nop 0");
    assert_eq!(lines(&function), ["s_cbranch_scc0 4", "s_branch 1", "s_nop 0"]);
    assert_eq!(function.blocks[1].successors[..], [BlockId(2), BlockId(4)]);
    assert_eq!(wavec_mir::verify(&function), Ok(()));
}

#[test]
fn errors_quote_the_line() {
    let cases = [
        ("v_mov_b32 $1, 0", ErrorKind::Invalid, "inline assembly has no operand `$1`"),
        (
            "s_nop 0\nv_mov v0, 0",
            ErrorKind::Invalid,
            "in the inline assembly `v_mov v0, 0`: gfx942 has no instruction `v_mov`",
        ),
        (
            ".section .data",
            ErrorKind::Unsupported,
            "in the inline assembly `.section .data`: this directive is not supported",
        ),
        (
            "s_branch out",
            ErrorKind::Unsupported,
            "inline assembly branches to `out`, which is not in the same statement",
        ),
    ];
    for (text, kind, message) in cases {
        let error = try_kernel(target("gfx942"), text, &[]).unwrap_err();
        assert_eq!((error.kind, error.message.as_str(), error.position), (kind, message, Some(0)));
    }
}
