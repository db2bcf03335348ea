//! The numbers of the bitcode format, and what they stand for.

use crate::{Flags, Linkage, Opcode, RecordKind};

macro_rules! codes {
    ($($group:ident { $($name:ident = $number:literal)* })*) => {
        $(pub(super) mod $group { $(pub const $name: u32 = $number;)* })*
    };
}

codes! {
    block {
        INFO = 0 MODULE = 8 ATTRIBUTE_LISTS = 9 ATTRIBUTE_GROUPS = 10 CONSTANTS = 11 FUNCTION = 12 NAMES = 14
        METADATA = 15 ATTACHMENTS = 16 TYPES = 17 BUNDLE_TAGS = 21 METADATA_KINDS = 22 STRINGS = 23 SYNC_SCOPES = 26
    }
    module {
        VERSION = 1 TRIPLE = 2 DATA_LAYOUT = 3 ASSEMBLY = 4 SECTION = 5 VARIABLE = 7 FUNCTION = 8 COMDAT = 12 ALIAS = 14
        SOURCE_FILENAME = 16 IFUNC = 18
    }
    types {
        COUNT = 1 VOID = 2 FLOAT = 3 DOUBLE = 4 LABEL = 5 OPAQUE = 6 INTEGER = 7 TYPED_POINTER = 8 HALF = 10 ARRAY = 11
        VECTOR = 12 X87 = 13 QUAD = 14 DOUBLE_DOUBLE = 15
        METADATA = 16 STRUCT = 18 NAME = 19 NAMED_STRUCT = 20 FUNCTION = 21 TOKEN = 22 BFLOAT = 23
        POINTER = 25 TARGET = 26
    }
    constant {
        SET_TYPE = 1 NULL = 2 UNDEF = 3 INTEGER = 4 WIDE_INTEGER = 5 FLOAT = 6 AGGREGATE = 7 STRING = 8 C_STRING = 9
        BINARY = 10 CAST = 11 OLD_GEP = 12 OLD_INBOUNDS_GEP = 20 DATA = 22 OLD_RANGED_GEP = 24 POISON = 26
        LOCAL_EQUIVALENT = 27 NO_CFI = 29 INLINE_ASM = 30 RANGED_GEP = 31 GEP = 32
    }
    metadata {
        STRING = 1 VALUE = 2 TUPLE = 3 NAME = 4 DISTINCT_TUPLE = 5 KIND = 6 LOCATION = 7 NAMED = 10 ENUMERATOR = 14
        EXPRESSION = 29 STRINGS = 35 GLOBAL_ATTACHMENT = 36
        INDEX_OFFSET = 38 INDEX = 39 ARGUMENT_LIST = 46
    }
    inst {
        BLOCK_COUNT = 1 BINARY = 2 CAST = 3 EXTRACT_ELEMENT = 6 INSERT_ELEMENT = 7 SHUFFLE = 8 RET = 10 BR = 11
        SWITCH = 12 UNREACHABLE = 15 PHI = 16 ALLOCA = 19 LOAD = 20 VA_ARG = 23 EXTRACT_VALUE = 26 INSERT_VALUE = 27
        COMPARE = 28 SELECT = 29 SAME_LOCATION = 33 CALL = 34 LOCATION = 35 FENCE = 36 ATOMIC_LOAD = 41 GEP = 43
        STORE = 44 ATOMIC_STORE = 45 CMPXCHG = 46 BUNDLE = 55 UNARY = 56 FREEZE = 58 ATOMIC_RMW = 59
        FIRST_DEBUG_RECORD = 61 DEBUG_SIMPLE_VALUE = 64 LAST_DEBUG_RECORD = 66
    }
}

/// Attributes by number.
const ATTRIBUTES: &str = "- align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin nocapture \
    noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize readnone readonly returned \
    returns_twice signext alignstack ssp sspreq sspstrong sret sanitize_address sanitize_thread sanitize_memory uwtable \
    zeroext builtin cold optnone inalloca nonnull jumptable dereferenceable dereferenceable_or_null convergent \
    safestack argmemonly swiftself swifterror norecurse inaccessiblememonly inaccessiblemem_or_argmemonly allocsize writeonly \
    speculatable strictfp sanitize_hwaddress nocf_check optforfuzzing shadowcallstack speculative_load_hardening \
    immarg willreturn nofree nosync sanitize_memtag preallocated nomerge null_pointer_is_valid noundef byref \
    mustprogress nocallback hot noprofile vscale_range swiftasync nosanitize_coverage elementtype \
    disable_sanitizer_instrumentation nosanitize_bounds allocalign allocptr allockind presplitcoroutine fn_ret_thunk_extern \
    skipprofile memory nofpclass optdebug writable coro_only_destroy_when_complete dead_on_unwind range \
    sanitize_numerical_stability initializes hybrid_patchable sanitize_realtime sanitize_realtime_blocking \
    coro_elide_safe noext nodivergencesource sanitize_type captures dead_on_return sanitize_alloc_token \
    nocreateundeforpoison";

pub(super) fn attribute_names() -> Vec<&'static str> {
    ATTRIBUTES.split(' ').collect()
}

pub(super) fn record_kind(code: u32) -> RecordKind {
    use RecordKind::*;
    [Value, Declare, Assign, Value, Label, DeclareValue][(code - inst::FIRST_DEBUG_RECORD) as usize]
}

/// These two count from one.
pub(super) const DLL_STORAGE: [&str; 2] = ["dllimport", "dllexport"];
pub(super) const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];
/// A bit for each.
pub(super) const SANITIZER_WORDS: [&str; 4] =
    ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];

pub(super) fn linkage(code: u64) -> Linkage {
    match code {
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 => Linkage::Weak,
        17 => Linkage::WeakOdr,
        18 => Linkage::LinkOnce,
        19 => Linkage::LinkOnceOdr,
        _ => Linkage::External,
    }
}

pub(super) fn binary(code: u64, is_float: bool) -> Option<Opcode> {
    use Opcode::*;
    if is_float {
        return [(0, FAdd), (1, FSub), (2, FMul), (4, FDiv), (6, FRem)]
            .into_iter()
            .find(|pair| pair.0 == code)
            .map(|pair| pair.1);
    }
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor].get(code as usize).copied()
}

pub(super) fn cast(code: u64) -> Option<Opcode> {
    use Opcode::*;
    let casts = [
        Trunc,
        ZExt,
        SExt,
        FPToUI,
        FPToSI,
        UIToFP,
        SIToFP,
        FPTrunc,
        FPExt,
        PtrToInt,
        IntToPtr,
        BitCast,
        AddrSpaceCast,
        PtrToAddr,
    ];
    casts.get(code as usize).copied()
}

/// What each bit of an operation's flags means, from the lowest.
fn flag_meanings(opcode: Opcode) -> &'static [Flags] {
    use Opcode::*;
    const IN_BOUNDS: Flags = Flags::INBOUNDS.union(Flags::NUSW);
    match opcode {
        Add | Sub | Mul | Shl | Trunc => &[Flags::NUW, Flags::NSW],
        UDiv | SDiv | LShr | AShr => &[Flags::EXACT],
        Or => &[Flags::DISJOINT],
        ZExt | UIToFP => &[Flags::NNEG],
        ICmp => &[Flags::SAMESIGN],
        GetElementPtr => &[IN_BOUNDS, Flags::NUSW, Flags::NUW],
        _ => &[
            Flags::FAST,
            Flags::NNAN,
            Flags::NINF,
            Flags::NSZ,
            Flags::ARCP,
            Flags::CONTRACT,
            Flags::AFN,
            Flags::REASSOC,
        ],
    }
}

#[inline]
pub(super) fn flags(opcode: Opcode, bits: u64) -> Flags {
    let meanings = if bits == 0 { &[] } else { flag_meanings(opcode) };
    (0..).zip(meanings).filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, &flag)| flag).collect()
}

pub(super) fn flag_bits(opcode: Opcode, flags: Flags) -> u64 {
    (0..).zip(flag_meanings(opcode)).map(|(bit, &flag)| u64::from(flags.contains(flag)) << bit).sum()
}

pub(super) const COMDAT_KINDS: [&str; 6] = ["any", "any", "exactmatch", "largest", "nodeduplicate", "samesize"];

/// A signed number has its sign in the lowest bit. "Minus zero" is the least number.
pub(super) fn signed(bits: u64) -> i64 {
    match bits {
        1 => i64::MIN,
        _ if bits & 1 == 1 => -((bits >> 1) as i64),
        _ => (bits >> 1) as i64,
    }
}
