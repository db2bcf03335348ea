//! What a MIR file says beyond the machine IR.

use std::collections::HashMap;

use super::syntax::{Line, unquoted};
use super::{FunctionText, ReadError};
use crate::{BlockId, Inst, Location, Operand, Value};

/// The `global` of a symbol that stands for an operand with no meaning to wavec, such as a frame index.
pub(super) const UNKNOWN_GLOBAL: u32 = u32::MAX;

pub(super) struct SourceLine<'a> {
    pub line: Line<'a>,
    pub read_as: Inst,
    /// The bytes from the block's latest `S_GETPC_B64` to the instruction's literal.
    pub pc_distance: i64,
    /// An index into [`Notes::bundles`].
    pub bundle: Option<usize>,
}

pub(super) struct BlockNotes<'a> {
    /// What follows the number in the label.
    pub label: &'a str,
    /// Each successor with its probability, if it has one. `None` where the file leaves them to be guessed.
    pub successors: Option<Vec<(BlockId, Option<u32>)>>,
    pub live_ins: Vec<&'a str>,
}

pub(super) struct VirtualRegister<'a> {
    /// As in the file, without the `%`.
    pub name: &'a str,
    pub class: &'a str,
    /// A generic register's type, in its brackets.
    pub generic_type: &'a str,
    pub first: Value,
    pub is_defined: bool,
    /// It stands before some `=`, where its class is printed.
    pub is_result: bool,
}

pub struct Notes<'a> {
    pub(super) text: &'a FunctionText<'a>,
    pub(super) blocks: Vec<BlockNotes<'a>>,
    pub(super) lines: Vec<SourceLine<'a>>,
    /// Each bundle's `BUNDLE` line, if it has one.
    pub(super) bundles: Vec<Option<Line<'a>>>,
    /// In order of first mention, which is how LLVM numbers them.
    pub(super) registers: Vec<VirtualRegister<'a>>,
    pub(super) register_numbers: HashMap<&'a str, usize>,
    /// The text of each of the function's symbols.
    pub(super) symbols: Vec<&'a str>,
}

impl Notes<'_> {
    pub(super) fn source(&self, location: Location) -> Option<&SourceLine<'_>> {
        self.lines.get(location.0 as usize)
    }

    /// The number of the register that holds `value`. Passes make registers of their own, which the file lacks.
    pub(super) fn register_of(&self, first: Value) -> Option<usize> {
        self.registers.binary_search_by_key(&first, |register| register.first).ok()
    }

    /// An error at the line that `inst` came from.
    pub fn error_at(&self, inst: &Inst, message: String) -> ReadError {
        match self.source(inst.location) {
            Some(source) => ReadError::at(self.text.file, source.line.opcode, message),
            None => ReadError { message, position: self.text.properties.position },
        }
    }

    /// The opcode's name in the file, which is all that is known of an `OPAQUE` instruction.
    pub fn opcode_name(&self, inst: &Inst) -> &str {
        self.source(inst.location).map_or(inst.opcode.name(), |source| source.line.opcode)
    }

    /// The global that a call names.
    pub fn callee_name(&self, call: &Inst) -> Option<String> {
        self.source(call.location)?.line.words.iter().find_map(|word| word.body.strip_prefix('@')).map(unquoted)
    }

    /// The text of an operand that only survives reading and printing.
    pub fn unknown_operand(&self, function: &crate::Function, operand: Operand) -> Option<&str> {
        let Operand::Symbol(index) = operand else { return None };
        let text = self.symbols.get(index as usize).copied();
        text.filter(|_| {
            function.symbols[index as usize].global == UNKNOWN_GLOBAL
                || function.symbols[index as usize].as_constant().is_some()
        })
    }
}
