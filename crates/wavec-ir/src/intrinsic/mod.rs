//! What is known of each intrinsic. A declaration is looked up once, as it is read.
//!
//! Front ends often leave an intrinsic undeclared, or declare it without attributes, so the table is what counts.

macro_rules! intrinsics {
    ($($lowering:ident, $effect:ident, $($traits:ident)|+ { $($variant:ident $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($($variant,)*)*
            /// Its name starts with `llvm.`, and has no row.
            Unknown,
        }

        impl Intrinsic {
            pub(super) const NAMED: &[(Intrinsic, &str)] = &[$($((Intrinsic::$variant, $name),)*)*];

            pub(super) fn spelt(name: &str) -> Option<Intrinsic> {
                Some(match name {
                    $($($name => Intrinsic::$variant,)*)*
                    _ => return None,
                })
            }

            pub const fn row(self) -> super::Row {
                use super::{Effect, Lowering, Row, Traits};
                match self {
                    $($(Intrinsic::$variant)|* => Row {
                        lowering: Lowering::$lowering,
                        effect: Effect::$effect,
                        traits: Traits::NONE$(.union(Traits::$traits))+,
                    },)*
                    Intrinsic::Unknown => Row { lowering: Lowering::None, effect: Effect::Memory, traits: Traits::CONVERGENT },
                }
            }
        }
    };
}

mod mangling;
mod table;

pub(crate) use mangling::{PREFIX, base_name};
pub use table::Intrinsic;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub lowering: Lowering,
    pub effect: Effect,
    pub traits: Traits,
}

/// What a call does beside giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// It changes nothing, but tells the optimiser something about the place where it stands.
    Marker,
    /// It may read, change or order memory or the state of the wave.
    Memory,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// It is defined for any operands, so it may run where the program would not have run it.
        const SPECULATABLE = 1;
        /// It depends on which lanes run it together.
        const CONVERGENT = 1 << 1;
        /// All active lanes get the same result.
        const UNIFORM = 1 << 2;
        /// One instruction for each dword, which is less than a branch round it.
        const CHEAP = 1 << 3;
        /// It speaks of the function that it stands in, which therefore cannot be inlined.
        const TIED_TO_FRAME = 1 << 4;
    }
}

impl Traits {
    pub const NONE: Traits = Traits::empty();
}

/// Which part of the code generator takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lowering {
    /// It is refused.
    None,
    /// It needs no code.
    Nothing,
    /// The pass `upgrade-intrinsics` replaces it.
    Upgraded,
    Arithmetic,
    General,
    Environment,
    Masked,
    Predicated,
    Histogram,
    Vector,
    LoopMask,
    Dispatch,
    Lanes,
    Matrix,
    Synchronisation,
    Control,
    Buffer,
    Sequence,
    /// The code generator's table of single instructions has its operands.
    Instruction,
}

impl Intrinsic {
    /// `name` is without `llvm.` and without mangling.
    pub fn named(name: &str) -> Intrinsic {
        let family = || FAMILIES.iter().find(|family| name.starts_with(family.1)).map(|family| family.0);
        Intrinsic::spelt(name).or_else(family).unwrap_or(Intrinsic::Unknown)
    }

    /// What `name` says of a member of this family, after the part that all share.
    pub fn member(self, name: &str) -> &str {
        let stem = Intrinsic::NAMED.get(self as usize).and_then(|row| row.1.strip_suffix('*'));
        stem.and_then(|stem| name.strip_prefix(stem)).unwrap_or(name)
    }

    #[inline]
    pub const fn is(self, traits: Traits) -> bool {
        self.row().traits.contains(traits)
    }
}

/// The rows whose names end in `*`, each with the part before that.
const FAMILIES: &[(Intrinsic, &str)] = {
    const FOUND: ([(Intrinsic, &str); Intrinsic::NAMED.len()], usize) = {
        let (mut families, mut count, mut rows) = ([(Intrinsic::Unknown, ""); _], 0, Intrinsic::NAMED);
        while let [(intrinsic, name), rest @ ..] = rows {
            if let [stem @ .., b'*'] = name.as_bytes() {
                (families[count], count) = ((*intrinsic, name.split_at(stem.len()).0), count + 1);
            }
            rows = rest;
        }
        (families, count)
    };
    FOUND.0.split_at(FOUND.1).0
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_row_hides_another() {
        for &(intrinsic, name) in Intrinsic::NAMED {
            let name = name.replace('*', "member");
            assert_eq!(Intrinsic::named(&name), intrinsic);
            assert_eq!(base_name(&format!("{PREFIX}{name}")), Some(&format!("{PREFIX}{name}")[..]));
        }
        assert_eq!(Intrinsic::named("amdgcn.image.load.2d"), Intrinsic::Unknown);
        assert_eq!(Intrinsic::WaveReduceFamily.member("amdgcn.wave.reduce.umin"), "umin");
    }

    #[test]
    fn only_what_is_pure_may_be_speculated() {
        for (intrinsic, _) in Intrinsic::NAMED.iter().filter(|row| row.0.is(Traits::SPECULATABLE)) {
            assert!(intrinsic.row().effect == Effect::Pure && !intrinsic.is(Traits::CONVERGENT), "{intrinsic:?}");
        }
    }
}
