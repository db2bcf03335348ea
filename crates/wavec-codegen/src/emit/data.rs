//! Variables as bytes and relocations, and what aliases stand for.

use wavec_ir::{
    Constant, ConstantExpression, Global, GlobalId, GlobalKind, Linkage, Module, Opcode, Type, TypeKind, Value,
    address_space,
};
use wavec_object::SectionKind;

use super::symbols;
use crate::{Error, Result};

/// The most bytes of initialised data, and the largest alignment, that a module may ask for.
const MOST_DATA_BYTES: u64 = 1 << 30;
const MOST_ALIGNMENT: u64 = 1 << 20;

pub(super) struct Variable {
    pub global: GlobalId,
    pub section: String,
    pub kind: SectionKind,
    pub align: u64,
    pub size: u64,
    /// Empty in a zeroed section.
    pub bytes: Vec<u8>,
    /// In order of their offsets.
    pub addresses: Vec<Address>,
}

/// A place in a variable that holds the address of a global, or its distance from another.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub offset: u64,
    pub bytes: u8,
    pub global: GlobalId,
    /// It is in the section of the variable itself, or in that of `global`.
    pub origin: Option<GlobalId>,
    pub addend: i64,
}

pub(super) struct Alias {
    pub global: GlobalId,
    /// A function or variable of the module.
    pub target: GlobalId,
    pub offset: i64,
}

/// LDS has no content in the object, and the `llvm.` lists only speak to the optimiser.
fn is_in_memory(module: &Module, global: &Global) -> bool {
    !matches!(module.types.address_space(global.ty), Some(address_space::LOCAL | address_space::REGION))
        && (!global.is_intrinsic() || global.linkage == wavec_ir::Linkage::Internal)
        && global.section.is_none_or(|section| &module[section] != "llvm.metadata")
}

pub(super) fn variables(module: &Module) -> Result<Vec<Variable>> {
    let (mut variables, mut total) = (Vec::new(), 0);
    for (id, global) in module.globals() {
        let place = |error: Error| {
            Error { message: format!("in `@{}`: {}", module.name(id), error.message), ..error }.at(global.position)
        };
        if global.align.is_some_and(|align| align > MOST_ALIGNMENT) && !global.is_declaration() {
            return Err(place(Error::limit(format!("the alignment is over {MOST_ALIGNMENT} bytes"))));
        }
        let Some(content) = global.initializer.filter(|_| global.kind == GlobalKind::Variable) else { continue };
        if matches!(module.name(id), "llvm.global_ctors" | "llvm.global_dtors") && !module.constants.is_zero(content) {
            return Err(place(Error::unsupported("constructors must be compiled from IR, not from MIR")));
        }
        if is_in_memory(module, global) && symbols::is_defined(global) {
            variables.push(variable(module, id, content, &mut total).map_err(place)?);
        }
    }
    check_distances(module, &variables)?;
    Ok(variables)
}

/// A linker can measure a distance only from the place that it fills in.
fn check_distances(module: &Module, variables: &[Variable]) -> Result<()> {
    let mut sections = vec![None; if variables.is_empty() { 0 } else { module.global_count() }];
    variables.iter().for_each(|variable| sections[variable.global.index()] = Some(&variable.section));
    for Variable { global: id, section, addresses, .. } in variables {
        let is_measurable = |address: &Address| {
            let Some(origin) = address.origin.map(|origin| sections[origin.index()]) else { return true };
            origin == Some(section) || origin.is_some() && origin == sections[address.global.index()]
        };
        if !addresses.iter().all(is_measurable) {
            let message =
                format!("in `@{}`: a distance must start in the section that holds it, or its end", module.name(*id));
            return Err(Error::unsupported(message).at(module[*id].position));
        }
    }
    Ok(())
}

fn variable(module: &Module, id: GlobalId, content: Value, total: &mut u64) -> Result<Variable> {
    let (global, types) = (&module[id], &module.types);
    let size = types.size(global.value_type);
    let natural = if size > 16 { types.align(global.value_type).max(16) } else { types.align(global.value_type) };
    let is_blank = module.constants.is_zero(content) || module.constants.is_undefined(content);
    let is_zeroed = is_blank && !global.is_constant && global.section.is_none();
    let mut writer = Writer { module, bytes: Vec::new(), addresses: Vec::new() };
    if !is_zeroed {
        *total += size;
        if *total > MOST_DATA_BYTES {
            return Err(Error::limit(format!("the module has over {MOST_DATA_BYTES} bytes of initialised data")));
        }
        writer.bytes = vec![0; size as usize];
        writer.write(0, content)?;
    }
    let (name, kind) = match global.is_constant && !global.externally_initialized {
        _ if is_zeroed => (".bss", SectionKind::Zeroed),
        true if writer.addresses.is_empty() && global.section.is_none() => (".rodata", SectionKind::ReadOnly),
        true if global.section.is_none() => (".data.rel.ro", SectionKind::Data),
        _ => (".data", SectionKind::Data),
    };
    // The standard sections have their own flags, so a variable gets those by its content alone.
    let is_standard = |section: &&str| {
        [".text", ".rodata", ".bss", ".note", ".debug"].iter().any(|prefix| section.starts_with(prefix))
    };
    let section =
        global.section.map(|section| &module[section]).filter(|section| !is_standard(section) && !section.is_empty());
    let Writer { bytes, addresses, .. } = writer;
    Ok(Variable {
        global: id,
        section: section.unwrap_or(name).to_owned(),
        kind,
        align: global.align.unwrap_or(natural),
        size,
        bytes,
        addresses,
    })
}

pub(super) fn aliases(module: &Module) -> Result<Vec<Alias>> {
    let all = module.globals().filter(|(_, global)| global.kind == GlobalKind::Alias && is_in_memory(module, global));
    all.map(|(id, global)| {
        let (mut target, mut offset) = (id, 0i64);
        while let (GlobalKind::Alias, Some(next)) = (module[target].kind, module[target].initializer) {
            let address = evaluate(module, next).map_err(|error| error.at(global.position))?;
            let (Some(base), None) = (address.base, address.origin) else { break };
            (target, offset) = (base, offset.wrapping_add(address.bits as i64));
        }
        if module[target].kind == GlobalKind::Alias
            || !symbols::is_defined(&module[target])
            || global.linkage == Linkage::AvailableExternally
        {
            return Err(
                Error::invalid(format!("the alias `@{}` leads to no definition", module.name(id))).at(global.position)
            );
        }
        Ok(Alias { global: id, target, offset })
    })
    .collect()
}

struct Writer<'a> {
    module: &'a Module,
    bytes: Vec<u8>,
    addresses: Vec<Address>,
}

impl Writer<'_> {
    /// Recurses as deep as the value's type nests, which the readers limit.
    fn write(&mut self, offset: usize, value: Value) -> Result<()> {
        let (module, types) = (self.module, &self.module.types);
        let ty = module.type_of_constant(value);
        let size = types.store_size(ty) as usize;
        match (module.constants.of(value), &types[ty]) {
            (Some(Constant::Zero | Constant::Undef | Constant::Poison), _) => {}
            (Some(Constant::Bytes(bytes)), _) => self.bytes[offset..offset + size].copy_from_slice(bytes),
            (Some(Constant::WideInt(words)), _) => {
                let bytes = words.iter().flat_map(|word| word.to_le_bytes());
                self.bytes[offset..offset + size].iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
            }
            (Some(Constant::Aggregate(members)), &TypeKind::Vector { element, .. }) => {
                self.write_vector(offset, element, members)?
            }
            (Some(Constant::Aggregate(members)), _) => {
                for (index, &member) in (0..).zip(members) {
                    self.write(offset + types.member_offset(ty, index) as usize, member)?;
                }
            }
            (Some(Constant::Expression(ConstantExpression { opcode: Opcode::BitCast, operands, .. })), _) => {
                self.write(offset, operands[0])?
            }
            _ => match evaluate(module, value)? {
                Scalar { base: None, origin: None, bits } => {
                    self.bytes[offset..offset + size].copy_from_slice(&bits.to_le_bytes()[..size])
                }
                Scalar { base: Some(global), origin, bits } if size == 8 || size == 4 && origin.is_some() => {
                    let addend = if size == 4 { i64::from(bits as i32) } else { bits as i64 };
                    self.addresses.push(Address { offset: offset as u64, bytes: size as u8, global, origin, addend });
                }
                _ => return Err(Error::unsupported("an address in an initialiser must have 64 bits")),
            },
        }
        Ok(())
    }

    /// A vector's elements have no padding, even between bits.
    fn write_vector(&mut self, offset: usize, element: Type, members: &[Value]) -> Result<()> {
        let width = self.module.types.bits(element) as usize;
        for (index, &member) in members.iter().enumerate() {
            if width.is_multiple_of(8) {
                self.write(offset + index * width / 8, member)?;
                continue;
            }
            let bits = number(evaluate(self.module, member)?)?;
            for (bit, place) in (0..width).zip(index * width..) {
                self.bytes[offset + place / 8] |= ((bits >> bit) as u8 & 1) << (place % 8);
            }
        }
        Ok(())
    }
}

/// A number, plus the address of `base`, less that of `origin`.
#[derive(Clone, Copy)]
struct Scalar {
    base: Option<GlobalId>,
    origin: Option<GlobalId>,
    bits: u64,
}

impl Scalar {
    fn number(bits: u64) -> Scalar {
        Scalar { base: None, origin: None, bits }
    }
}

fn beyond_the_linker() -> Error {
    Error::unsupported(
        "an initialiser may only add a constant to the address of a global, or to the distance between two",
    )
}

fn number(scalar: Scalar) -> Result<u64> {
    if scalar.base.is_none() { Ok(scalar.bits) } else { Err(beyond_the_linker()) }
}

fn evaluate(module: &Module, value: Value) -> Result<Scalar> {
    let width = module.types.bits(module.type_of_constant(value));
    if let Some(id) = value.as_global() {
        // llc gives LDS its place this way before it hands a function over.
        let range = module.metadata.find_kind(b"absolute_symbol").and_then(|kind| module.global_attachment(id, kind));
        if let Some(bits) = range.and_then(|range| module.metadata_int(range, 0)) {
            return Ok(Scalar::number(bits));
        }
        if !is_in_memory(module, &module[id]) {
            return Err(Error::unsupported(format!(
                "an initialiser cannot hold the address of `@{}`",
                module.name(id)
            )));
        }
        return Ok(Scalar { base: Some(id), ..Scalar::number(0) });
    }
    let scalar = match module.constants.of(value) {
        _ if width > 64 || module.types.vector_length(module.type_of_constant(value)).is_some() => {
            return Err(Error::unsupported("an expression in an initialiser must be a scalar of up to 64 bits"));
        }
        Some(Constant::Int(bits) | Constant::Float(bits)) => Scalar::number(bits),
        Some(Constant::Expression(expression)) => {
            evaluate_expression(module, module.type_of_constant(value), expression)?
        }
        _ => Scalar::number(0),
    };
    if width < 64 && !(width == 32 && scalar.origin.is_some()) {
        return Ok(Scalar::number(number(scalar)? & ((1 << width) - 1)));
    }
    Ok(scalar)
}

fn evaluate_expression(module: &Module, ty: Type, expression: ConstantExpression<'_>) -> Result<Scalar> {
    let (types, operands) = (&module.types, expression.operands);
    let first = evaluate(module, operands[0])?;
    let signed = |value| {
        let unused = 64 - types.bits(module.type_of_constant(value)).min(64);
        Ok::<_, Error>(((number(evaluate(module, value)?)? << unused) as i64 >> unused) as u64)
    };
    let bits = match expression.opcode {
        Opcode::BitCast | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr | Opcode::Trunc => first.bits,
        Opcode::ZExt => number(first)?,
        Opcode::SExt => signed(operands[0])?,
        Opcode::AddrSpaceCast => {
            // Null is all ones in LDS and in scratch. Their other addresses need the aperture, which a wave alone knows.
            let null = |ty| match types.address_space(ty) {
                Some(address_space::LOCAL | address_space::PRIVATE | address_space::REGION) => u64::from(u32::MAX),
                _ => 0,
            };
            let (from, to) = (null(module.type_of_constant(operands[0])), null(ty));
            match first {
                _ if from == 0 && to == 0 => first.bits,
                Scalar { base: None, bits, .. } if bits == from => to,
                _ => return Err(Error::unsupported("an initialiser cannot cast an address to or from LDS or scratch")),
            }
        }
        Opcode::GetElementPtr => {
            let (mut address, mut stepped) = (first.bits, expression.source_type);
            for (position, &index) in operands[1..].iter().enumerate() {
                let index = signed(index)?;
                let step = if position == 0 {
                    types.size(stepped).wrapping_mul(index)
                } else {
                    types.member_offset(stepped, index)
                };
                address = address.wrapping_add(step);
                stepped = if position == 0 { stepped } else { types.member(stepped, index).unwrap_or(stepped) };
            }
            address
        }
        opcode if opcode.is_integer_binary() => return combine(opcode, first, evaluate(module, operands[1])?),
        _ => return Err(beyond_the_linker()),
    };
    Ok(Scalar { bits, ..first })
}

fn combine(opcode: Opcode, left: Scalar, right: Scalar) -> Result<Scalar> {
    let (sum, difference) = (left.bits.wrapping_add(right.bits), left.bits.wrapping_sub(right.bits));
    Ok(match (opcode, left.base, right.base) {
        (Opcode::Add, _, None) => Scalar { bits: sum, ..left },
        (Opcode::Add, None, _) => Scalar { bits: sum, ..right },
        (Opcode::Sub, _, None) => Scalar { bits: difference, ..left },
        _ if left.origin.or(right.origin).is_some() => return Err(beyond_the_linker()),
        (Opcode::Sub, a, b) if a == b => Scalar::number(difference),
        (Opcode::Sub, base @ Some(_), origin) => Scalar { base, origin, bits: difference },
        (Opcode::Mul, None, None) => Scalar::number(left.bits.wrapping_mul(right.bits)),
        (Opcode::Xor, None, None) => Scalar::number(left.bits ^ right.bits),
        _ => return Err(beyond_the_linker()),
    })
}
