//! Dwords put together from the bytes of others.
//!
//! Each byte is traced back through shifts, masks and earlier permutes. So a vector of small elements that is taken
//! apart and put together again costs nothing, and any shuffle of two dwords costs one instruction.

use smallvec::SmallVec;

use crate::{Graph, NodeFlags, Op, Shape, Sign, Val};

/// The selector of a zero byte.
const ZERO: u8 = 0x0c;
/// A byte of four that were shifted and merged one by one lies this far from its source.
const TRACE_DEPTH: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Byte {
    Undefined,
    Constant(u8),
    Of(Val, u8),
}

/// For a selector that moves whole halves: which of the four halves goes low, and which high.
pub fn halves(selector: u64) -> Option<[u8; 2]> {
    let half = |pair: u64| [0x0100, 0x0302, 0x0504, 0x0706].iter().position(|&both| both == pair).map(|at| at as u8);
    Some([half(selector & 0xffff)?, half(selector >> 16)?])
}

impl Graph {
    /// Where byte `index` of a dword comes from.
    pub fn byte(&self, mut val: Val, mut index: u8) -> Byte {
        for _ in 0..TRACE_DEPTH {
            let is_zero = |val: Val| (self.zeros(val) >> (8 * index)) as u8 == 0xff;
            let node = &self[val.node()];
            let amount = || self.constant(self.arg(val, 1));
            let bytes = || amount().filter(|bits| bits % 8 == 0).map(|bits| (bits / 8) as u8);
            (val, index) = match self.op(val) {
                Op::Undef => return Byte::Undefined,
                Op::Const => return Byte::Constant((node.data >> (8 * index)) as u8),
                _ if is_zero(val) => return Byte::Constant(0),
                Op::Permute => {
                    let selector = (node.data >> (8 * index)) as u8;
                    (self.arg(val, usize::from(selector / 4)), selector % 4)
                }
                Op::Shr(_) if bytes().is_some_and(|bytes| index + bytes < 4) => {
                    (self.arg(val, 0), index + bytes().unwrap_or(0))
                }
                Op::Shl if bytes().is_some() => (self.arg(val, 0), index - bytes().unwrap_or(0)),
                Op::And if amount().is_some_and(|mask| (mask >> (8 * index)) as u8 == 0xff) => {
                    (self.arg(val, 0), index)
                }
                Op::SignExtend if u64::from(index) < node.data / 8 => (self.arg(val, 0), index),
                Op::Or if is_zero(self.arg(val, 1)) => (self.arg(val, 0), index),
                Op::Or if is_zero(self.arg(val, 0)) => (self.arg(val, 1), index),
                _ => break,
            };
        }
        Byte::Of(val, index)
    }

    /// The low halves of two dwords, side by side.
    pub fn pack_halves(&mut self, low: Val, high: Val) -> Val {
        self.pack_bytes([self.byte(low, 0), self.byte(low, 1), self.byte(high, 0), self.byte(high, 1)])
    }

    /// The low bits of the result are those of `val` from byte `first` on, for `count` bytes.
    pub fn take_bytes(&mut self, val: Val, first: u8, count: u8) -> Val {
        match self.op(val) {
            Op::Permute | Op::Undef | Op::Or => self.pack_bytes(std::array::from_fn(|index| {
                if index < count.into() { self.byte(val, first + index as u8) } else { Byte::Undefined }
            })),
            _ => self.shr_by(val, u32::from(first) * 8, Sign::Unsigned),
        }
    }

    pub fn pack_bytes(&mut self, mut bytes: [Byte; 4]) -> Val {
        let constant = u32::from_le_bytes(bytes.map(|byte| if let Byte::Constant(number) = byte { number } else { 0 }));
        let mut sources = SmallVec::<[Val; 4]>::new();
        for byte in bytes {
            match byte {
                Byte::Of(source, _) if !sources.contains(&source) => sources.push(source),
                _ => {}
            }
        }
        if sources.is_empty() {
            return if bytes == [Byte::Undefined; 4] { self.undef(Shape::B32) } else { self.int(constant) };
        } else if constant != 0 {
            let source = self.int(constant);
            sources.push(source);
            for (index, byte) in (0..).zip(&mut bytes).filter(|(_, byte)| matches!(byte, Byte::Constant(_))) {
                *byte = Byte::Of(source, index);
            }
        } else if let Some(shifted) = self.as_shift(sources[0], bytes).filter(|_| sources.len() == 1) {
            return shifted;
        }
        // One permute takes two sources, so the first two become one.
        while sources.len() > 2 {
            let is_early = |byte: &Byte| matches!(byte, Byte::Of(source, _) if sources[..2].contains(source));
            let early =
                self.permute(&sources[..2], bytes.map(|byte| if is_early(&byte) { byte } else { Byte::Undefined }));
            for (index, byte) in (0..).zip(&mut bytes).filter(|(_, byte)| is_early(byte)) {
                *byte = Byte::Of(early, index);
            }
            sources.drain(..2);
            sources.push(early);
        }
        self.permute(&sources, bytes)
    }

    /// The bytes as one shift or one mask of `source`.
    fn as_shift(&mut self, source: Val, bytes: [Byte; 4]) -> Option<Val> {
        let (mut distance, mut dirty, mut kept) = (None, 0u32, 0u32);
        for (place, byte) in (0..).zip(bytes) {
            match byte {
                Byte::Of(from, index)
                    if from == source
                        && *distance.get_or_insert(i32::from(index) - place) == i32::from(index) - place =>
                {
                    kept |= 0xff << (8 * place);
                }
                Byte::Of(..) => return None,
                Byte::Constant(_) => dirty |= 0xff << (8 * place),
                Byte::Undefined => {}
            }
        }
        let (distance, largest) = (distance? * 8, !self.zeros(source) as u32);
        match distance {
            0 if largest & dirty == 0 => Some(source),
            0 => Some(self.and_constant(source, kept.into())),
            1.. if largest >> distance & dirty == 0 => Some(self.shr_by(source, distance as u32, Sign::Unsigned)),
            ..0 if largest << -distance & dirty == 0 => Some(self.shl_by(source, -distance as u32)),
            _ => None,
        }
    }

    fn permute(&mut self, sources: &[Val], bytes: [Byte; 4]) -> Val {
        let selector = bytes.map(|byte| match byte {
            Byte::Of(source, index) => index + if source == sources[0] { 0 } else { 4 },
            _ => ZERO,
        });
        let zeros = u32::from_le_bytes(selector.map(|byte| if byte == ZERO { 0xff } else { 0 }));
        let head = (Op::Permute, Shape::B32, NodeFlags::empty(), u32::from_le_bytes(selector).into());
        let permuted = self.intern(head, &[sources[0], sources[sources.len() - 1]]);
        self.assume_zeros(permuted, zeros.into())
    }
}
