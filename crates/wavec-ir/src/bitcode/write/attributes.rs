//! Attribute groups and lists.

use rustc_hash::FxHashMap;

use super::stream::{characters, signed};
use super::{Writer, number};
use crate::bitcode::codes::{self, block};
use crate::{Attribute, AttributeList, AttributeValue, Opcode};

impl Writer<'_> {
    pub(super) fn list_number(&self, list: AttributeList) -> u64 {
        self.lists.get(&list).copied().unwrap_or(0)
    }

    pub(super) fn attributes(&mut self) {
        const GROUP: u32 = 3;
        const LIST: u32 = 2;
        let (module, names) = (self.module, codes::attribute_names());
        let of_calls = module.functions().flat_map(|(_, body)| {
            body.all_insts()
                .filter(|&inst| body[inst].opcode == Opcode::Call)
                .map(|inst| body.call(inst).site.attributes)
        });
        let (mut groups, mut lists) = (FxHashMap::default(), Vec::new());
        self.out.begin(block::ATTRIBUTE_GROUPS);
        for list in module.globals().map(|(_, global)| global.attributes).chain(of_calls) {
            if self.lists.contains_key(&list) {
                continue;
            }
            let mut members = Vec::new();
            for (slot, &set) in (0u32..).zip(module.attributes.sets(list)) {
                let encoded: Vec<u64> = module
                    .attributes
                    .items(set)
                    .iter()
                    .filter_map(|item| self.attribute(&names, item))
                    .flatten()
                    .collect();
                let next = groups.len() as u64 + 1;
                members.extend((!encoded.is_empty()).then(|| {
                    *groups.entry((slot, set)).or_insert_with(|| {
                        self.out.record(GROUP, &[&[next, slot.wrapping_sub(1).into()], &encoded[..]].concat());
                        next
                    })
                }));
            }
            self.lists.insert(list, if members.is_empty() { 0 } else { lists.len() as u64 + 1 });
            lists.extend((!members.is_empty()).then_some(members));
        }
        self.out.end();
        self.out.begin(block::ATTRIBUTE_LISTS);
        lists.iter().for_each(|members| self.out.record(LIST, members));
        self.out.end();
    }

    fn attribute(&self, names: &[&str], item: &Attribute) -> Option<Vec<u64>> {
        let (module, name) = (self.module, &self.module[item.name]);
        let code = || names.iter().position(|&known| known == name).map(|code| code as u64);
        Some(match item.value {
            AttributeValue::String(value) => [4]
                .into_iter()
                .chain(characters(name.as_bytes()))
                .chain([0])
                .chain(characters(module[value].as_bytes()))
                .chain([0])
                .collect(),
            AttributeValue::Flag => vec![0, code()?],
            AttributeValue::Int(value) => vec![1, code()?, value],
            AttributeValue::Type(ty) => vec![6, code()?, number(ty)],
            AttributeValue::Range(low, high) => {
                vec![
                    7,
                    code()?,
                    module.types.bits(module.type_of_constant(low)).into(),
                    signed(module.as_signed(low)?),
                    signed(module.as_signed(high)?),
                ]
            }
            AttributeValue::Arguments(text) => match (name, &module[text]) {
                ("captures", "none") => vec![1, code()?, 0],
                ("memory", effects) => vec![1, code()?, memory_bits(effects)],
                _ => return None,
            },
        })
    }
}

/// The first encoding: two bits each for arguments' memory, inaccessible memory, and the rest.
fn memory_bits(effects: &str) -> u64 {
    let bits = |text: &str| u64::from(text.contains("read")) | u64::from(text.contains("write")) << 1;
    let named = |kind| effects.split(',').find_map(|part| part.trim().strip_prefix(kind)).map(bits);
    let default = effects.split(',').find(|part| !part.contains(':')).map_or(0, bits);
    let rest = effects
        .split(',')
        .filter(|part| !part.contains("argmem") && !part.contains("inaccessiblemem"))
        .fold(0, |all, part| all | bits(part));
    named("argmem:").unwrap_or(default) | named("inaccessiblemem:").unwrap_or(default) << 2 | rest << 4
}
