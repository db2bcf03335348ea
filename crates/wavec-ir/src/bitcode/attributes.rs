//! Attribute groups and lists. They may come before the types that they name, so they are decoded on first use.

use rustc_hash::FxHashMap;

use super::codes::{self, block};
use super::stream::BlockHead;
use super::{LazyModule, malformed};
use crate::{Attribute, AttributeList, AttributeSet, AttributeValue, Result, Symbol};

/// No function has more parameters.
const MOST_SLOTS: usize = 1 << 16;

#[derive(Clone, Default)]
pub(super) struct Tables {
    names: Vec<&'static str>,
    /// Each group's record, until it is decoded into a slot of a list and a set.
    group_records: FxHashMap<u64, Vec<u64>>,
    groups: FxHashMap<u64, (usize, AttributeSet)>,
    lists: Vec<(Vec<u64>, Option<AttributeList>)>,
}

impl LazyModule<'_> {
    pub(super) fn read_attributes(&mut self, head: BlockHead) -> Result<()> {
        let mut cursor = self.cursor(head);
        self.attributes.names = codes::attribute_names();
        while cursor.next_record()?.is_some() {
            if head.id == block::ATTRIBUTE_GROUPS {
                self.attributes.group_records.insert(cursor.at(0), cursor.record.clone());
            } else {
                self.attributes.lists.push((cursor.record.clone(), None));
            }
        }
        Ok(())
    }

    /// Lists count from one.
    pub(super) fn attribute_list(&mut self, number: u64) -> Result<AttributeList> {
        let Some(index) = (number as usize).checked_sub(1) else { return Ok(AttributeList::EMPTY) };
        let groups =
            match self.attributes.lists.get_mut(index).ok_or_else(|| malformed("an attribute list is missing"))? {
                (_, Some(list)) => return Ok(*list),
                (groups, None) => std::mem::take(groups),
            };
        let mut sets = Vec::new();
        for group in groups {
            let (slot, set) = self.attribute_group(group)?;
            sets.resize(sets.len().max(slot + 1), AttributeSet::EMPTY);
            sets[slot] = set;
        }
        Ok(*self.attributes.lists[index].1.insert(self.module.attributes.intern_list(&sets)))
    }

    fn attribute_group(&mut self, number: u64) -> Result<(usize, AttributeSet)> {
        if let Some([_, place, rest @ ..]) = self.attributes.group_records.remove(&number).as_deref() {
            // The function's own attributes have the place -1.
            let slot = (*place as u32).wrapping_add(1) as usize;
            let (mut rest, mut items) = (rest.iter().copied(), Vec::new());
            while let Some(kind) = rest.next() {
                items.extend(self.attribute(kind, &mut rest)?);
            }
            let set = self.module.attributes.intern_set(&self.module.symbols, &items);
            self.attributes.groups.insert(number, (slot, set));
        }
        let group = self.attributes.groups.get(&number).copied().filter(|group| group.0 < MOST_SLOTS);
        group.ok_or_else(|| malformed("an attribute group is missing"))
    }

    /// `None` for an attribute that can be left out.
    fn attribute(&mut self, kind: u64, rest: &mut impl Iterator<Item = u64>) -> Result<Option<Attribute>> {
        if matches!(kind, 3 | 4) {
            let mut string = || {
                let bytes: Vec<u8> = rest.take_while(|&byte| byte != 0).map(|byte| byte as u8).collect();
                self.module.symbols.intern_bytes(&bytes)
            };
            let name = string();
            return Ok(Some(Attribute {
                name,
                value: AttributeValue::String(if kind == 4 { string() } else { Symbol::EMPTY }),
            }));
        }
        let mut next = || rest.next().ok_or_else(|| malformed("an attribute is cut short"));
        let name = self.attributes.names.get(next()? as usize).copied().unwrap_or("-");
        let value = match kind {
            0 | 5 => Some(AttributeValue::Flag),
            1 => self.numeric_attribute(name, next()?)?,
            6 => Some(AttributeValue::Type(self.ty(next()?)?)),
            7 => {
                let bits = next()?;
                range_bounds(bits, &mut next)?.filter(|_| bits > 0).map(|bounds| {
                    let ty = self.module.types.int(bits as u32);
                    let [low, high] = bounds.map(|bound| self.module.int(ty, bound));
                    AttributeValue::Range(low, high)
                })
            }
            8 => {
                let (count, bits) = (next()?, next()?);
                (0..count).try_for_each(|_| range_bounds(bits, &mut next).map(drop))?;
                None
            }
            _ => return Err(malformed("an attribute is of an unknown kind")),
        };
        Ok(value.filter(|_| name != "-").map(|value| Attribute { name: self.module.symbols.intern(name), value }))
    }

    fn numeric_attribute(&mut self, name: &str, number: u64) -> Result<Option<AttributeValue>> {
        let text = match name {
            "memory" => memory_effects(number),
            "captures" if number == 0 => "none".to_owned(),
            "captures" => return Ok(None),
            // Zig writes a zero for none.
            "align" if number == 0 => return Ok(None),
            "align" if !number.is_power_of_two() || number > 1 << 32 => {
                return Err(malformed("an alignment is not a power of two"));
            }
            _ => return Ok(Some(AttributeValue::Int(number))),
        };
        Ok(Some(AttributeValue::Arguments(self.module.symbols.intern(&text))))
    }
}

/// `None` for a range of over 64 bits, which is only stepped over.
fn range_bounds(bits: u64, next: &mut impl FnMut() -> Result<u64>) -> Result<Option<[i64; 2]>> {
    if bits <= 64 {
        return Ok(Some([codes::signed(next()?), codes::signed(next()?)]));
    }
    let counts = next()?;
    (0..(counts & 0xffff_ffff) + (counts >> 32)).try_for_each(|_| next().map(drop)).map(|()| None)
}

/// Two bits for each kind of memory. The kinds past the first two differ between versions, and are taken together.
fn memory_effects(bits: u64) -> String {
    let word = |effects: u64| ["none", "read", "write", "readwrite"][effects as usize & 3];
    let other = word((2..8).fold(0, |effects, kind| effects | bits >> (2 * kind)));
    let special =
        [("argmem", word(bits)), ("inaccessiblemem", word(bits >> 2))].into_iter().filter(|pair| pair.1 != other);
    let mut parts: Vec<String> = special.map(|(kind, effects)| format!("{kind}: {effects}")).collect();
    if other != "none" || parts.is_empty() {
        parts.insert(0, other.to_owned());
    }
    parts.join(", ")
}
