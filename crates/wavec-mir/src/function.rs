//! A function: its blocks, its two sets of edges and its virtual registers.

use smallvec::SmallVec;
use wavec_ir::alias::Identity;
use wavec_isa::{Bank, Reg, Target};

use crate::{Callees, FloatMode, Frame, IdentityId, Inst, Interface, Liveness, Operand, Value};

/// A block's place in the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl BlockId {
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Branches come last. Without a final `S_BRANCH`, return or `S_ENDPGM`, a block falls through to the next.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<Inst>,
    /// Where the wave may go next.
    pub successors: SmallVec<[BlockId; 2]>,
    /// Where a lane may go next. VGPRs are live along these edges. They are dropped once registers are allocated.
    pub lane_successors: SmallVec<[BlockId; 2]>,
    pub loop_depth: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueInfo {
    pub bank: Bank,
    /// The value's place in its virtual register.
    pub offset: u8,
    /// The size of that register.
    pub dwords: u8,
}

/// Which bits of which address a symbol operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolPart {
    /// The distance from the result of the block's latest `S_GETPC_B64`.
    RelativeLow,
    RelativeHigh,
    /// The same distance, to the symbol's entry in the global offset table.
    GotLow,
    GotHigh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// The IR's number for the global.
    pub global: u32,
    pub part: SymbolPart,
    pub offset: i64,
}

impl Symbol {
    const NO_GLOBAL: u32 = u32::MAX - 1;

    /// A 64-bit constant that no [`Operand`] holds. Only a move can have one.
    pub const fn constant(value: i64) -> Symbol {
        Symbol { global: Symbol::NO_GLOBAL, part: SymbolPart::RelativeLow, offset: value }
    }

    pub fn as_constant(self) -> Option<u64> {
        (self.global == Symbol::NO_GLOBAL).then_some(self.offset as u64)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub text: String,
    /// The statement's byte offset in the input, for errors.
    pub position: u32,
}

bitflags::bitflags! {
    /// What a pass knows of the code, so that a later one need not search it. Nothing is known of MIR text.
    #[derive(Clone, Copy, Debug)]
    pub struct Known: u8 {
        /// Nothing is computed in inactive lanes.
        const NO_WHOLE_WAVE_VALUES = 1;
        /// No block ends in two conditional branches, or in a jump through a register.
        const PLAIN_BRANCHES = 2;
        /// There is no `SCHED_BARRIER` or `SCHED_GROUP_BARRIER`.
        const NO_DIRECTIVES = 4;
        /// Every wait state is in place.
        const NO_HAZARDS = 8;
        /// No register is picked by an index.
        const NO_INDEXING = 16;
        /// The memory model has nothing to add.
        const NO_ORDERING = 32;
        /// No instruction is one that an erratum makes unsafe by itself.
        const NO_ERRATA = 64;
        /// No load writes LDS.
        const NO_LDS_LOADS = 128;
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The IR's number for the function, as a global.
    pub global: u32,
    pub target: Target,
    pub interface: Interface,
    pub mode: FloatMode,
    /// The entry comes first.
    pub blocks: Vec<Block>,
    pub values: Vec<ValueInfo>,
    /// Handed from the coalescer through the scheduler to the allocator. A step among those keeps it true, or drops it.
    pub liveness: Option<Liveness>,
    pub known: Known,
    pub symbols: Vec<Symbol>,
    pub identities: Vec<Identity>,
    pub inline_asm: Vec<InlineAsm>,
    pub frame: Frame,
    /// VGPRs that hold values in inactive lanes too. The allocator leaves them alone, and a callee saves all their lanes.
    pub whole_wave_registers: Vec<Reg>,
    pub callees: Callees,
    /// A kernel's static LDS, its callees' included, padded to where dynamic LDS starts.
    pub lds_bytes: u32,
    pub uses_dynamic_lds: bool,
    /// A kernel's, with those of its callees.
    pub named_barriers: u8,
    pub max_workgroup_size: u32,
    /// The least and the most waves for each SIMD that the function asks for.
    pub waves: (u8, u8),
    /// Limits from the function's attributes.
    pub max_sgprs: u16,
    pub max_vgprs: u16,
    pub max_agprs: u16,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

impl Function {
    pub fn new(name: String, global: u32, target: Target, interface: Interface) -> Function {
        Function {
            name,
            global,
            target,
            interface,
            mode: FloatMode::default(),
            blocks: Vec::new(),
            values: Vec::new(),
            liveness: None,
            known: Known::empty(),
            symbols: Vec::new(),
            identities: Vec::new(),
            inline_asm: Vec::new(),
            frame: Frame::default(),
            whole_wave_registers: Vec::new(),
            callees: Callees::default(),
            lds_bytes: 0,
            uses_dynamic_lds: false,
            named_barriers: 0,
            max_workgroup_size: 1024,
            waves: (1, u8::MAX),
            max_sgprs: u16::MAX,
            max_vgprs: u16::MAX,
            max_agprs: u16::MAX,
            spilled_sgprs: 0,
            spilled_vgprs: 0,
        }
    }

    pub fn is_kernel(&self) -> bool {
        matches!(self.interface, Interface::Kernel(_))
    }

    /// A new virtual register, as an operand that reads all of it.
    #[inline]
    pub fn new_register(&mut self, bank: Bank, dwords: u8) -> Operand {
        let first = Value(self.values.len() as u32);
        self.values.push(ValueInfo { bank, offset: 0, dwords });
        if dwords > 1 {
            self.values.extend((1..dwords).map(|offset| ValueInfo { bank, offset, dwords }));
        }
        Operand::virt(first, dwords)
    }

    pub fn new_symbol(&mut self, symbol: Symbol) -> Operand {
        self.symbols.push(symbol);
        Operand::Symbol(self.symbols.len() as u32 - 1)
    }

    pub fn new_identity(&mut self, identity: Identity) -> IdentityId {
        self.identities.push(identity);
        IdentityId(self.identities.len() as u32 - 1)
    }

    /// What an access may touch. One that is ordered stands for all the others too.
    #[inline]
    pub fn identity(&self, inst: &Inst) -> &Identity {
        let known = self.identities.get(inst.identity.0 as usize);
        known.filter(|_| !inst.access.is_ordered()).unwrap_or(&Identity::UNKNOWN)
    }

    pub fn forget_extent(&mut self, inst: &Inst) {
        self.identities.get_mut(inst.identity.0 as usize).into_iter().for_each(|identity| identity.extent = None);
    }

    /// The bank of a register operand.
    #[inline]
    pub fn bank(&self, operand: Operand) -> Option<Bank> {
        match operand {
            Operand::Virtual { first, .. } => Some(self.values[first.index()].bank),
            Operand::Physical { first, .. } => Some(first.bank()),
            _ => None,
        }
    }

    /// For each block, the blocks that the wave may come from.
    pub fn predecessors(&self) -> Vec<SmallVec<[BlockId; 2]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            for successor in &block.successors {
                predecessors[successor.index()].push(BlockId(index as u32));
            }
        }
        predecessors
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }
}
