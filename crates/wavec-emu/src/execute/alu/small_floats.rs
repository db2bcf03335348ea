//! Conversions to and from the formats of matrix inputs, with or without a power-of-two scale or stochastic rounding.

use wavec_isa::{Feature, Field, Operation, Role};

use super::integer::next_random;
use super::kernel::{Kernel, Type, each};
use super::{Alu, Reach};
use crate::float::{Format, Rounding, frexp, ldexp};
use crate::state::operands::{OperandLocation, Operands};
use crate::state::registers::{Mode, Registers, lanes_in};
use crate::table::DataType::{self, *};
use crate::table::grid;

#[derive(Clone, Copy)]
struct Conversion {
    to: Format,
    from: Format,
    count: u32,
    is_scaled: bool,
    is_stochastic: bool,
    /// The elements come from two sources in turn.
    is_interleaved: bool,
}

impl Conversion {
    fn of(operation: Operation, operands: Operands) -> Option<Conversion> {
        let ((elements, is_scaled, is_stochastic), types) = manner_and_types(operation)?;
        let [to, from] = types.map(|data_type| data_type.format(operands.target()));
        let count = match elements {
            Elements::One => 1,
            Elements::Two => 2,
            Elements::Eight => 8,
            Elements::Sixteen => 16,
            Elements::ThirtyTwo | Elements::TwiceSixteen => 32,
        };
        let is_interleaved = elements == Elements::TwiceSixteen;
        Some(Conversion { to: to?, from: from?, count, is_scaled, is_stochastic, is_interleaved })
    }

    /// One element. Only the exponent of `scale` counts.
    fn apply(self, bits: u64, scale: u32, seed: u32, mode: Mode) -> u64 {
        let (Conversion { to, from, .. }, saturates) = (self, mode.has(Mode::FP16_OVERFLOW));
        let exponent = if self.is_scaled { (scale >> 23 & 0xff) as i32 - 127 } else { 0 };
        let mut value = from.decode(bits);
        if from.bits() <= 8 {
            return mode.round(ldexp(value, exponent), to);
        } else if from == Format::SINGLE && mode.flushes_inputs(from) && from.is_denormal(value) {
            value = 0f64.copysign(value);
        }
        value = ldexp(value, -exponent);
        if self.is_stochastic && value.is_finite() {
            // The seed is a fraction of the last place, which is added to the magnitude before the rest is cut off.
            let last_place = (frexp(value).1 - 1).max(1 - to.bias) - to.mantissa_bits as i32;
            let random_bits = Format::SINGLE.mantissa_bits - to.mantissa_bits;
            let fraction = ldexp((seed >> (32 - random_bits)).into(), -(random_bits as i32));
            value = ldexp((ldexp(value.abs(), -last_place) + fraction).floor(), last_place).copysign(value);
        }
        match to {
            Format::HALF => mode.round(value, to),
            Format::BFLOAT => to.nearest(value),
            _ if saturates => to.encode(value.clamp(f64::MIN, f64::MAX), Rounding::NearestEven, true),
            _ => to.nearest(value),
        }
    }

    /// The one or two elements that lie side by side in `bits`.
    fn apply_to_all(self, bits: u64, scale: u32, seed: u32, mode: Mode) -> u64 {
        let seeds = (0..self.count).zip([seed, next_random(seed)]);
        seeds
            .map(|(at, seed)| self.apply(bits >> (at * self.from.bits()), scale, seed, mode) << (at * self.to.bits()))
            .sum()
    }
}

/// The conversions of one or two elements.
pub fn kernel(operation: Operation, operands: Operands) -> Option<Kernel> {
    let conversion = Conversion::of(operation, operands).filter(|conversion| conversion.count <= 2)?;
    let Conversion { to, from, count, .. } = conversion;
    let (source_bits, result_bits) = (from.bits() * count, to.bits() * count);
    let scale = if conversion.is_scaled { Type::Bits(32) } else { Type::Absent };
    let byte_select = (operands.target().has_feature(Feature::ByteSelect)).then(|| operands.field(Field::ByteSel));
    let select = operands.field(Field::OpSel);
    let kernel = if from.bits() <= 8 {
        let shift = source_bits * byte_select.filter(|_| count == 1).unwrap_or(select & (32 / source_bits - 1));
        let widen = move |a: u32, scale: u32, mode: Mode| conversion.apply_to_all((a >> shift).into(), scale, 0, mode);
        return Some(each(widen).with_sources(&[Type::Bits(32), scale]).with_result(Type::Bits(result_bits)));
    } else if conversion.is_stochastic {
        each(move |a: u64, seed: u32, scale: u32, mode: Mode| conversion.apply_to_all(a, scale, seed, mode) as u32)
            .with_sources(&[Type::Bits(source_bits), Type::Bits(32), scale])
    } else if from == Format::SINGLE {
        let narrow = move |a: u32, b: u32, scale: u32, mode: Mode| {
            conversion.apply_to_all(u64::from(a) | u64::from(b) << 32, scale, 0, mode) as u32
        };
        each(narrow).with_sources(&[Type::Bits(32), Type::Bits(32), scale])
    } else {
        each(move |a: u32, scale: u32, mode: Mode| conversion.apply_to_all(a.into(), scale, 0, mode) as u32)
    };
    Some(match result_bits {
        8 => kernel.into_field(8, byte_select.unwrap_or(select >> 2)),
        16 => kernel.with_result(Type::Bits(16)).into_field(16, select >> 3),
        _ => kernel,
    })
}

/// The conversions of 8 elements or more, whose operands are wider than a kernel's can be.
pub fn prepare(operands: Operands) -> Option<Alu> {
    let conversion = Conversion::of(operands.operation(), operands).filter(|it| it.count > 2)?;
    let locations: Vec<OperandLocation> = operands.sources().map(|index| operands.location_at(index)).collect();
    let (result, first, scale) = (operands.row(Role::Vdst)?, operands.row(Role::Src0)?, *locations.last()?);
    let second = operands.row(Role::Src1).filter(|_| conversion.is_interleaved);
    let (from_bits, to_bits) = (conversion.from.bits() as usize, conversion.to.bits() as usize);
    let shared = match operands.instruction.opcode.has_field(Field::ScaleSel) {
        true => Some(SharedScale::of(operands.field(Field::ScaleSel), from_bits)?),
        false => None,
    };
    let alu = Alu::new(move |registers: &mut Registers| {
        let scales: [u32; 64] = std::array::from_fn(|lane| match shared {
            Some(shared) => shared.exponent(lane, |lane| scale.read(registers, lane)) << 23,
            None => scale.read(registers, lane),
        });
        for lane in lanes_in(registers.exec()) {
            let (scale, mut seed, mut dwords) = (scales[lane], locations[1].read(registers, lane), [0; 33]);
            for element in 0..conversion.count as usize {
                let (row, index) =
                    second.map_or((first, element), |second| ([first, second][element % 2], element / 2));
                let bit = |at: usize| u64::from(registers.vector[row + at / 32][lane] >> (at % 32) & 1);
                let bits = (0..from_bits).map(|offset| bit(index * from_bits + offset) << offset).sum();
                let position = element * to_bits;
                let placed = conversion.apply(bits, scale, seed, registers.mode) << (position % 32);
                dwords[position / 32] |= placed as u32;
                dwords[position / 32 + 1] |= (placed >> 32) as u32;
                seed = next_random(seed);
            }
            let written = 0..to_bits * conversion.count as usize / 32;
            written.for_each(|index| registers.vector[result + index][lane] = dwords[index]);
        }
    });
    Some(if shared.is_some() { alu.reaching(Reach::OtherLanes) } else { alu })
}

/// Lanes 16 apart hold one row of a matrix, and find its scales among the bytes of one of the two.
#[derive(Clone, Copy)]
struct SharedScale {
    first_lane: usize,
    /// For each half of the wave.
    bytes: [u32; 2],
}

impl SharedScale {
    fn of(choice: u32, element_bits: usize) -> Option<SharedScale> {
        let bytes = match (element_bits, choice >> 1) {
            (8, pair @ 0..4) => [[0, 2, 1, 3][pair as usize]; 2],
            (8, _) if choice == 8 => [0, 1],
            (8, _) => return None,
            (_, pair) => [[0, 1], [2, 3], [0, 2], [1, 3]][pair as usize % 4],
        };
        Some(SharedScale { first_lane: 16 * (choice as usize & 1), bytes })
    }

    fn exponent(self, lane: usize, read: impl Fn(usize) -> u32) -> u32 {
        read(self.first_lane + lane % 16) >> (8 * self.bytes[lane / 16 % 2]) & 0xff
    }
}

/// Whether a conversion's result, and its source, are floats of at most eight bits.
pub fn small_sides(operands: Operands) -> [bool; 2] {
    Conversion::of(operands.operation(), operands).map_or([false; 2], |it| [it.to.bits() <= 8, it.from.bits() <= 8])
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Elements {
    One,
    Two,
    Eight,
    Sixteen,
    ThirtyTwo,
    TwiceSixteen,
}

/// How many elements there are, whether they are scaled, and whether they are rounded stochastically.
type Manner = (Elements, bool, bool);

/// The types are those of the result and of the source.
fn manner_and_types(operation: Operation) -> Option<(Manner, [DataType; 2])> {
    use Elements::*;
    const SCALED: bool = true;
    const UNSCALED: bool = false;
    const STOCHASTIC: bool = true;
    const NEAREST: bool = false;
    grid! { operation;
        (One, SCALED, NEAREST) => {
            V_CVT_SCALEF32_F16_BF8 => [F16, BF8], V_CVT_SCALEF32_F16_FP8 => [F16, FP8],
            V_CVT_SCALEF32_F32_BF8 => [F32, BF8], V_CVT_SCALEF32_F32_FP8 => [F32, FP8],
        }
        (One, SCALED, STOCHASTIC) => {
            V_CVT_SCALEF32_SR_BF8_BF16 => [BF8, BF16], V_CVT_SCALEF32_SR_BF8_F16 => [BF8, F16],
            V_CVT_SCALEF32_SR_BF8_F32 => [BF8, F32], V_CVT_SCALEF32_SR_FP8_BF16 => [FP8, BF16],
            V_CVT_SCALEF32_SR_FP8_F16 => [FP8, F16], V_CVT_SCALEF32_SR_FP8_F32 => [FP8, F32],
        }
        (One, UNSCALED, NEAREST) => {
            V_CVT_F16_BF8 => [F16, BF8], V_CVT_F16_FP8 => [F16, FP8],
            V_CVT_F32_BF8 | V_CVT_F32_BF8_OP_SEL => [F32, BF8], V_CVT_F32_FP8 | V_CVT_F32_FP8_OP_SEL => [F32, FP8],
        }
        (One, UNSCALED, STOCHASTIC) => {
            V_CVT_SR_BF16_F32 => [BF16, F32], V_CVT_SR_BF8_F32 => [BF8, F32], V_CVT_SR_F16_F32 => [F16, F32],
            V_CVT_SR_FP8_F32 => [FP8, F32],
        }
        (Eight, SCALED, NEAREST) => {
            V_CVT_SCALEF32_PK8_BF8_BF16 => [BF8, BF16], V_CVT_SCALEF32_PK8_BF8_F16 => [BF8, F16],
            V_CVT_SCALEF32_PK8_BF8_F32 => [BF8, F32], V_CVT_SCALEF32_PK8_FP4_BF16 => [FP4, BF16],
            V_CVT_SCALEF32_PK8_FP4_F16 => [FP4, F16], V_CVT_SCALEF32_PK8_FP4_F32 => [FP4, F32],
            V_CVT_SCALEF32_PK8_FP8_BF16 => [FP8, BF16], V_CVT_SCALEF32_PK8_FP8_F16 => [FP8, F16],
            V_CVT_SCALEF32_PK8_FP8_F32 => [FP8, F32], V_CVT_SCALE_PK8_BF16_BF8 => [BF16, BF8],
            V_CVT_SCALE_PK8_BF16_FP4 => [BF16, FP4], V_CVT_SCALE_PK8_BF16_FP8 => [BF16, FP8],
            V_CVT_SCALE_PK8_F16_BF8 => [F16, BF8], V_CVT_SCALE_PK8_F16_FP4 => [F16, FP4],
            V_CVT_SCALE_PK8_F16_FP8 => [F16, FP8], V_CVT_SCALE_PK8_F32_BF8 => [F32, BF8],
            V_CVT_SCALE_PK8_F32_FP4 => [F32, FP4], V_CVT_SCALE_PK8_F32_FP8 => [F32, FP8],
        }
        (Eight, SCALED, STOCHASTIC) => {
            V_CVT_SCALEF32_SR_PK8_BF8_BF16 => [BF8, BF16], V_CVT_SCALEF32_SR_PK8_BF8_F16 => [BF8, F16],
            V_CVT_SCALEF32_SR_PK8_BF8_F32 => [BF8, F32], V_CVT_SCALEF32_SR_PK8_FP4_BF16 => [FP4, BF16],
            V_CVT_SCALEF32_SR_PK8_FP4_F16 => [FP4, F16], V_CVT_SCALEF32_SR_PK8_FP4_F32 => [FP4, F32],
            V_CVT_SCALEF32_SR_PK8_FP8_BF16 => [FP8, BF16], V_CVT_SCALEF32_SR_PK8_FP8_F16 => [FP8, F16],
            V_CVT_SCALEF32_SR_PK8_FP8_F32 => [FP8, F32],
        }
        (Sixteen, SCALED, NEAREST) => {
            V_CVT_SCALEF32_PK16_BF6_BF16 => [BF6, BF16], V_CVT_SCALEF32_PK16_BF6_F16 => [BF6, F16],
            V_CVT_SCALEF32_PK16_BF6_F32 => [BF6, F32], V_CVT_SCALEF32_PK16_FP6_BF16 => [FP6, BF16],
            V_CVT_SCALEF32_PK16_FP6_F16 => [FP6, F16], V_CVT_SCALEF32_PK16_FP6_F32 => [FP6, F32],
            V_CVT_SCALE_PK16_BF16_BF6 => [BF16, BF6], V_CVT_SCALE_PK16_BF16_FP6 => [BF16, FP6],
            V_CVT_SCALE_PK16_F16_BF6 => [F16, BF6], V_CVT_SCALE_PK16_F16_FP6 => [F16, FP6],
            V_CVT_SCALE_PK16_F32_BF6 => [F32, BF6], V_CVT_SCALE_PK16_F32_FP6 => [F32, FP6],
        }
        (Sixteen, SCALED, STOCHASTIC) => {
            V_CVT_SCALEF32_SR_PK16_BF6_BF16 => [BF6, BF16], V_CVT_SCALEF32_SR_PK16_BF6_F16 => [BF6, F16],
            V_CVT_SCALEF32_SR_PK16_BF6_F32 => [BF6, F32], V_CVT_SCALEF32_SR_PK16_FP6_BF16 => [FP6, BF16],
            V_CVT_SCALEF32_SR_PK16_FP6_F16 => [FP6, F16], V_CVT_SCALEF32_SR_PK16_FP6_F32 => [FP6, F32],
        }
        (ThirtyTwo, SCALED, NEAREST) => {
            V_CVT_SCALEF32_PK32_BF16_BF6 => [BF16, BF6], V_CVT_SCALEF32_PK32_BF16_FP6 => [BF16, FP6],
            V_CVT_SCALEF32_PK32_BF6_BF16 => [BF6, BF16], V_CVT_SCALEF32_PK32_BF6_F16 => [BF6, F16],
            V_CVT_SCALEF32_PK32_F16_BF6 => [F16, BF6], V_CVT_SCALEF32_PK32_F16_FP6 => [F16, FP6],
            V_CVT_SCALEF32_PK32_F32_BF6 => [F32, BF6], V_CVT_SCALEF32_PK32_F32_FP6 => [F32, FP6],
            V_CVT_SCALEF32_PK32_FP6_BF16 => [FP6, BF16], V_CVT_SCALEF32_PK32_FP6_F16 => [FP6, F16],
        }
        (ThirtyTwo, SCALED, STOCHASTIC) => {
            V_CVT_SCALEF32_SR_PK32_BF6_BF16 => [BF6, BF16], V_CVT_SCALEF32_SR_PK32_BF6_F16 => [BF6, F16],
            V_CVT_SCALEF32_SR_PK32_BF6_F32 => [BF6, F32], V_CVT_SCALEF32_SR_PK32_FP6_BF16 => [FP6, BF16],
            V_CVT_SCALEF32_SR_PK32_FP6_F16 => [FP6, F16], V_CVT_SCALEF32_SR_PK32_FP6_F32 => [FP6, F32],
        }
        (TwiceSixteen, SCALED, NEAREST) => {
            V_CVT_SCALEF32_2XPK16_BF6_F32 => [BF6, F32], V_CVT_SCALEF32_2XPK16_FP6_F32 => [FP6, F32],
        }
        (Two, SCALED, NEAREST) => {
            V_CVT_SCALEF32_PK_BF16_BF8 => [BF16, BF8], V_CVT_SCALEF32_PK_BF16_FP4 => [BF16, FP4],
            V_CVT_SCALEF32_PK_BF16_FP8 => [BF16, FP8], V_CVT_SCALEF32_PK_BF8_BF16 => [BF8, BF16],
            V_CVT_SCALEF32_PK_BF8_F16 => [BF8, F16], V_CVT_SCALEF32_PK_BF8_F32 => [BF8, F32],
            V_CVT_SCALEF32_PK_F16_BF8 => [F16, BF8], V_CVT_SCALEF32_PK_F16_FP4 => [F16, FP4],
            V_CVT_SCALEF32_PK_F16_FP8 => [F16, FP8], V_CVT_SCALEF32_PK_F32_BF8 => [F32, BF8],
            V_CVT_SCALEF32_PK_F32_FP4 => [F32, FP4], V_CVT_SCALEF32_PK_F32_FP8 => [F32, FP8],
            V_CVT_SCALEF32_PK_FP4_BF16 => [FP4, BF16], V_CVT_SCALEF32_PK_FP4_F16 => [FP4, F16],
            V_CVT_SCALEF32_PK_FP4_F32 => [FP4, F32], V_CVT_SCALEF32_PK_FP8_BF16 => [FP8, BF16],
            V_CVT_SCALEF32_PK_FP8_F16 => [FP8, F16], V_CVT_SCALEF32_PK_FP8_F32 => [FP8, F32],
        }
        (Two, SCALED, STOCHASTIC) => {
            V_CVT_SCALEF32_SR_PK_FP4_BF16 => [FP4, BF16], V_CVT_SCALEF32_SR_PK_FP4_F16 => [FP4, F16],
            V_CVT_SCALEF32_SR_PK_FP4_F32 => [FP4, F32],
        }
        (Two, UNSCALED, NEAREST) => {
            V_CVT_PK_BF8_F16 => [BF8, F16], V_CVT_PK_F16_BF8 => [F16, BF8], V_CVT_PK_F16_FP8 => [F16, FP8],
            V_CVT_PK_FP8_F16 => [FP8, F16],
            V_CVT_PK_BF16_F32 => [BF16, F32], V_CVT_PK_BF8_F32 => [BF8, F32], V_CVT_PK_F16_F32 => [F16, F32],
            V_CVT_PK_F32_BF8 => [F32, BF8], V_CVT_PK_F32_FP8 => [F32, FP8], V_CVT_PK_FP8_F32 => [FP8, F32],
        }
    }
}
