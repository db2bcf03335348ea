//! The matrix cores: MFMA and WMMA, dense and sparse. Sums are formed in doubles, and rounded once.

use wavec_isa::{Field, MatrixUnit, OpFlags, Role};

use super::{Alu, Reach};
use crate::float::{Format, power_of_two};
use crate::simd::vectorised;
use crate::state::operands::{OperandLocation, Operands};
use crate::state::registers::Registers;
use crate::table::{DataType, MatrixProduct};

pub fn prepare(operands: Operands) -> Option<Alu> {
    let product = Product::of(operands)?;
    let merges = product.result_stride > product.result.bits();
    let alu = Alu::new(move |registers| product.run(registers)).reaching(Reach::WholeWave);
    Some(Alu { merges, ..alu })
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Float(Format),
    /// A single of which only ten bits of mantissa count.
    ShortSingle,
    Integer {
        bits: u32,
        signed: bool,
    },
}

impl Element {
    fn bits(self) -> u32 {
        match self {
            Element::Float(format) => format.bits(),
            Element::ShortSingle => 32,
            Element::Integer { bits, .. } => bits,
        }
    }

    #[inline]
    fn decode(self, raw: u64) -> f64 {
        match self {
            Element::Float(Format::SINGLE) => f32::from_bits(raw as u32).into(),
            Element::Float(format) => format.decode(raw),
            Element::ShortSingle => f32::from_bits(raw as u32 & !0x1fff).into(),
            Element::Integer { bits, signed } => super::dot::element(raw as u32, 0, bits, signed) as f64,
        }
    }
}

/// Where an element lies: its lane, and its first bit in that lane's run of registers.
#[derive(Clone, Copy)]
struct Cell {
    lane: u8,
    bit: u16,
}

impl Cell {
    fn new(lane: usize, bit: usize) -> Cell {
        Cell { lane: lane as u8, bit: bit as u16 }
    }

    #[inline]
    fn read(self, registers: &Registers, row: usize, bits: u32) -> u64 {
        let (row, lane, shift) = (row + usize::from(self.bit / 32), usize::from(self.lane), u32::from(self.bit % 32));
        if shift + bits > 32 {
            registers.lane_pair(row, lane) >> shift
        } else {
            (registers.vector[row][lane] >> shift).into()
        }
    }
}

/// A or B.
struct Factor {
    row: usize,
    element: Element,
    /// What each byte stands for, where an element is no longer.
    decoded: Option<Box<[f64; 256]>>,
    /// By block, then k, then the row of A or column of B.
    cells: Vec<Cell>,
    /// For elements at even and odd k.
    negated: [bool; 2],
    /// The operand with an exponent for each 32 values of k, and the byte's shift in it.
    scale: Option<(OperandLocation, u32)>,
    block_scale: Option<BlockScale>,
}

/// The scales of a WMMA's factor: each lane of one half of the wave has those of a whole row, a byte for each block.
#[derive(Clone, Copy)]
struct BlockScale {
    location: OperandLocation,
    /// For each block of 16 rows or columns.
    first_lanes: [usize; 2],
    /// The values along k that share one.
    block: usize,
    format: u32,
}

impl BlockScale {
    fn of(operands: Operands, factor: usize) -> Option<BlockScale> {
        let role = [Role::ScaleSrc0, Role::ScaleSrc1][factor];
        let chosen = 16 * operands.field([Field::ScaleRowA, Field::ScaleRowB][factor]) as usize;
        Some(BlockScale {
            location: operands.location(role)?,
            first_lanes: if factor == 0 && operands.dwords(Role::Vdst) == 16 { [0, 16] } else { [chosen; 2] },
            block: 32 / operands.dwords(role),
            format: operands.field([Field::ScaleFormatA, Field::ScaleFormatB][factor]),
        })
    }

    /// `k` goes on into the second block.
    fn at(&self, registers: &Registers, line: usize, k: usize) -> f64 {
        const DEPTH: usize = 128;
        let (lane, k) = (self.first_lanes[k / DEPTH] + line, k % DEPTH);
        let byte = match self.location {
            OperandLocation::Row(row) => Cell::new(lane, k / self.block * 8).read(registers, row, 8),
            OperandLocation::Uniform(crate::state::operands::Uniform::Constant(0)) => 0x7f,
            OperandLocation::Uniform(uniform) => uniform.read(registers),
        } as u8;
        let (exponent, mantissa) = (i32::from(byte >> 3), f64::from(byte & 7) / 8.0);
        match self.format {
            2 => Format::FP8.decode((byte & 0x7f).into()),
            _ if byte == 0xff => f64::NAN,
            0 => power_of_two(i32::from(byte) - 127),
            // E5M3, which has no sign.
            _ => power_of_two(exponent.max(1) - 15) * (mantissa + f64::from(exponent > 0)),
        }
    }
}

/// A sparse A stores two of every four values along k. Two bits for each, in the same lane, say which of the four it is.
struct Sparsity {
    row: usize,
    /// A register may hold the bits of several matrices.
    first_bit: usize,
}

impl Sparsity {
    fn of(operands: Operands, bits: usize) -> Option<Sparsity> {
        let set_bits = 2 * operands.dwords(Role::Src0) * 32 / bits;
        let (role, set) = match operands.is(OpFlags::SWMMAC) {
            true => (Role::Src2, operands.field(Field::IndexKey)),
            false if operands.field(Field::Cbsz) & 3 == 0 => (Role::Other, operands.field(Field::Abid)),
            false => (Role::Other, 0),
        };
        Some(Sparsity { row: operands.row(role)?, first_bit: set as usize * set_bits % 32 })
    }

    /// The row of B that each stored value of A multiplies.
    fn partners(&self, a: &Factor, size: usize, registers: &Registers) -> Vec<usize> {
        let partner = |(index, cell): (usize, &Cell)| {
            let shift = self.first_bit + 2 * usize::from(cell.bit) / a.element.bits() as usize;
            index / size / 2 * 4 + (registers.vector[self.row][usize::from(cell.lane)] >> shift & 3) as usize
        };
        a.cells.iter().enumerate().map(partner).collect()
    }
}

struct Product {
    /// The rows and columns of a block.
    size: usize,
    /// The values that A stores along k.
    depth: usize,
    factors: [Factor; 2],
    sparsity: Option<Sparsity>,
    addend: OperandLocation,
    addend_neg: bool,
    addend_abs: bool,
    result_row: usize,
    result: Element,
    result_stride: u32,
    /// By block, row and column.
    cells: Vec<Cell>,
    clamp: bool,
}

impl Product {
    fn of(operands: Operands) -> Option<Product> {
        let target = operands.target();
        let MatrixProduct { result, factors: types, is_sparse, size, depth } = MatrixProduct::of(operands.operation())?;
        let element = |data_type: DataType, index: usize| match data_type {
            DataType::XF32 => Some(Element::ShortSingle),
            DataType::F8F6F4 => {
                let formats = [Format::FP8, Format::BF8, Format::FP6, Format::BF6, Format::FP4];
                formats.get(operands.field([Field::Cbsz, Field::Blgp][index]) as usize).copied().map(Element::Float)
            }
            _ => data_type.format(target).map(Element::Float).or_else(|| {
                let signed = data_type.is_signed_integer()
                    || (data_type.takes_sign_from_neg() && operands.bit(Field::Neg, index));
                Some(Element::Integer { bits: data_type.integer_bits()?, signed })
            }),
        };
        let result = element(result, 2)?;
        let (is_wmma, is_double) = (operands.is(OpFlags::WMMA | OpFlags::SWMMAC), result.bits() == 64);
        let lanes = usize::from(target.wave_size);
        // A WMMA of 32 rows is two blocks that share B.
        let blocks = match target.description().matrix_unit {
            MatrixUnit::ReplicatedWmma | MatrixUnit::Wmma => 1,
            _ => operands.dwords(Role::Vdst) * 32 * lanes / (result.bits() as usize * size * size),
        };
        let (depths, mixes_formats) = ([depth >> u8::from(is_sparse), depth], types[0] == DataType::F8F6F4);
        let (cbsz, abid) = (operands.field(Field::Cbsz), operands.field(Field::Abid));
        let broadcasts = !(mixes_formats || is_double || is_sparse);
        let negates_integers = matches!(result, Element::Integer { .. }) && operands.field(Field::NegHi) != 0;
        // The manuals forbid these: a broadcast from a block that is not there, and halves of A or B.
        if (broadcasts && (1 << cbsz > blocks || abid >> cbsz != 0))
            || (is_wmma && (operands.field(Field::OpSel) & 3 != 0 || negates_integers))
        {
            return None;
        }
        let shape = Shape { operands, size, depths, blocks, lanes, mixes_formats, is_double, is_sparse };
        // Doubles use the bits of `blgp` to negate.
        let negated = |field: Field, index: usize| {
            if is_double { operands.bit(Field::Blgp, index) } else { is_wmma && operands.bit(field, index) }
        };
        let factor = |index: usize| {
            let (element, depth) = (element(types[index], index)?, depths[index]);
            let order =
                (0..blocks).flat_map(|block| (0..depth).flat_map(move |k| (0..size).map(move |line| (block, k, line))));
            let byte =
                u32::from(operands.bit(Field::OpSel, index)) + 2 * u32::from(operands.bit(Field::OpSelHi, index));
            let scale = operands.location([Role::ScaleSrc0, Role::ScaleSrc1][index]).filter(|_| !is_wmma);
            Some(Factor {
                row: operands.row([Role::Src0, Role::Src1][index])?,
                element,
                decoded: (element.bits() <= 8).then(|| Box::new(std::array::from_fn(|raw| element.decode(raw as u64)))),
                cells: order
                    .map(|(block, k, line)| shape.input(index, element.bits() as usize, block, k, line))
                    .collect(),
                negated: [Field::Neg, Field::NegHi]
                    .map(|field| matches!(element, Element::Float(_)) && negated(field, index)),
                block_scale: BlockScale::of(operands, index).filter(|_| is_wmma),
                scale: scale.map(|location| {
                    (location, if matches!(location, OperandLocation::Row(_)) { 8 * byte } else { 23 })
                }),
            })
        };
        let result_stride =
            if target.description().matrix_unit == MatrixUnit::ReplicatedWmma { 32 } else { result.bits() };
        let order = (0..blocks).flat_map(|block| (0..size).flat_map(move |i| (0..size).map(move |j| (block, i, j))));
        let factors = [factor(0)?, factor(1)?];
        Some(Product {
            size,
            depth: depths[0],
            sparsity: if is_sparse { Some(Sparsity::of(operands, factors[0].element.bits() as usize)?) } else { None },
            factors,
            addend: operands.location(if is_sparse { Role::Vdst } else { Role::Src2 })?,
            addend_neg: negated(Field::Neg, 2),
            addend_abs: is_wmma && operands.bit(Field::NegHi, 2),
            result_row: operands.row(Role::Vdst)?,
            result,
            result_stride,
            cells: order.map(|(block, i, j)| shape.output(result.bits() as usize, block, i, j)).collect(),
            clamp: operands.field(Field::Clamp) != 0,
        })
    }

    fn values(&self, factor: &Factor, registers: &Registers) -> Vec<f64> {
        let raw = factor.cells.iter().map(|cell| cell.read(registers, factor.row, factor.element.bits()));
        let mut values: Vec<f64> = match &factor.decoded {
            Some(decoded) => raw.map(|raw| decoded[usize::from(raw as u8)]).collect(),
            None => raw.map(|raw| factor.element.decode(raw)).collect(),
        };
        for (_, line) in values.chunks_mut(self.size).enumerate().filter(|(k, _)| factor.negated[k % 2]) {
            line.iter_mut().for_each(|value| *value = -*value);
        }
        if let Some(scale) = &factor.block_scale {
            self.scale(&mut values, scale.block, |line, block| scale.at(registers, line, block * scale.block));
        }
        if let Some((location, shift)) = factor.scale {
            self.scale(&mut values, 32, |line, block| {
                match location.read(registers, line + self.size * block) >> shift & 0xff {
                    0xff => f64::NAN,
                    exponent => power_of_two(exponent as i32 - 127),
                }
            });
        }
        values
    }

    /// Each line has one scale for `depth` values along k.
    fn scale(&self, values: &mut [f64], depth: usize, scale_of: impl Fn(usize, usize) -> f64) {
        for (block, values) in values.chunks_mut(depth * self.size).enumerate() {
            let scales: Vec<f64> = (0..self.size).map(|line| scale_of(line, block)).collect();
            for values in values.chunks_mut(self.size) {
                values.iter_mut().zip(&scales).for_each(|(value, scale)| *value *= scale);
            }
        }
    }

    fn run(&self, registers: &mut Registers) {
        let (a, b) = (self.values(&self.factors[0], registers), self.values(&self.factors[1], registers));
        let (bits, size) = (self.result.bits(), self.size);
        let addend = |cell: &Cell| {
            let value = self.result.decode(match self.addend {
                OperandLocation::Row(row) => cell.read(registers, row, bits),
                OperandLocation::Uniform(constant) => constant.read(registers),
            });
            let value = if self.addend_abs { value.abs() } else { value };
            if self.addend_neg { -value } else { value }
        };
        let mut sums: Vec<f64> = self.cells.iter().map(addend).collect();
        let partners = self.sparsity.as_ref().map(|sparsity| sparsity.partners(&self.factors[0], size, registers));
        vectorised(
            #[inline(always)]
            || {
                for (index, sums) in sums.chunks_exact_mut(size).enumerate() {
                    let (block, i) = (index / size, index % size);
                    for start in (block * self.depth..(block + 1) * self.depth).map(|k| k * size) {
                        let factor = a[start + i];
                        let start = partners.as_ref().map_or(start, |partners| partners[start + i] * size);
                        sums.iter_mut()
                            .zip(&b[start..start + size])
                            .for_each(|(sum, b)| *sum = factor.mul_add(*b, *sum));
                    }
                }
            },
        );
        for (cell, sum) in self.cells.iter().zip(sums) {
            let value = match self.result {
                Element::Float(Format::SINGLE) => (sum as f32).to_bits().into(),
                Element::Float(format) => format.nearest(sum),
                _ if self.clamp => sum as i32 as u64,
                _ => sum as i64 as u64,
            };
            let (row, lane, shift) =
                (self.result_row + usize::from(cell.bit / 32), usize::from(cell.lane), cell.bit % 32);
            let kept = if bits == 16 { !(0xffff << shift) } else { 0 };
            registers.vector[row][lane] = registers.vector[row][lane] & kept | (value as u32) << shift;
            if bits == 64 {
                registers.vector[row + 1][lane] = (value >> 32) as u32;
            }
        }
    }
}

/// How an instruction spreads its matrices over lanes and registers.
#[derive(Clone, Copy)]
struct Shape<'a> {
    operands: Operands<'a>,
    size: usize,
    /// The values that A and B store along k.
    depths: [usize; 2],
    blocks: usize,
    lanes: usize,
    mixes_formats: bool,
    is_double: bool,
    is_sparse: bool,
}

impl Shape<'_> {
    fn input(&self, factor: usize, bits: usize, block: usize, k: usize, line: usize) -> Cell {
        let (groups, depth) = (self.lanes / (self.size * self.blocks), self.depths[factor]);
        if self.operands.target().description().matrix_unit == MatrixUnit::DeepWmma {
            // Runs along k go to the two halves of the wave in turn.
            let run = match bits {
                32 => 2,
                8 if self.mixes_formats => 16,
                8.. => 8,
                _ => 32,
            };
            let k = k + if factor == 0 { block * depth } else { 0 };
            return Cell::new(line + 16 * (k / run % 2), (k % run + run * (k / run / 2)) * bits);
        }
        if self.operands.is(OpFlags::WMMA | OpFlags::SWMMAC) {
            let replicated = self.operands.target().description().matrix_unit == MatrixUnit::ReplicatedWmma;
            let run = if replicated { depth } else { (depth / groups).max(32 / bits) };
            // The order of k matters only where A fills two groups and B four, which then pair off across the halves.
            let group = if depth / run == 4 { [0, 2, 1, 3][k / run] } else { k / run };
            return Cell::new(line + 16 * group, k % run * bits);
        }
        // A factor of eight registers is two of four, one after the other along k.
        let run = if bits >= 8 { (depth / groups).min(128 / bits) } else { depth / groups };
        let broadcasts = !(self.mixes_formats || self.is_double || self.is_sparse);
        let controls = |field: Field| if broadcasts { self.operands.field(field) as usize } else { 0 };
        let block = if factor == 0 {
            block >> controls(Field::Cbsz) << controls(Field::Cbsz) | controls(Field::Abid)
        } else {
            block
        };
        let lane = (line + self.size * (block + self.blocks * (k / run % groups))) % 64;
        let lane = match if factor == 1 { controls(Field::Blgp) } else { 0 } {
            0 => lane,
            1 => lane % 32,
            2 => lane % 32 + 32,
            3 => (lane + 16) % 64,
            group => lane % 16 + 16 * (group - 4),
        };
        Cell::new(lane, (k % run + run * (k / run / groups)) * bits)
    }

    fn output(&self, bits: usize, block: usize, i: usize, j: usize) -> Cell {
        match self.operands.target().description().matrix_unit {
            MatrixUnit::ReplicatedWmma => {
                let (rows, high) = (self.lanes / 16, bits == 16 && self.operands.bit(Field::OpSel, 2));
                Cell::new(j + 16 * (i % rows), i / rows * 32 + 16 * usize::from(high))
            }
            MatrixUnit::Wmma | MatrixUnit::DeepWmma if self.lanes == 32 => {
                Cell::new(j + 16 * (i / 8), (i % 8 + 8 * block) * bits)
            }
            MatrixUnit::Wmma => Cell::new(j + 16 * (i / 8) + 32 * (i / 4 % 2), i % 4 * bits),
            _ if self.is_double && self.size == 4 => Cell::new(j + 4 * block + 16 * i, 0),
            _ => {
                // Runs of rows go round the groups of lanes, one block after another.
                let (height, groups) = (if self.is_double { 1 } else { 4 }, 64 / self.size);
                let run = (block * self.size + i) / height;
                Cell::new(j + self.size * (run % groups), (i % height + height * (run / groups)) * bits)
            }
        }
    }
}
