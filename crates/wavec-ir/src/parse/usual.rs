//! A short cut for the commonest instructions, spaced as LLVM prints them.
//!
//! It looks at a window of fixed size, so no read needs a check and the cursor stays in a register. At the first
//! surprise it gives up, and the full reader starts the instruction again; so errors are never its concern.

use super::Reader;
use super::keywords::{leading_flag, opening};
use super::scanner::{Name, leading_digits, name_length};
use crate::pool::Span;
use crate::{Inst, InstData, Opcode, Type, Value};

const WINDOW: usize = 256;
const GLANCE: usize = 24;

/// Past the window the cursor reads its start again, and whoever finds it there must give up.
#[derive(Clone, Copy)]
struct Line<'a> {
    bytes: &'a [u8; WINDOW + GLANCE],
    /// Where the window is in the text.
    start: usize,
    at: usize,
}

impl<'a> Line<'a> {
    #[inline(always)]
    fn ahead<const N: usize>(self) -> &'a [u8; N] {
        &self.bytes[self.at % WINDOW..][..GLANCE].as_chunks().0[0]
    }

    #[inline(always)]
    fn eat<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let is_here = self.ahead() == text;
        self.at += if is_here { N } else { 0 };
        is_here
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        (self.ahead() == text).then(|| self.at += N)
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u32> {
        let (value, count) = leading_digits(*self.ahead());
        self.at += count;
        (1..8).contains(&count).then_some(value as u32)
    }

    #[inline(always)]
    fn name(&mut self) -> Option<&'a [u8]> {
        let start = self.at;
        loop {
            let length = name_length(*self.ahead());
            self.at += length;
            if length < 8 || self.at >= WINDOW {
                return self.bytes[..WINDOW].get(start..self.at).filter(|name| !name.is_empty());
            }
        }
    }
}

impl<'a> Reader<'a> {
    #[inline(always)]
    fn line_at(&self, start: usize) -> Option<Line<'a>> {
        Some(Line { bytes: self.text.get(start..)?.first_chunk()?, start, at: 0 })
    }

    /// Reads instructions until one is not usual. No terminator is.
    pub(super) fn usual_instructions(&mut self) -> crate::Result<()> {
        loop {
            let (start, first_operand) = (self.at, self.function.operand_pool.len());
            let Some((mut line, name, mut data)) = self.usual_instruction() else {
                self.function.operand_pool.truncate(first_operand);
                self.at = start;
                return Ok(());
            };
            let length = self.function.operand_pool.len() - first_operand;
            (data.position, data.operands) =
                (start as u32, Span { start: first_operand as u32, length: length as u32 });
            let mut rest = line;
            if rest.eat(b", !dbg !")
                && let Some(number) = rest.number()
                && rest.ahead() == b"\n"
                && rest.at < WINDOW
            {
                (line, data.debug_location) = (rest, self.module.metadata.numbered(number).into());
            }
            // Nothing takes the address of `data`, so it goes from registers straight to its place.
            let inst = Inst::from_u32(self.function.insts.len() as u32);
            self.function.insts.push(data);
            if let [b'\n', b' ', b' ', b'%' | b'a'..=b'z'] = line.ahead() {
                self.at = start + line.at + 3;
            } else {
                self.resume_at(start + line.at);
                let mut stored = self.function[inst];
                self.instruction_attachments(&mut stored)?;
                self.function[inst] = stored;
            }
            if name.is_some() {
                self.function[inst].name = self.define(start, name, data.ty, inst.into())?;
            }
        }
    }

    /// An instruction up to its attachments.
    #[inline(always)]
    fn usual_instruction(&mut self) -> Option<(Line<'a>, Option<Name<'a>>, InstData)> {
        let (mut line, mut name) = (self.line_at(self.at)?, None);
        if line.eat(b"%") {
            let is_number = line.ahead::<1>()[0].is_ascii_digit();
            name = Some(if is_number { Name::Number(line.number()?) } else { Name::Text(line.name()?.into()) });
            line.expect(b" = ")?;
        }
        let (opcode, length) = opening(*line.ahead())?;
        let mut data = InstData::new(opcode, Type::VOID);
        line.at += length;
        self.usual_operation(&mut line, &mut data)?;
        let is_complete = matches!(line.ahead(), [b',', b' ', b'!', _] | [b'\n', b' ', b' ', b'%' | b'b'..=b'z']);
        let is_named_rightly = if name.is_some() { data.ty >= Type::HALF } else { data.ty == Type::VOID };
        (is_complete && is_named_rightly && line.at < WINDOW).then_some((line, name, data))
    }

    #[inline(always)]
    fn usual_operation(&mut self, line: &mut Line<'a>, data: &mut InstData) -> Option<()> {
        use Opcode::*;
        let opcode = data.opcode;
        if opcode.is_terminator() || matches!(opcode, Phi | ShuffleVector | Alloca | Call) || opcode > Store {
            return None;
        }
        while let Some((flag, length)) = leading_flag(*line.ahead(), opcode).filter(|_| line.at < WINDOW) {
            (data.flags, line.at) = (data.flags | flag, line.at + length);
        }
        if matches!(opcode, ICmp | FCmp) {
            let word = line.name()?;
            data.predicate = super::instructions::predicate_named(opcode, word)?;
            line.expect(b" ")?;
        }
        let mut first = self.line_type(line)?;
        if matches!(opcode, Load | GetElementPtr) {
            data.ty = first;
            line.expect(b", ")?;
            first = self.line_type(line)?;
        }
        line.expect(b" ")?;
        self.line_operand(line, first)?;
        data.ty = match opcode {
            _ if opcode.is_cast() => {
                line.expect(b" to ")?;
                self.line_type(line)?
            }
            FNeg | Freeze => first,
            _ if opcode <= FCmp => {
                line.expect(b", ")?;
                self.line_operand(line, first)?;
                if opcode >= ICmp { self.module.types.with_element(first, Type::I1) } else { first }
            }
            ExtractValue | InsertValue => return None,
            _ => {
                let (mut last, mut count) = (first, 1);
                while let [b',', b' ', b'<' | b'b'..=b'z'] = line.ahead()
                    && line.at < WINDOW
                {
                    line.at += 2;
                    (last, count) = (self.line_type(line)?, count + 1);
                    line.expect(b" ")?;
                    self.line_operand(line, last)?;
                    if opcode == GetElementPtr && last > Type::I64 {
                        return None;
                    }
                }
                match (opcode, count) {
                    (Select, 3) => last,
                    (ExtractElement, 2) => self.module.types.scalar(first),
                    (InsertElement, 3) => first,
                    (GetElementPtr, _) => {
                        data.set_source_type(data.ty);
                        first
                    }
                    (Load, 1) | (Store, 2) => {
                        line.expect(b", align ")?;
                        let align = line.number().filter(|align| align.is_power_of_two())?;
                        data.memory.align_log2 = align.trailing_zeros() as u8;
                        data.ty
                    }
                    _ => return None,
                }
            }
        };
        Some(())
    }

    /// Leaves the cursor right after the type. What must follow there shows that the type has ended.
    #[inline(always)]
    fn line_type(&mut self, line: &mut Line<'a>) -> Option<Type> {
        if line.eat(b"i32") {
            return Some(Type::I32);
        }
        let (ty, length) = self.types.at_a_glance(line.ahead())?;
        line.at += length;
        Some(if line.eat(b"*") { Type::PTR } else { ty })
    }

    #[inline(always)]
    fn line_operand(&mut self, line: &mut Line<'a>, ty: Type) -> Option<()> {
        let value = match line.ahead() {
            [b'%', b'0'..=b'9'] => {
                line.at += 1;
                self.locals.known_number(line.number()?, ty)?
            }
            _ => {
                let value;
                (value, line.at) = self.other_operand(*line, ty)?;
                value
            }
        };
        self.function.operand_pool.push(value);
        Some(())
    }

    #[inline(never)]
    fn other_operand(&mut self, mut line: Line<'a>, ty: Type) -> Option<(Value, usize)> {
        if line.eat(b"%") {
            return Some((self.locals.known_name(&self.function, line.name()?, ty)?, line.at));
        }
        let start = line.start + Some(line.at).filter(|&at| at < WINDOW)?;
        if (Type::I1..=Type::I64).contains(&ty)
            && let Some(number) = line.number()
        {
            return Some((self.integer(ty, number.into()), line.at));
        }
        self.at = start;
        let value = self.constant(ty).ok()?;
        Some((value, self.text[..self.at].trim_ascii_end().len() - line.start))
    }
}
