//! Metadata: strings first, since nodes may not refer forward to them, then everything else in the store's order.

use rustc_hash::FxHashMap;

use super::{Writer, number};
use crate::bitcode::codes::{block, metadata as code};
use crate::{Attachment, DebugNode, GlobalKind, Metadata, MetadataId, MetadataKind};

const STRING_FIELDS: [&str; 5] = ["name", "linkageName", "filename", "directory", "producer"];

impl Writer<'_> {
    pub(super) fn metadata(&mut self) {
        let (module, store) = (self.module, &self.module.metadata);
        self.out.begin(block::METADATA_KINDS);
        store.kinds().for_each(|kind| self.out.text(code::KIND, &[kind.as_u32().into()], store.kind_name(kind)));
        self.out.end();
        self.out.begin(block::METADATA);
        let mut strings = FxHashMap::default();
        let mut add = |text: Vec<u8>| {
            let next = strings.len() as u64;
            *strings.entry(text).or_insert_with_key(|text| {
                self.out.text(code::STRING, &[], text);
                next
            })
        };
        let mut numbers = vec![None; store.all().len()];
        for id in store.all() {
            if let Metadata::String(text) = store.get(id) {
                numbers[id.index()] = Some(add(module[text].into()));
            }
            STRING_FIELDS.iter().filter_map(|field| store.debug_node(id)?.string(field)).for_each(|text| _ = add(text));
        }
        let mut fresh = strings.len() as u64..;
        self.nodes = numbers.iter().filter_map(|number| number.or_else(|| fresh.next())).collect();
        store.all().filter(|id| numbers[id.index()].is_none()).for_each(|id| self.node(id, &strings));
        for named in &store.named {
            self.out.text(code::NAME, &[], &module[named.name]);
            self.out.record(code::NAMED, &named.nodes.iter().map(|node| self.nodes[node.index()]).collect::<Vec<_>>());
        }
        for (id, global) in
            module.globals().filter(|(_, global)| global.body.is_none() && global.kind != GlobalKind::Alias)
        {
            let attachments: Vec<_> =
                global.attachments.iter().copied().filter(|item| item.kind != MetadataKind::DBG).collect();
            self.attachments(code::GLOBAL_ATTACHMENT, Some(self.values.number(id.into())), &attachments);
        }
        self.out.end();
    }

    /// Writes nothing if none is left.
    pub(super) fn attachments(&mut self, code: u32, owner: Option<u64>, attachments: &[Attachment]) {
        let store = &self.module.metadata;
        let kept =
            attachments.iter().filter(|item| item.kind == MetadataKind::DBG || store.debug_node(item.node).is_none());
        let record: Vec<u64> = owner
            .into_iter()
            .chain(kept.flat_map(|item| [item.kind.as_u32().into(), self.nodes[item.node.index()]]))
            .collect();
        if record.len() > 1 {
            self.out.record(code, &record);
        }
    }

    /// A node's number plus one, or zero for none.
    pub(super) fn reference(&self, node: Option<MetadataId>) -> u64 {
        node.map_or(0, |node| self.nodes[node.index()] + 1)
    }

    fn node(&mut self, id: MetadataId, strings: &FxHashMap<Vec<u8>, u64>) {
        let store = &self.module.metadata;
        let record = match store.get(id) {
            Metadata::Value(value) => self
                .values
                .find(value)
                .map(|found| (code::VALUE, vec![number(self.module.type_of_constant(value)), found])),
            Metadata::Tuple(elements) => {
                let code = if store.is_distinct(id) { code::DISTINCT_TUPLE } else { code::TUPLE };
                Some((code, elements.iter().map(|element| self.reference(element.expand())).collect()))
            }
            _ => store.debug_node(id).and_then(|node| self.debug_record(node, store.is_distinct(id).into(), strings)),
        };
        let (code, operands) = record.unwrap_or((code::TUPLE, Vec::new()));
        self.out.record(code, &operands);
    }

    fn debug_record(
        &self,
        node: DebugNode<'_>,
        distinct: u64,
        strings: &FxHashMap<Vec<u8>, u64>,
    ) -> Option<(u32, Vec<u64>)> {
        const HAS_UNIT_AND_FLAGS: u64 = 6;
        const DEFINITION: u64 = 8;
        const LANGUAGE_C: u64 = 2;
        const LINE_TABLES: u64 = 2;
        let number = |field| node.number(field).map_or(0, u64::from);
        let string = |field| node.string(field).map_or(0, |text| strings[&text] + 1);
        let [scope, file, unit, inlined_at] =
            ["scope", "file", "unit", "inlinedAt"].map(|field| self.reference(node.node(field)));
        Some(match node.kind {
            b"DILocation" => {
                (code::LOCATION, vec![distinct, number("line"), number("column"), scope.checked_sub(1)?, inlined_at, 0])
            }
            b"DIFile" => (code::FILE, vec![distinct, string("filename"), string("directory"), 0, 0]),
            b"DILexicalBlock" => (code::LEXICAL_BLOCK, vec![distinct, scope, file, number("line"), number("column")]),
            b"DILexicalBlockFile" => (code::LEXICAL_BLOCK_FILE, vec![distinct, scope, file, number("discriminator")]),
            b"DICompileUnit" => {
                let emission =
                    if matches!(node.field("emissionKind"), None | Some(b"NoDebug")) { 0 } else { LINE_TABLES };
                (
                    code::COMPILE_UNIT,
                    [&[1, LANGUAGE_C, file, string("producer"), 0, 0, 0, 0, emission][..], &[0; 7]].concat(),
                )
            }
            b"DISubprogram" => {
                let head = [
                    distinct | HAS_UNIT_AND_FLAGS,
                    file,
                    string("name"),
                    string("linkageName"),
                    file,
                    number("line"),
                    0,
                ];
                let middle = [number("scopeLine"), 0, if unit == 0 { 0 } else { DEFINITION }, 0, 0, unit];
                (code::SUBPROGRAM, [&head[..], &middle, &[0; 5]].concat())
            }
            _ => return None,
        })
    }
}
