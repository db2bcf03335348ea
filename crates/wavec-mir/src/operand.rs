//! What an instruction reads and writes.

use wavec_isa::Reg;

use crate::BlockId;

/// One dword of a virtual register.
///
/// A register of n dwords takes n consecutive numbers, so a subregister is a range of values, and liveness by value is
/// liveness by dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

impl Value {
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn plus(self, dwords: u8) -> Value {
        Value(self.0 + dwords as u32)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RegFlags: u8 {
        /// Written, not read.
        const DEF = 1;
        /// Not encoded, such as a call's arguments. These follow the operands that the opcode table lists.
        const IMPLICIT = 2;
        /// Written before the sources are read, so it overlaps none of them.
        const EARLY_CLOBBER = 4;
        /// A read whose value does not matter.
        const UNDEF = 8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Virtual {
        first: Value,
        dwords: u8,
        flags: RegFlags,
    },
    Physical {
        first: Reg,
        dwords: u8,
        flags: RegFlags,
    },
    /// A constant. A 64-bit operand sees it sign-extended, and a 16-bit operand its low half.
    Imm(i32),
    /// A 64-bit constant whose low dword is zero, as most short doubles are.
    ImmHigh(u32),
    Block(BlockId),
    /// An index into [`Function::symbols`](crate::Function::symbols). It is always encoded as a literal.
    Symbol(u32),
}

impl Operand {
    #[inline]
    pub const fn virt(first: Value, dwords: u8) -> Operand {
        Operand::Virtual { first, dwords, flags: RegFlags::empty() }
    }

    #[inline]
    pub const fn phys(first: Reg, dwords: u8) -> Operand {
        Operand::Physical { first, dwords, flags: RegFlags::empty() }
    }

    #[inline]
    pub const fn flags(self) -> RegFlags {
        match self {
            Operand::Virtual { flags, .. } | Operand::Physical { flags, .. } => flags,
            _ => RegFlags::empty(),
        }
    }

    /// The same register with exactly `flags`. Other operands have none.
    #[inline]
    #[must_use]
    pub const fn with_flags(self, flags: RegFlags) -> Operand {
        match self {
            Operand::Virtual { first, dwords, .. } => Operand::Virtual { first, dwords, flags },
            Operand::Physical { first, dwords, .. } => Operand::Physical { first, dwords, flags },
            other => other,
        }
    }

    #[inline]
    #[must_use]
    pub const fn as_def(self) -> Operand {
        self.with_flags(RegFlags::DEF)
    }

    #[inline]
    #[must_use]
    pub const fn as_use(self) -> Operand {
        self.with_flags(RegFlags::empty())
    }

    #[inline]
    pub const fn is_def(self) -> bool {
        self.flags().contains(RegFlags::DEF)
    }

    #[inline]
    pub const fn is_register(self) -> bool {
        matches!(self, Operand::Virtual { .. } | Operand::Physical { .. })
    }

    /// A register's size. Other operands have none of their own.
    #[inline]
    pub const fn dwords(self) -> u8 {
        match self {
            Operand::Virtual { dwords, .. } | Operand::Physical { dwords, .. } => dwords,
            _ => 0,
        }
    }

    /// The first register and the size, if this is a physical register.
    #[inline]
    pub const fn physical(self) -> Option<(Reg, u8)> {
        match self {
            Operand::Physical { first, dwords, .. } => Some((first, dwords)),
            _ => None,
        }
    }

    /// A constant's bits, as a 64-bit operand sees them.
    #[inline]
    pub const fn constant(self) -> Option<u64> {
        match self {
            Operand::Imm(value) => Some(value as i64 as u64),
            Operand::ImmHigh(high) => Some((high as u64) << 32),
            _ => None,
        }
    }

    /// `dwords` of a register, from its dword `offset`.
    #[inline]
    #[must_use]
    pub const fn part(self, offset: u8, dwords: u8) -> Operand {
        match self {
            Operand::Virtual { first, flags, .. } => Operand::Virtual { first: first.plus(offset), dwords, flags },
            Operand::Physical { first, flags, .. } => {
                Operand::Physical { first: first.plus(offset as u16), dwords, flags }
            }
            other => other,
        }
    }

    /// Whether two operands share a register.
    #[inline]
    pub const fn overlaps(self, other: Operand) -> bool {
        let (a, b) = match (self, other) {
            (Operand::Virtual { first: a, .. }, Operand::Virtual { first: b, .. }) => (a.0, b.0),
            (Operand::Physical { first: a, .. }, Operand::Physical { first: b, .. }) => (a.0 as u32, b.0 as u32),
            _ => return false,
        };
        a < b + other.dwords() as u32 && b < a + self.dwords() as u32
    }
}
