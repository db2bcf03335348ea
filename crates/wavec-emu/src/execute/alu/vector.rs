//! What surrounds a vector operation: fetching and modifying its sources, and writing its result under exec.

use wavec_isa::{Feature, Field, OpFlags, Operation, Role};

use super::direct::{Origin, STAGED, Staged, Wiring};
use super::kernel::{Inputs, Kernel, Type};
use super::lanes::Dpp;
use super::{Alu, Reach, modifiers};
use crate::float::Format;
use crate::simd::vectorised;
use crate::state::operands::{OperandLocation, Operands, Uniform};
use crate::state::registers::{EXEC, Lanes, Mode, Outputs, Registers, VCC, blend, lanes_in, mask_of};

pub fn prepare(operands: Operands) -> Option<Alu> {
    Part::of(operands).map(alone)
}

pub fn alone(mut part: Part) -> Alu {
    let direct = part.kernel.wire.take().zip(part.wiring());
    let alu = in_general(part);
    match direct {
        Some((wire, wiring)) => Alu { run: wire(wiring, alu.run), ..alu },
        None => alu,
    }
}

fn in_general(part: Part) -> Alu {
    let reach = if part.dpp.is_some() { Reach::OtherLanes } else { Reach::OwnLane };
    let (merges, unsupported_modes) = (part.dpp.is_some() || part.merges(), part.unsupported_modes());
    let alu = Alu::new(move |registers| {
        vectorised(
            #[inline(always)]
            || {
                let written = part.compute(registers, 0, registers.exec());
                part.commit(registers, 0, written);
            },
        );
    });
    Alu { reach, merges, unsupported_modes, ..alu }
}

/// Two operations that both read their sources before either writes.
pub fn together(parts: [Part; 2]) -> Alu {
    let unsupported_modes = parts[0].unsupported_modes() | parts[1].unsupported_modes();
    if parts.iter().all(|part| part.slice == Slice::WHOLE && part.dpp.is_none()) && !parts[1].reads(&parts[0]) {
        let [first, second] = parts.map(|part| alone(part).run);
        let alu = Alu::new(move |registers| {
            first(registers);
            second(registers);
        });
        return Alu { unsupported_modes, ..alu };
    }
    let reach = if parts[0].dpp.is_some() { Reach::OtherLanes } else { Reach::OwnLane };
    let alu = Alu::new(move |registers| {
        vectorised(
            #[inline(always)]
            || {
                let mut written = [0; 2];
                for (index, part) in parts.iter().enumerate() {
                    written[index] = part.compute(registers, index, registers.exec());
                }
                for (index, part) in parts.iter().enumerate() {
                    part.commit(registers, index, written[index]);
                }
            },
        );
    });
    Alu { unsupported_modes, ..alu.reaching(reach) }
}

/// A run of bits in a dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    pub shift: u32,
    pub bits: u32,
}

impl Slice {
    pub const WHOLE: Slice = Slice { shift: 0, bits: 32 };

    pub fn half(high: bool) -> Slice {
        Slice { shift: 16 * u32::from(high), bits: 16 }
    }

    fn sdwa(select: u32) -> Slice {
        match select {
            0..4 => Slice { shift: 8 * select, bits: 8 },
            4 | 5 => Slice::half(select == 5),
            _ => Slice::WHOLE,
        }
    }

    #[inline(always)]
    fn extract(self, value: u32, signed: bool) -> u32 {
        let top = value << (32 - self.bits - self.shift);
        if signed { (top as i32 >> (32 - self.bits)) as u32 } else { top >> (32 - self.bits) }
    }
}

#[derive(Clone, Copy)]
pub struct Source {
    pub location: OperandLocation,
    pub slice: Slice,
    pub signed: bool,
    pub abs: bool,
    pub neg: bool,
}

impl Source {
    pub fn plain(location: OperandLocation) -> Source {
        Source { location, slice: Slice::WHOLE, signed: false, abs: false, neg: false }
    }

    fn modified(operands: Operands, index: usize, kind: Type) -> Source {
        let mut source = Source::plain(operands.location_at(index));
        let info = operands.info(index);
        let Some(position) = info.source_index() else { return source };
        (source.abs, source.neg) = (operands.bit(Field::Abs, position), operands.bit(Field::Neg, position));
        if operands.is(OpFlags::SDWA) && position < 2 {
            source.slice = Slice::sdwa(operands.field([Field::Src0Sel, Field::Src1Sel][position]));
            source.signed = operands.bit(Field::Sext, position);
        } else if kind.bits() == 16 && operands.bit(Field::OpSel, info.half_bit()) {
            source.slice = Slice::half(true);
        }
        source
    }

    /// `None` if it changes the sign of a half, or is no plain register or constant.
    fn staged(&self, kind: Type, source: u8, dword: u8) -> Option<Staged> {
        let has_sign = (self.abs || self.neg) && kind.bits() <= 32 * (u32::from(dword) + 1);
        let (clears_sign, flipped) = (has_sign && self.abs, u32::from(has_sign && self.neg) << 31);
        let (from, constant) = match self.location {
            _ if has_sign && kind.bits() < 32 => return None,
            OperandLocation::Row(row) => (Origin::Row(row as u16 + u16::from(dword)), 0),
            OperandLocation::Uniform(Uniform::Constant(bits)) => (Origin::Constant, (bits >> (32 * dword)) as u32),
            OperandLocation::Uniform(Uniform::Dword(index)) if dword == 0 => (Origin::Scalar(index as u8), 0),
            OperandLocation::Uniform(Uniform::Pair(index)) => (Origin::Scalar(index as u8 + dword), 0),
            OperandLocation::Uniform(_) => return None,
        };
        Some(Staged { source, dword, from, clears_sign, flipped: constant & !0 >> u8::from(clears_sign) ^ flipped })
    }

    #[inline(always)]
    fn is_modified(&self) -> bool {
        self.slice.bits != 32 || self.abs || self.neg
    }
}

/// What becomes of the bits of a register that lie outside a narrow result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Zeroed,
    SignExtended,
    Kept,
}

/// One vector operation. Packed and dual-issue instructions are two.
pub struct Part {
    pub kernel: Kernel,
    pub sources: [Source; 3],
    pub flags_from: OperandLocation,
    pub row: usize,
    pub slice: Slice,
    pub rest: Rest,
    pub clamp: bool,
    pub omod: u32,
    /// Of each float in the result.
    format: Option<Format>,
    flags_to: Option<usize>,
    sets_exec: bool,
    dpp: Option<Dpp>,
}

impl Part {
    pub fn new(kernel: Kernel, sources: impl IntoIterator<Item = Source>, row: usize) -> Part {
        let mut sources = sources.into_iter();
        Part {
            format: if let Type::Float(format) = kernel.result { Some(format) } else { None },
            kernel,
            sources: std::array::from_fn(|_| sources.next().unwrap_or(Source::plain(OperandLocation::ZERO))),
            flags_from: OperandLocation::Uniform(Uniform::Pair(VCC)),
            row,
            slice: Slice::WHOLE,
            rest: Rest::Kept,
            clamp: false,
            omod: 0,
            flags_to: None,
            sets_exec: false,
            dpp: None,
        }
    }

    fn of(operands: Operands) -> Option<Part> {
        let kernel = super::kernel(operands.operation(), operands)?;
        if !modifiers::suit_sources(operands, &kernel) || !modifiers::suit_result(operands, &kernel) {
            return None;
        }
        let sources = operands.sources().zip(kernel.sources).map(|(index, kind)| match kernel.reads_modifiers {
            true => Source::plain(operands.location_at(index)),
            false => Source::modified(operands, index, kind),
        });
        let sources: Vec<Source> = sources.collect();
        let row = if kernel.result == Type::Absent { 0 } else { operands.row(Role::Vdst)? };
        let mut part = Part::new(kernel, sources, row);
        if let Some(index) = operands.sources().find(|&index| operands.info(index).is_lane_mask()) {
            part.flags_from = operands.location_at(index);
        }
        if part.kernel.sets_flags {
            part.flags_to = operands.scalar(Role::Sdst).or(operands.is(OpFlags::WRITES_VCC).then_some(VCC));
            part.sets_exec = operands.is(OpFlags::WRITES_EXEC);
        }
        (part.clamp, part.omod) = (operands.field(Field::Clamp) != 0, operands.field(Field::Omod));
        part.format = modifiers::result_format(operands, &part.kernel);
        part.place_result(operands);
        part.with_dpp(operands)
    }

    pub fn with_dpp(mut self, operands: Operands) -> Option<Part> {
        if operands.is(OpFlags::DPP) {
            self.dpp = Some(Dpp::new(operands)?);
        }
        Some(self)
    }

    fn place_result(&mut self, operands: Operands) {
        if let Some((bits, shift)) = self.kernel.field {
            self.slice = Slice { shift, bits };
            return;
        }
        if self.kernel.result.bits() == 16 {
            // gfx9 clears the high half, but for the instructions that it gave `op_sel` or changed to match them.
            let keeps = operands.target().has_feature(Feature::KeepsHighHalves)
                || operands.is(OpFlags::VOP3_OPSEL)
                || matches!(
                    operands.operation(),
                    Operation::V_MAC_F16 | Operation::V_MADAK_F16 | Operation::V_MADMK_F16
                );
            self.slice = Slice::half(operands.bit(Field::OpSel, 3));
            self.rest = if keeps { Rest::Kept } else { Rest::Zeroed };
        }
        if operands.instruction.opcode.has_field(Field::DstSel) {
            match Slice::sdwa(operands.field(Field::DstSel)) {
                Slice::WHOLE => self.rest = Rest::Zeroed,
                slice => {
                    self.slice = slice;
                    self.rest = [Rest::Zeroed, Rest::SignExtended, Rest::Kept]
                        [operands.field(Field::DstUnused).min(2) as usize];
                }
            }
        }
    }

    /// Whether it reads the result of `other`.
    fn reads(&self, other: &Part) -> bool {
        let dwords = |kind: Type| kind.bits().div_ceil(32) as usize;
        self.sources.iter().zip(self.kernel.sources).any(|(source, kind)| match source.location {
            OperandLocation::Row(row) => {
                row < other.row + dwords(other.kernel.result) && other.row < row + dwords(kind)
            }
            OperandLocation::Uniform(_) => other.kernel.sets_flags,
        })
    }

    /// `None` if it has a modifier other than `neg` and `abs`.
    fn wiring(&self) -> Option<Wiring> {
        let is_whole = self.slice == Slice::WHOLE && self.sources.iter().all(|source| source.slice == Slice::WHOLE);
        let is_finished = self.format.is_some() && (self.clamp || self.omod != 0);
        let OperandLocation::Uniform(Uniform::Dword(flags_from) | Uniform::Pair(flags_from)) = self.flags_from else {
            return None;
        };
        let mut wiring = Wiring {
            rows: [STAGED; 3],
            staged: Default::default(),
            flags_from: flags_from as u8,
            flags_to: self.flags_to.map(|index| index as u8),
            row: self.row as u16,
            result_bits: self.kernel.result.bits() as u8,
            sets_flags: self.kernel.sets_flags,
            sets_exec: self.sets_exec,
        };
        for (index, (source, kind)) in (0..).zip(self.sources.iter().zip(self.kernel.sources)) {
            if let (OperandLocation::Row(row), false) = (source.location, source.is_modified()) {
                wiring.rows[usize::from(index)] = row as u16;
                continue;
            }
            for dword in 0..kind.bits().div_ceil(32) as u8 {
                wiring.staged.push(source.staged(kind, index, dword)?);
            }
        }
        (is_whole && !is_finished && self.dpp.is_none()).then_some(wiring)
    }

    fn merges(&self) -> bool {
        self.slice.bits != 32 && self.rest == Rest::Kept
    }

    pub fn unsupported_modes(&self) -> u32 {
        match self.kernel.result.bits() {
            _ if !self.kernel.rounds_to_nearest => 0,
            32 => 0x3,
            _ => 0xc,
        }
    }

    /// Leaves the result in `registers.results[slot]`, and returns the lanes that are to be written.
    #[inline(always)]
    pub fn compute(&self, registers: &mut Registers, slot: usize, mut exec: u64) -> u64 {
        let mode = registers.mode;
        let mut rows = [None; 3];
        for (index, source) in self.sources.iter().enumerate() {
            let kind = self.kernel.sources[index];
            let flushed = matches!(kind, Type::Float(format) if mode.flushes_inputs(format));
            let is_changed = source.is_modified() || flushed || (index == 0 && self.dpp.is_some());
            match source.location {
                _ if matches!(kind, Type::Absent) => {}
                OperandLocation::Row(row) if !is_changed => rows[index] = Some(row),
                OperandLocation::Uniform(uniform) if !is_changed && kind.bits() < 64 => {
                    registers.staged[index][0] = [uniform.read(registers) as u32; 64];
                }
                _ => exec &= self.stage(registers, index, flushed),
            }
        }
        let flags = if let OperandLocation::Uniform(mask) = self.flags_from { mask.read(registers) } else { 0 };
        let Registers { vector, staged, results, .. } = registers;
        let dword = |index: usize, high: usize| {
            rows[index].and_then(|row| vector.get(row + high)).unwrap_or(&staged[index][high])
        };
        let (low, high) = ([dword(0, 0), dword(1, 0), dword(2, 0)], [dword(0, 1), dword(1, 1), dword(2, 1)]);
        (self.kernel.run)(&Inputs { low, high, flags, exec, mode }, &mut results[slot]);
        if let Some(format) = self.format
            && (self.clamp || self.omod != 0 || !mode.keeps_denormals())
        {
            self.finish(&mut results[slot], format, mode, exec);
        }
        exec
    }

    /// Copies a source and applies its modifiers. Returns the lanes that DPP lets through.
    #[inline(always)]
    fn stage(&self, registers: &mut Registers, index: usize, flushed: bool) -> u64 {
        let (source, kind) = (&self.sources[index], self.kernel.sources[index]);
        let (exec, wide) = (registers.exec(), kind.bits() == 64);
        let mut enabled = u64::MAX;
        for dword in 0..=usize::from(wide) {
            registers.staged[index][dword] = match source.location {
                OperandLocation::Row(row) => registers.vector[row + dword],
                OperandLocation::Uniform(uniform) => [(uniform.read(registers) >> (32 * dword)) as u32; 64],
            };
            if let (0, Some(dpp)) = (index, &self.dpp) {
                enabled = dpp.permute(&mut registers.staged[0][dword], exec);
            }
        }
        let [low, high] = &mut registers.staged[index];
        if source.slice.bits != 32 {
            low.iter_mut().for_each(|value| *value = source.slice.extract(*value, source.signed));
        }
        if source.abs || source.neg {
            let sign = 1 << ((kind.bits() - 1) % 32);
            let (kept, flipped) = (if source.abs { !sign } else { !0 }, if source.neg { sign } else { 0 });
            (if wide { &mut *high } else { &mut *low }).iter_mut().for_each(|value| *value = *value & kept ^ flipped);
        }
        if let (true, Type::Float(format)) = (flushed, kind) {
            flush(low, high, format);
        }
        enabled
    }

    fn finish(&self, outputs: &mut Outputs, format: Format, mode: Mode, exec: u64) {
        // The hardware ignores `omod` in IEEE mode, and where results may be denormal.
        let omod = if mode.has(Mode::IEEE) || !mode.flushes_results(format) { 0 } else { self.omod };
        for lane in lanes_in(if self.clamp || omod != 0 { exec } else { 0 }) {
            let bits = u64::from(outputs.low[lane]) | u64::from(outputs.high[lane]) << 32;
            let element = |shift: u32| {
                let value = match format.decode(bits >> shift) * [1.0, 2.0, 4.0, 0.5][omod as usize] {
                    value if !self.clamp || (value.is_nan() && !mode.has(Mode::DX10_CLAMP)) => value,
                    value if value > 0.0 => value.min(1.0),
                    _ => 0.0,
                };
                mode.round(value, format) << shift
            };
            let bits: u64 = (0..self.kernel.result.bits()).step_by(format.bits() as usize).map(element).sum();
            (outputs.low[lane], outputs.high[lane]) = (bits as u32, (bits >> 32) as u32);
        }
        if mode.flushes_results(format) && self.kernel.result == Type::Float(format) {
            flush(&mut outputs.low, &mut outputs.high, format);
        }
    }

    #[inline(always)]
    fn commit(&self, registers: &mut Registers, slot: usize, exec: u64) {
        let (outputs, lanes) = (&mut registers.results[slot], registers.lanes);
        if self.slice.bits != 32 {
            self.widen(&mut outputs.low, &registers.vector[self.row]);
        }
        let bits = self.kernel.result.bits();
        if bits > 0 {
            blend(&mut registers.vector[self.row], &outputs.low, exec, lanes);
        }
        if bits > 32 {
            blend(&mut registers.vector[self.row + 1], &outputs.high, exec, lanes);
        }
        if self.kernel.sets_flags {
            let mask = mask_of(&outputs.flags) & exec;
            if let Some(index) = self.flags_to {
                registers.set_mask(index, mask);
            }
            if self.sets_exec {
                registers.set_mask(EXEC, mask);
            }
        }
    }

    #[inline(always)]
    fn widen(&self, results: &mut Lanes, old: &Lanes) {
        let narrow = Slice { shift: 0, ..self.slice };
        let kept = if self.rest == Rest::Kept { !(narrow.extract(u32::MAX, false) << self.slice.shift) } else { 0 };
        for (result, old) in results.iter_mut().zip(old) {
            *result = narrow.extract(*result, self.rest == Rest::SignExtended) << self.slice.shift | old & kept;
        }
    }
}

/// Turns denormals into zeros of the same sign.
fn flush(low: &mut Lanes, high: &mut Lanes, format: Format) {
    if format.bits() == 64 {
        for (low, high) in low.iter_mut().zip(high).filter(|(_, high)| **high & 0x7ff0_0000 == 0) {
            (*low, *high) = (0, *high & 1 << 31);
        }
    } else {
        let (exponent, sign) = (format.exponent_mask() as u32, format.sign_bit() as u32);
        low.iter_mut().for_each(|value| *value &= if *value & exponent == 0 { sign } else { u32::MAX });
    }
}

#[cfg(test)]
mod tests {
    use wavec_isa::{Modifiers, Opcode, Processor, Target};

    use super::super::tests::{instruction, registers};
    use super::*;
    use crate::state::operands::Allocation;

    #[test]
    fn the_direct_way_gives_what_the_general_one_does() {
        let mut wired = 0;
        for target in [Processor::Gfx942, Processor::Gfx1201].map(Target::new) {
            let allocation = Allocation { target, sgprs: 100, vgprs: 96, agprs: 96 };
            let starts: Vec<_> = (0..7).map(|seed| registers(target, 192, seed)).collect();
            for opcode in Opcode::all().filter(|&it| it.is(OpFlags::VALU) && target.encodes(it)) {
                let signs =
                    [(Field::Neg, 5), (Field::Abs, 3)].map(|(it, bits)| (it, bits & opcode.encodes(it, target)));
                for (field, bits) in signs.into_iter().chain([(Field::Neg, 0)]) {
                    let instruction = instruction(opcode, target, Modifiers::NONE.with(field, bits));
                    let part = || Part::of(Operands { instruction: &instruction, allocation: &allocation });
                    let Some(own) = part().filter(|it| it.kernel.wire.is_some() && it.wiring().is_some()) else {
                        continue;
                    };
                    let ways = [alone(own), in_general(part().unwrap())];
                    for start in &starts {
                        let [direct, general] = ways.each_ref().map(|alu| {
                            let mut registers = Registers { vector: start.vector.clone(), mode: Mode(0x3f0), ..*start };
                            (alu.run)(&mut registers);
                            // Of two NaNs the host keeps the one that its compiler happened to put first.
                            let rows = registers.vector.run_mut(0, 192).iter().flat_map(|row| row.0);
                            let is_float = matches!(part().unwrap().kernel.result, Type::Float(_));
                            let rows = rows.map(|bits| if is_float && !bits & 0x7f80_0000 == 0 { 0 } else { bits });
                            (rows.collect::<Vec<_>>(), registers.scalar)
                        });
                        assert!(direct == general, "{}", instruction.display(target));
                    }
                    wired += 1;
                }
            }
        }
        assert!(wired > 500, "{wired}");
    }
}
