//! Lifts a function of one lane's values to a whole wave.
//!
//! The types of the function's parameters say how wide each source is, and whether it is a float.

use std::sync::Arc;

use super::direct::{Wire, wire};
use crate::float::{Format, Rounding};
use crate::simd::vectorised;
use crate::state::registers::{Lanes, Mode, Outputs, lanes_in, mask_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// No such operand.
    Absent,
    Bits(u32),
    /// Subject to the denormal mode, and to `clamp` and `omod`.
    Float(Format),
}

impl Type {
    pub const fn bits(self) -> u32 {
        match self {
            Type::Absent => 0,
            Type::Bits(bits) => bits,
            Type::Float(format) => format.bits(),
        }
    }
}

pub struct Inputs<'a> {
    pub low: [&'a Lanes; 3],
    pub high: [&'a Lanes; 3],
    /// A lane mask that is an operand: a carry or a condition.
    pub flags: u64,
    pub exec: u64,

    pub mode: Mode,
}

type Run = Box<dyn Fn(&Inputs, &mut Outputs) + Send + Sync>;

pub struct Kernel {
    pub run: Run,
    /// The same in the usual mode, where the host has vector code for it.
    pub wire: Option<Wire>,
    pub sources: [Type; 3],
    pub result: Type,
    pub sets_flags: bool,
    /// The kernel gives `neg`, `abs` and `op_sel` its own meanings, so sources reach it as they are.
    pub reads_modifiers: bool,
    /// The kernel obeys `clamp` itself.
    pub saturates: bool,
    /// The host rounds the result, so it is right only when rounding to nearest.
    pub rounds_to_nearest: bool,
    /// The result is this many bits at this shift, and the rest of the register is kept.
    pub field: Option<(u32, u32)>,
}

impl Kernel {
    pub fn with_sources(self, sources: &[Type]) -> Kernel {
        Kernel { sources: std::array::from_fn(|index| sources.get(index).copied().unwrap_or(Type::Absent)), ..self }
    }

    pub fn with_result(self, result: Type) -> Kernel {
        Kernel { result, ..self }
    }

    pub fn reading_modifiers(self) -> Kernel {
        Kernel { reads_modifiers: true, ..self }
    }

    pub fn saturating(self) -> Kernel {
        Kernel { saturates: true, ..self }
    }

    pub fn host_rounded(self) -> Kernel {
        Kernel { rounds_to_nearest: true, ..self }
    }

    /// Leaves to `directed` the rounding modes other than to nearest. It reads the same sources, as plain bits.
    pub fn or_directed(self, directed: Kernel) -> Kernel {
        let (nearest, Type::Float(format)) = (self.run, self.result) else { return directed };
        let run = move |inputs: &Inputs, outputs: &mut Outputs| match inputs.mode.rounding(format) {
            Rounding::NearestEven => nearest(inputs, outputs),
            _ => (directed.run)(inputs, outputs),
        };
        Kernel { run: Box::new(run), ..self }
    }

    /// Tries `usual` first, whose answers are [`Usual`], wherever rounding is to nearest.
    pub fn but_usually(self, usual: Kernel) -> Kernel {
        let defined = self.run;
        let run = move |inputs: &Inputs, outputs: &mut Outputs| {
            let mut is_declined = !inputs.mode.rounds_to_nearest();
            if !is_declined {
                (usual.run)(inputs, outputs);
                vectorised(
                    #[inline(always)]
                    || is_declined = mask_of(&outputs.declined) & inputs.exec != 0,
                );
            }
            if is_declined {
                defined(inputs, outputs);
            }
        };
        Kernel { run: Box::new(run), wire: usual.wire, ..self }
    }

    /// The result goes to the `index`th field of that width.
    pub fn into_field(self, bits: u32, index: u32) -> Kernel {
        Kernel { field: Some((bits, bits * index)), ..self }
    }
}

/// The lane's bit of the instruction's lane mask operand.
#[derive(Clone, Copy)]
pub struct Flag(pub bool);

#[derive(Clone, Copy)]
pub struct LaneId(pub u32);

/// A parameter of a lane function. Those that are not sources come last.
pub trait Parameter: Copy {
    const TYPE: Type = Type::Absent;
    const IS_FLAG: bool = false;
    fn get(inputs: &Inputs, source: usize, lane: usize) -> Self;
}

pub trait Answer {
    const TYPE: Type;
    const SETS_FLAG: bool = false;
    const MAY_DECLINE: bool = false;
    fn put(self, outputs: &mut Outputs, lane: usize);
}

macro_rules! numbers {
    ($($number:ty: $kind:expr, $from:expr, $to:expr;)*) => {$(
        impl Parameter for $number {
            const TYPE: Type = $kind;

            #[inline(always)]
            fn get(inputs: &Inputs, source: usize, lane: usize) -> $number {
                let high = if size_of::<$number>() == 8 { inputs.high[source][lane] } else { 0 };
                $from(u64::from(inputs.low[source][lane]) | u64::from(high) << 32)
            }
        }

        impl Answer for $number {
            const TYPE: Type = $kind;

            #[inline(always)]
            fn put(self, outputs: &mut Outputs, lane: usize) {
                let bits: u64 = $to(self);
                outputs.low[lane] = bits as u32;
                if size_of::<$number>() == 8 {
                    outputs.high[lane] = (bits >> 32) as u32;
                }
            }
        }
    )*};
}

numbers! {
    u16: Type::Bits(16), |bits| bits as u16, u64::from;
    i16: Type::Bits(16), |bits| bits as i16, |value| u64::from(value as u16);
    u32: Type::Bits(32), |bits| bits as u32, u64::from;
    i32: Type::Bits(32), |bits| bits as i32, |value| value as u64;
    u64: Type::Bits(64), u64::from, u64::from;
    i64: Type::Bits(64), u64::cast_signed, i64::cast_unsigned;
    f32: Type::Float(Format::SINGLE), |bits| f32::from_bits(bits as u32), |value| f32::to_bits(value).into();
    f64: Type::Float(Format::DOUBLE), f64::from_bits, f64::to_bits;
}

impl Parameter for Flag {
    const IS_FLAG: bool = true;

    #[inline(always)]
    fn get(inputs: &Inputs, _: usize, lane: usize) -> Flag {
        Flag((inputs.flags >> (lane & 32)) as u32 >> (lane & 31) & 1 != 0)
    }
}

impl Parameter for LaneId {
    #[inline(always)]
    fn get(_: &Inputs, _: usize, lane: usize) -> LaneId {
        LaneId(lane as u32)
    }
}

impl Parameter for Mode {
    #[inline(always)]
    fn get(inputs: &Inputs, _: usize, _: usize) -> Mode {
        inputs.mode
    }
}

impl Answer for bool {
    const TYPE: Type = Type::Absent;
    const SETS_FLAG: bool = true;

    #[inline(always)]
    fn put(self, outputs: &mut Outputs, lane: usize) {
        outputs.flags[lane] = self.into();
    }
}

impl<T: Answer> Answer for (T, bool) {
    const TYPE: Type = T::TYPE;
    const SETS_FLAG: bool = true;

    #[inline(always)]
    fn put(self, outputs: &mut Outputs, lane: usize) {
        self.0.put(outputs, lane);
        self.1.put(outputs, lane);
    }
}

/// An answer, and whether it is the right one.
pub struct Usual<T>(pub T, pub bool);

impl<T: Answer> Answer for Usual<T> {
    const TYPE: Type = T::TYPE;
    const SETS_FLAG: bool = T::SETS_FLAG;
    const MAY_DECLINE: bool = true;

    #[inline(always)]
    fn put(self, outputs: &mut Outputs, lane: usize) {
        self.0.put(outputs, lane);
        outputs.declined[lane] = (!self.1).into();
    }
}

pub trait LaneFunction<Parameters>: Send + Sync + 'static {
    type Answer: Answer;
    const SOURCES: &[Type];
    const READS_FLAGS: bool;
    fn answer(&self, inputs: &Inputs, lane: usize) -> Self::Answer;
}

macro_rules! arities {
    ($($($parameter:ident $source:literal)*;)*) => {$(
        impl<F, R: Answer, $($parameter: Parameter),*> LaneFunction<($($parameter,)*)> for F
        where
            F: Fn($($parameter),*) -> R + Send + Sync + 'static,
        {
            type Answer = R;
            const SOURCES: &[Type] = &[$($parameter::TYPE),*];
            const READS_FLAGS: bool = $($parameter::IS_FLAG)||*;

            #[inline(always)]
            fn answer(&self, inputs: &Inputs, lane: usize) -> R {
                self($($parameter::get(inputs, $source, lane)),*)
            }
        }
    )*};
}

arities! { A 0; A 0 B 1; A 0 B 1 C 2; A 0 B 1 C 2 D 3; }

fn described(run: Run, sources: &[Type], result: Type, sets_flags: bool) -> Kernel {
    let kernel = Kernel {
        run,
        wire: None,
        sources: [Type::Absent; 3],
        result,
        sets_flags,
        reads_modifiers: false,
        saturates: false,
        rounds_to_nearest: false,
        field: None,
    };
    kernel.with_sources(sources)
}

/// Computes whole halves of the wave.
#[inline(always)]
pub fn fill<P, F: LaneFunction<P>>(function: &F, inputs: &Inputs, outputs: &mut Outputs) {
    for lane in 0..32 {
        function.answer(inputs, lane).put(outputs, lane);
    }
    if inputs.exec >> 32 != 0 {
        for lane in 32..64 {
            function.answer(inputs, lane).put(outputs, lane);
        }
    }
}

/// Computes every lane, in the host's vector code: for common, cheap operations.
pub fn all<P, F: LaneFunction<P>>(function: F) -> Kernel {
    let function = Arc::new(function);
    let wire = Some(wire(function.clone()));
    let run = move |inputs: &Inputs, outputs: &mut Outputs| {
        vectorised(
            #[inline(always)]
            || fill(&*function, inputs, outputs),
        );
    };
    Kernel { wire, ..described(Box::new(run), F::SOURCES, F::Answer::TYPE, F::Answer::SETS_FLAG) }
}

/// Computes the active lanes, one by one.
pub fn each<P, F: LaneFunction<P>>(function: F) -> Kernel {
    let run = move |inputs: &Inputs, outputs: &mut Outputs| {
        for lane in lanes_in(inputs.exec) {
            function.answer(inputs, lane).put(outputs, lane);
        }
    };
    described(Box::new(run), F::SOURCES, F::Answer::TYPE, F::Answer::SETS_FLAG)
}

/// An operation on `count` floats of one format. It is computed in doubles, and rounded as the mode says.
pub fn real(format: Format, count: usize, function: impl Fn([f64; 3], Mode) -> f64 + Send + Sync + 'static) -> Kernel {
    each(move |a: u64, b: u64, c: u64, mode: Mode| {
        mode.round(function([a, b, c].map(|bits| format.decode(bits)), mode), format)
    })
    .with_sources(&[Type::Float(format); 3][..count])
    .with_result(Type::Float(format))
}
