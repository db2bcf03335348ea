//! The constraints of inline assembly. Its text is assembled once registers are known.

use wavec_graph::{AsmOperand, NodeFlags, Op, Shape, Val, Vals};
use wavec_ir::{InlineAsmId, Inst, Type, Value};
use wavec_isa::{Bank, Feature, Reg, Target};

use super::Lowerer;
use super::lanes::ballot;
use crate::{Error, Result};

/// The letters that ask for a constant.
const IMMEDIATES: &str = "inIJABCDXg";

impl Lowerer<'_> {
    pub fn inline_asm(&mut self, inst: Inst, id: InlineAsmId) -> Result<Vals> {
        let (module, ty, target) = (self.module, self.body[inst].ty, self.graph.target);
        let output_type =
            |index: usize| if module.types.is_aggregate(ty) { module.types.member(ty, index as u64) } else { Some(ty) };
        let mut arguments = self.body.call(inst).arguments.iter().copied();
        let (mut operands, mut args, mut results) = (Vec::new(), Vals::new(), Vec::new());
        for constraint in module[module[id].constraints].split(',').filter(|constraint| !constraint.is_empty()) {
            let refusal =
                || Error::unsupported(format!("the inline assembly constraint `{constraint}` is not supported"));
            if let Some(clobber) = constraint.strip_prefix('~') {
                operands.extend(
                    named_register(clobber, target).map(|(first, dwords)| AsmOperand::Clobber { first, dwords }),
                );
            } else if let Some(output) = constraint.strip_prefix('=') {
                let (bank, fixed) = register_class(output.trim_start_matches('&'), target).ok_or_else(refusal)?;
                let ty = output_type(results.len()).filter(|&ty| module.types.is_sized(ty)).ok_or_else(refusal)?;
                let dwords = if ty == Type::I1 && bank == Bank::Sgpr {
                    target.mask_dwords().into()
                } else {
                    self.elements(ty).dwords()
                };
                let dwords =
                    u8::try_from(dwords).ok().filter(|dwords| (1..=32).contains(dwords)).ok_or_else(refusal)?;
                let is_any_bank = is_any_bank(output) && ty != Type::I1;
                operands.push(AsmOperand::Output {
                    bank,
                    dwords,
                    fixed,
                    is_early_clobber: output.starts_with('&'),
                    is_any_bank,
                });
                results.push((ty, bank, dwords, is_any_bank));
            } else {
                let argument =
                    arguments.next().ok_or_else(|| Error::invalid("inline assembly has more inputs than arguments"))?;
                let (operand, arg) = self.asm_input(constraint, argument, &operands)?.ok_or_else(refusal)?;
                operands.push(operand);
                args.extend(arg);
            }
        }
        let is_whole = match module.types.is_aggregate(ty) {
            true => output_type(results.len()).is_none(),
            false => results.len() == usize::from(ty != Type::VOID),
        };
        if !is_whole {
            return Err(Error::invalid("inline assembly needs one output for each value of its result"));
        }
        let index = self.record_asm(inst, &module[module[id].text], operands);
        let is_effect =
            module[id].has_side_effects || results.is_empty() || module[module[id].constraints].contains("memory");
        let flags = if is_effect { NodeFlags::EFFECT | NodeFlags::PINNED } else { NodeFlags::PINNED };
        let shape = results.first().map_or(Shape::NONE, |result| Shape::dwords(result.2));
        let statement = self.graph.append((Op::InlineAsm, shape, flags, index), &args);
        self.inputs.uses_flat = true;

        let mut scalars = Vals::new();
        for (index, (ty, bank, dwords, is_any_bank)) in (0..).zip(results) {
            let head = (Op::Result(index), Shape::dwords(dwords), NodeFlags::PINNED, 0);
            let register = if index == 0 { statement } else { self.graph.append(head, &[statement]) };
            self.graph[register.node()].varies &= is_any_bank;
            self.graph[register.node()].varies |= bank != Bank::Sgpr;
            if ty == Type::I1 && bank == Bank::Sgpr {
                scalars.push(self.graph.pure(Op::InverseBallot, Shape::BOOL, &[register]));
            } else {
                scalars.extend(self.read_register(ty, register)?);
            }
        }
        Ok(scalars)
    }

    /// Ends the whole wave in the middle of a block, which only inline assembly may do.
    pub fn end_wave(&mut self, inst: Inst) {
        let index = self.record_asm(inst, "s_endpgm", Vec::new());
        self.graph.append((Op::InlineAsm, Shape::NONE, NodeFlags::EFFECT | NodeFlags::PINNED, index), &[]);
    }

    fn record_asm(&mut self, inst: Inst, text: &str, operands: Vec<AsmOperand>) -> u64 {
        let position = self.body[inst].position;
        self.function.inline_asm.push(wavec_mir::InlineAsm { text: text.to_owned(), position });
        self.graph.asm_operands.push(operands);
        self.graph.asm_operands.len() as u64 - 1
    }

    fn asm_input(
        &mut self,
        constraint: &str,
        argument: Value,
        earlier: &[AsmOperand],
    ) -> Result<Option<(AsmOperand, Option<Val>)>> {
        let letters = constraint.trim_start_matches(['%', '^']);
        if !letters.starts_with('{') && letters.contains(|letter| IMMEDIATES.contains(letter)) && argument.is_constant()
        {
            let (val, bits) = (self.register(argument)?, self.elements_of(argument).bits);
            let number =
                self.module.as_signed(argument).filter(|_| bits > 1).or_else(|| self.graph.signed_constant(val));
            if let Some(number) = number.and_then(|number| i32::try_from(number).ok()) {
                return Ok(Some((AsmOperand::Immediate(number), None)));
            }
        }
        let (operand, bank) = match (letters.parse::<u8>(), register_class(letters, self.graph.target)) {
            (Ok(output), _) => match earlier.get(usize::from(output)) {
                Some(&AsmOperand::Output { bank, .. }) => (AsmOperand::Tied { output }, bank),
                _ => return Ok(None),
            },
            (_, Some((bank, fixed))) => (AsmOperand::Input { bank, fixed, is_any_bank: is_any_bank(letters) }, bank),
            _ => return Ok(None),
        };
        let val = if self.type_of(argument) == Type::I1 && bank == Bank::Sgpr {
            let condition = self.one(argument);
            ballot(&mut self.graph, condition)
        } else {
            self.register(argument)?
        };
        let fits = |output: u8| matches!(earlier[usize::from(output)], AsmOperand::Output { dwords, .. } if dwords == self.graph.shape(val).len());
        Ok(Some((operand, Some(val))).filter(|_| !matches!(operand, AsmOperand::Tied { output } if !fits(output))))
    }
}

fn is_any_bank(constraint: &str) -> bool {
    !constraint.contains('{') && constraint.contains(['r', 'X', 'g', 'v'])
}

fn register_class(constraint: &str, target: Target) -> Option<(Bank, Option<Reg>)> {
    if constraint.starts_with('{') {
        return named_register(constraint, target).map(|(first, _)| (first.bank(), Some(first)));
    }
    let bank = |letter| match letter {
        'v' | 'V' => Some(Bank::Vgpr),
        's' | 'r' | 'X' | 'g' => Some(Bank::Sgpr),
        'a' => Some(Bank::Agpr).filter(|_| target.has_feature(Feature::Agprs)),
        _ => None,
    };
    constraint.chars().find_map(bank).filter(|_| !constraint.contains('*')).map(|bank| (bank, None))
}

/// Such as `{v3}`, `{s[4:7]}` or `{vcc}`.
pub fn named_register(name: &str, target: Target) -> Option<(Reg, u8)> {
    let name = name.trim_matches(['{', '}']).to_ascii_lowercase();
    let special = match name.as_str() {
        "vcc" => Some((Reg::VCC_LO, 2)),
        "vcc_lo" => Some((Reg::VCC_LO, 1)),
        "vcc_hi" => Some((Reg::VCC_HI, 1)),
        "exec" => Some((Reg::EXEC_LO, 2)),
        "exec_lo" => Some((Reg::EXEC_LO, 1)),
        "exec_hi" => Some((Reg::EXEC_HI, 1)),
        "m0" => Some((Reg::M0, 1)),
        _ => None,
    };
    special.or_else(|| {
        let (bank, count) = match name.bytes().next()? {
            b's' => (Bank::Sgpr, target.register_count(Bank::Sgpr)),
            b'v' => (Bank::Vgpr, Reg::PER_BANK),
            b'a' if target.has_feature(Feature::Agprs) => (Bank::Agpr, target.register_count(Bank::Agpr)),
            _ => return None,
        };
        let range = name[1..].trim_matches(['[', ']']);
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let (first, last) = (first.parse::<u16>().ok()?, last.parse::<u16>().ok()?);
        (first <= last && last < count && last - first < 32).then(|| (Reg::new(bank, first), (last - first + 1) as u8))
    })
}
