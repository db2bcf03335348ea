//! Conversions to and from the formats of matrix inputs, with or without a power-of-two scale or stochastic rounding.

use wavec_isa::{Field, Generation, Role};

use super::Alu;
use super::integer::next_random;
use super::kernel::{Kernel, Type, each};
use crate::float::{Format, Rounding, frexp, ldexp};
use crate::operands::{Operands, Place};
use crate::registers::{Mode, Registers, lanes_in};

/// What the name `CVT_[SCALEF32_][SR_][PK_]TO_FROM` says.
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
    fn named(name: &str, operands: Operands) -> Option<Conversion> {
        let mut rest = name.strip_prefix("CVT_")?.trim_end_matches("_OP_SEL");
        let mut has = |word: &str| rest.strip_prefix(word).inspect(|after| rest = after).is_some();
        let (is_scaled, is_stochastic, is_interleaved) = (has("SCALEF32_"), has("SR_"), has("2XPK16_"));
        let count = if is_interleaved || has("PK32_") { 32 } else { 1 + u32::from(has("PK_")) };
        let (to, from) = rest.split_once('_')?;
        let [to, from] = [to, from].map(|name| Format::named(name, operands.target().processor));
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
pub fn kernel(name: &str, operands: Operands) -> Option<Kernel> {
    let conversion = Conversion::named(name, operands).filter(|conversion| conversion.count <= 2)?;
    let Conversion { to, from, count, .. } = conversion;
    let (source_bits, result_bits) = (from.bits() * count, to.bits() * count);
    let scale = if conversion.is_scaled { Type::Bits(32) } else { Type::Absent };
    let byte_select = (operands.target().generation() == Generation::Gfx12).then(|| operands.field(Field::ByteSel));
    let select = operands.field(Field::OpSel);
    let kernel = if from.bits() <= 8 {
        let shift = source_bits * byte_select.filter(|_| count == 1).unwrap_or(select & (32 / source_bits - 1));
        let widen = move |a: u32, scale: u32, mode: Mode| conversion.apply_to_all((a >> shift).into(), scale, 0, mode);
        return Some(each(widen).with_sources(&[Type::Bits(32), scale]).with_result(Type::Bits(result_bits)));
    } else if conversion.is_stochastic {
        each(move |a: u64, seed: u32, scale: u32, mode: Mode| conversion.apply_to_all(a, scale, seed, mode) as u32)
            .with_sources(&[Type::Bits(source_bits), Type::Bits(32), scale])
    } else if count == 1 {
        return None;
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

/// The conversions of 32 elements, whose operands are wider than a kernel's can be.
pub fn prepare(operands: Operands) -> Option<Alu> {
    let conversion = Conversion::named(operands.name().strip_prefix("V_")?, operands).filter(|it| it.count == 32)?;
    let places: Vec<Place> = operands.sources().map(|index| operands.place_at(index)).collect();
    let (result, first, scale) = (operands.row(Role::Vdst)?, operands.row(Role::Src0)?, *places.last()?);
    let second = operands.row(Role::Src1).filter(|_| conversion.is_interleaved);
    let (from_bits, to_bits) = (conversion.from.bits() as usize, conversion.to.bits() as usize);
    Some(Alu::new(move |registers: &mut Registers| {
        for lane in lanes_in(registers.exec()) {
            let (scale, mut seed, mut dwords) = (scale.read(registers, lane), places[1].read(registers, lane), [0; 33]);
            for element in 0..32 {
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
            (0..to_bits).for_each(|index| registers.vector[result + index][lane] = dwords[index]);
        }
    }))
}
