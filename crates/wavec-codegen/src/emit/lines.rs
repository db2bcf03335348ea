//! Which source line, and which inlined call, each stretch of a function's code came from.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavec_ir::{GlobalId, MetadataId, MetadataKind, MetadataStore, Module, limits};

/// Where the source location changes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub offset: u32,
    /// The same place in the function's assembly.
    pub text_offset: u32,
    pub location: MetadataId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SourcePosition {
    /// A `DIFile`.
    pub file: MetadataId,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub offset: u32,
    pub text_offset: u32,
    pub place: SourcePosition,
}

/// One inlined call.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    /// An earlier frame, unless the function itself made the call.
    pub parent: Option<usize>,
    pub subprogram: MetadataId,
    pub call: SourcePosition,
    pub ranges: Vec<Range<u32>>,
}

#[derive(Clone, Debug)]
pub(super) struct Lines {
    pub subprogram: MetadataId,
    /// The first is at offset 0.
    pub rows: Vec<Row>,
    pub frames: Vec<Frame>,
    pub variables: Vec<MetadataId>,
}

/// The function's `DISubprogram`, if its compile unit asks for debug information.
pub(super) fn subprogram(module: &Module, id: GlobalId) -> Option<MetadataId> {
    let (store, subprogram) = (&module.metadata, module.global_attachment(id, MetadataKind::DBG)?);
    let unit = store.debug_node(store.debug_node(subprogram)?.node("unit")?)?;
    (!matches!(unit.field("emissionKind"), None | Some(b"NoDebug"))).then_some(subprogram)
}

impl Lines {
    pub fn new(store: &MetadataStore, subprogram: MetadataId, marks: &[Mark], code_bytes: u32) -> Option<Lines> {
        let node = store.debug_node(subprogram)?;
        let line = node.number("scopeLine").or(node.number("line")).unwrap_or(0);
        let mut rows = vec![Row {
            offset: 0,
            text_offset: 0,
            place: SourcePosition { file: node.node("file")?, line, column: 0 },
        }];
        let mut resolver = Resolver {
            store,
            scopes: FxHashMap::default(),
            locations: FxHashMap::default(),
            calls: FxHashMap::default(),
            frames: Vec::new(),
        };
        for (index, mark) in marks.iter().enumerate() {
            let end = marks.get(index + 1).map_or(code_bytes, |next| next.offset);
            let Some((place, mut frame)) = resolver.location(mark.location, 0).filter(|_| mark.offset < end) else {
                continue;
            };
            rows.pop_if(|last| last.offset == mark.offset);
            if rows.last().is_none_or(|last| last.place != place) {
                rows.push(Row { offset: mark.offset, text_offset: mark.text_offset, place });
            }
            while let Some(Frame { parent, ranges, .. }) = frame.map(|index| &mut resolver.frames[index]) {
                match ranges.last_mut() {
                    Some(last) if last.end == mark.offset => last.end = end,
                    _ => ranges.push(mark.offset..end),
                }
                frame = *parent;
            }
        }
        Some(Lines { subprogram, rows, frames: resolver.frames, variables: Vec::new() })
    }
}

struct Resolver<'a> {
    store: &'a MetadataStore,
    /// Each scope's file and subprogram.
    scopes: FxHashMap<MetadataId, Option<(MetadataId, MetadataId)>>,
    locations: FxHashMap<MetadataId, Option<(SourcePosition, Option<usize>)>>,
    /// The frame for a call's location and its callee.
    calls: FxHashMap<(MetadataId, MetadataId), usize>,
    frames: Vec<Frame>,
}

impl Resolver<'_> {
    fn location(&mut self, id: MetadataId, depth: u32) -> Option<(SourcePosition, Option<usize>)> {
        if let Some(&known) = self.locations.get(&id) {
            return known;
        }
        let resolved = self.resolve(id, depth);
        self.locations.insert(id, resolved);
        resolved
    }

    /// Calls that are nested past the limit are left out.
    fn resolve(&mut self, id: MetadataId, depth: u32) -> Option<(SourcePosition, Option<usize>)> {
        let location = self.store.debug_location(id)?;
        let (file, subprogram) = self.scope(location.scope, 0)?;
        let frame = location.inlined_at.filter(|_| depth < limits::NESTING).and_then(|call_id| {
            let (call, parent) = self.location(call_id, depth + 1)?;
            let is_too_deep =
                std::iter::successors(parent, |&frame| self.frames[frame].parent).count() >= limits::NESTING as usize;
            if is_too_deep {
                return parent;
            }
            Some(*self.calls.entry((call_id, subprogram)).or_insert_with(|| {
                self.frames.push(Frame { parent, subprogram, call, ranges: Vec::new() });
                self.frames.len() - 1
            }))
        });
        Some((SourcePosition { file, line: location.line, column: location.column }, frame))
    }

    fn scope(&mut self, id: MetadataId, depth: u32) -> Option<(MetadataId, MetadataId)> {
        if let Some(&known) = self.scopes.get(&id) {
            return known;
        }
        let node = self.store.debug_node(id).filter(|_| depth < limits::NESTING)?;
        let found = if node.kind == b"DISubprogram" {
            node.node("file").map(|file| (file, id))
        } else {
            let outer = node.node("scope").and_then(|outer| self.scope(outer, depth + 1));
            outer.map(|(file, subprogram)| (node.node("file").unwrap_or(file), subprogram))
        };
        self.scopes.insert(id, found);
        found
    }
}

/// A `DIFile`'s directory, if it has one, and its name.
pub(super) fn file_path(store: &MetadataStore, file: MetadataId) -> (Option<Vec<u8>>, Vec<u8>) {
    let field = |name| store.debug_node(file)?.string(name);
    (field("directory"), field("filename").unwrap_or_else(|| b"<unknown>".to_vec()))
}
