//! `t = x; x = y; y = t` becomes `v_swap_b32`. wavec's own allocator leaves no such moves.

use wavec_isa::{Bank, Opcode, Reg};
use wavec_mir::text::physical_name;

use crate::listing::{Banks, Bundling, Flags, Inst, InstId, Listing, Name, Operand, Part, Position, Register, Span};

/// How far after the first move the last may be.
const WINDOW: usize = 16;

pub fn form_swaps(listing: &mut Listing<'_>) {
    for id in listing.all_insts().collect::<Vec<_>>() {
        if listing.block_of(id).is_some()
            && let Some((second, third)) = find_swap(listing, id)
        {
            swap(listing, [id, second, third]);
        }
    }
}

/// The result and the source of a move of whole VGPRs.
fn as_move<'a>(listing: &Listing<'a>, id: InstId) -> Option<(Register<'a>, Register<'a>)> {
    let inst = Some(&listing[id]).filter(|inst| matches!(inst.opcode, Opcode::COPY | Opcode::V_MOV_B32_e32))?;
    let (to, from) = (inst.result()?, inst.register(1).filter(|from| !from.flags.contains(Flags::UNDEF))?);
    let size =
        |register| listing.class_of_part(register).filter(|class| class.banks == Banks::VGPR).map(|class| class.halves);
    (size(to) == size(from) && size(to)? > 1 && inst.bundling == Bundling::Outside).then_some((to, from))
}

fn overlap(a: Register<'_>, b: Register<'_>) -> bool {
    match (a.span(), b.span(), a.part, b.part) {
        (Some(a), Some(b), ..) => a.overlaps(b),
        (.., Some(x), Some(y)) => a.name == b.name && x.offset < y.offset + y.halves && y.offset < x.offset + x.halves,
        _ => a.name == b.name,
    }
}

/// The moves to `x` and to `y`, where `first` is the one to `t`.
fn find_swap(listing: &Listing<'_>, first: InstId) -> Option<(InstId, InstId)> {
    let (t, x) = as_move(listing, first)?;
    let window: Vec<InstId> = listing.after(first).filter(|&id| !listing[id].is_debug()).take(WINDOW).collect();
    let touches =
        |id: InstId, register, is_def| listing[id].registers().any(|it| it.is_def() == is_def && overlap(it, register));
    window.iter().enumerate().find_map(|(end, &third)| {
        let (y, _) =
            as_move(listing, third).filter(|(y, from)| from.is_same(t) && !overlap(*y, x) && !overlap(*y, t))?;
        let mut second = None;
        for &id in &window[..end] {
            if listing[id].may_write(Span::EXEC)
                || touches(id, x, false)
                || touches(id, y, true)
                || touches(id, t, true)
            {
                return None;
            } else if touches(id, x, true) || touches(id, y, false) {
                let is_it = as_move(listing, id).is_some_and(|(to, from)| to.is_same(x) && from.is_same(y));
                // The pieces of a wide move could not share its implicit operands.
                let is_bare = listing.class_of_part(x)?.halves == 2 || further_operands(&listing[id]).next().is_none();
                second = Some(id).filter(|_| is_it && is_bare && second.is_none());
                second?;
            }
        }
        Some((second?, third))
    })
}

fn further_operands<'a>(inst: &Inst<'a>) -> impl Iterator<Item = Register<'a>> {
    inst.registers().filter(|it| it.is_implicit() && it.span() != Some(Span::EXEC))
}

/// One dword of a register.
fn dword<'a>(listing: &Listing<'a>, register: Register<'a>, index: u8) -> Register<'a> {
    static NAMES: std::sync::OnceLock<Vec<String>> = std::sync::OnceLock::new();
    let whole = register.with_flags(Flags::empty());
    match register.span() {
        Some(span) => {
            let name = |index| format!("${}", physical_name(Reg::new(Bank::Vgpr, index), 1, listing.target()));
            let names = NAMES.get_or_init(|| (0..Reg::MOST_VGPRS).map(name).collect());
            Register::new(Name::Physical(&names[usize::from(span.first().index()) + usize::from(index)]))
        }
        None if listing.class_of_part(register).is_some_and(|class| class.halves == 2) => whole,
        None => Register {
            part: Some(Part { offset: register.part.map_or(0, |it| it.offset) + 2 * index, halves: 2 }),
            ..whole
        },
    }
}

fn swap(listing: &mut Listing<'_>, [first, second, third]: [InstId; 3]) -> Option<()> {
    let ((t, x), (_, y)) = (as_move(listing, first)?, as_move(listing, second)?);
    let dwords = listing.class_of_part(x)?.halves / 2;
    for index in 0..dwords {
        let [x, y] = [x, y].map(|register| dword(listing, register, index));
        let sources = [y.with_flags(Flags::DEF), y, x].map(Operand::Register);
        let mut inst =
            Inst { results: 2, ..Inst::new(Opcode::V_SWAP_B32, x, &sources, listing.target()).beside(&listing[first]) };
        let is_kept = |it: &Register| dwords == 1 && !(it.flags.contains(Flags::KILLED) && overlap(*it, t));
        inst.operands.extend(further_operands(&listing[second]).filter(is_kept).map(Operand::Register));
        listing.insert(Position::Before(second), inst);
    }
    listing.erase(second);
    erase_keeping_definitions(listing, third);
    if listing.is_unread(t) {
        erase_keeping_definitions(listing, first);
    } else {
        let ends_x = |it: Register| it.flags.contains(Flags::IMPLICIT | Flags::KILLED) && overlap(it, x);
        listing.edit(first, |inst| inst.operands.retain(|operand| !operand.register().is_some_and(ends_x)));
        listing.clear_flags(first, Flags::KILLED, |it| overlap(it, x));
    }
    Some(())
}

fn erase_keeping_definitions(listing: &mut Listing<'_>, id: InstId) {
    for register in further_operands(&listing[id]).filter(|it| it.is_def()).collect::<Vec<_>>() {
        let inst = Inst::new(Opcode::IMPLICIT_DEF, register.with_flags(Flags::empty()), &[], listing.target());
        listing.insert(Position::Before(id), inst);
    }
    listing.erase(id);
}
