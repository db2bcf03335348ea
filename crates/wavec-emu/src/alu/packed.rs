//! Instructions that are two operations, or that mix precisions: packed maths, dual issue, and `v_fma_mix`.

use wavec_isa::{Field, OpFlags, Operation, Role, ValueType, inline_code, inline_value};

use super::kernel::{Type, each};
use super::vector::{Part, Slice, Source, together};
use super::{Alu, kernel, modifiers};
use crate::float::{Format, sticky_sum};
use crate::operands::{Operands, Place, Uniform};
use crate::registers::Mode;

pub fn prepare(operands: Operands) -> Option<Alu> {
    if operands.is(OpFlags::VOPD) {
        dual(operands)
    } else if operands.name().contains("_MIX") {
        mixed(operands)
    } else {
        let name = format!("V_{}", operands.name().strip_prefix("V_PK_").filter(|_| modifiers::suit_packed(operands))?);
        Some(together([half_of(operands, &name, false)?, half_of(operands, &name, true)?]))
    }
}

fn dual(operands: Operands) -> Option<Alu> {
    let (x, y) = operands.instruction.opcode.dual_parts()?;
    let second = operands.index(Role::Src0Y)?;
    let part = |opcode: wavec_isa::Opcode, result: Role, sources: std::ops::Range<usize>| {
        let sources = sources.map(|index| Source::plain(operands.place_at(index)));
        Some(Part::new(kernel(opcode.operation().name(), operands)?, sources, operands.row(result)?))
    };
    let end = operands.instruction.operands().len();
    Some(together([part(x, Role::VdstX, operands.index(Role::Src0X)?..second)?, part(y, Role::VdstY, second..end)?]))
}

/// The operation `name` on the low or high elements.
fn half_of(operands: Operands, name: &str, high: bool) -> Option<Part> {
    let (row, wide) = (operands.row(Role::Vdst)?, operands.dwords(Role::Vdst) == 2);
    let (select, negate) = if high { (Field::OpSelHi, Field::NegHi) } else { (Field::OpSel, Field::Neg) };
    let element = |place: Place, upper: bool| match place {
        _ if !wide => Source { slice: Slice::half(upper), ..Source::plain(place) },
        _ if !upper => Source::plain(place),
        Place::Row(row) => Source::plain(Place::Row(row + 1)),
        Place::Uniform(Uniform::Pair(index)) => Source::plain(Place::Uniform(Uniform::Dword(index + 1))),
        Place::Uniform(_) => Source::plain(Place::ZERO),
    };
    let places = operands.sources().map(|index| operands.place_at(index));
    let sources: Vec<Source> = match operands.operation() {
        Operation::V_PK_FMAC_F16 => {
            let is_splat = operands.instruction.opcode.splats_constants(operands.target())
                && matches!(operands.instruction.operand(Role::Src0), Some(wavec_isa::Value::Constant(_)));
            let places = places.take(2).chain([Place::Row(row)]).zip([high && !is_splat, high, high]);
            places.map(|(place, upper)| element(place, upper)).collect()
        }
        Operation::V_PK_MOV_B32 => places
            .enumerate()
            .skip(high.into())
            .map(|(index, place)| element(place, operands.bit(Field::OpSel, index)))
            .collect(),
        _ => places
            .enumerate()
            .map(|(index, place)| Source {
                neg: operands.bit(negate, index),
                ..element(place, operands.bit(select, index))
            })
            .collect(),
    };
    let mut part = Part::new(kernel(name, operands)?, sources, row + usize::from(wide && high));
    part.slice = if wide { Slice::WHOLE } else { Slice::half(high) };
    part.clamp = operands.field(Field::Clamp) != 0;
    part.with_dpp(operands).filter(|part| modifiers::suit_result(operands, &part.kernel))
}

fn mixed(operands: Operands) -> Option<Alu> {
    let formats =
        [0, 1, 2].map(|index| if operands.bit(Field::OpSelHi, index) { Format::HALF } else { Format::SINGLE });
    let sources = operands.sources().enumerate().map(|(position, index)| {
        let is_half = formats[position] == Format::HALF;
        let place = match operands.instruction.operands()[index] {
            // The table calls these operands halves, but a constant has the width that `op_sel_hi` asks for.
            wavec_isa::Value::Constant(bits) if !is_half => {
                let single = inline_code(bits, ValueType::F16).and_then(|code| inline_value(code, ValueType::F32));
                Place::Uniform(Uniform::Constant(single.unwrap_or(bits)))
            }
            _ => operands.place_at(index),
        };
        Source {
            slice: if is_half { Slice::half(operands.bit(Field::OpSel, position)) } else { Slice::WHOLE },
            abs: operands.bit(Field::Abs, position) || operands.bit(Field::NegHi, position),
            neg: operands.bit(Field::Neg, position),
            ..Source::plain(place)
        }
    });
    let result = if operands.name().ends_with("F32") { Format::SINGLE } else { Format::HALF };
    let fused = operands.name().starts_with("V_FMA");
    let kernel = each(move |a: u32, b: u32, c: u32, mode: Mode| {
        let product = formats[0].decode(a.into()) * formats[1].decode(b.into());
        let sum = sticky_sum(if fused { product } else { f64::from(product as f32) }, formats[2].decode(c.into()));
        // A half result is the single one, rounded again.
        mode.round(Format::SINGLE.decode(mode.round(sum, Format::SINGLE)), result) as u32
    });
    let kernel = kernel.with_sources(&formats.map(Type::Float)).with_result(Type::Float(result));
    let mut part = Part::new(kernel, sources, operands.row(Role::Vdst)?);
    part.clamp = operands.field(Field::Clamp) != 0;
    if result == Format::HALF {
        part.slice = Slice::half(operands.name().contains("MIXHI"));
    }
    part.with_dpp(operands).map(super::vector::alone)
}
