//! The metadata of a compute shader for PAL, which has no kernel descriptor: the driver sets the registers itself.

use super::node::Node;

const DISPATCH_INITIATOR: u32 = 0x2e00;
const PGM_RSRC1: u32 = 0x2e12;
const PGM_RSRC2: u32 = 0x2e13;
const WAVE32: u32 = 1 << 15;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ComputeShader {
    pub symbol: String,
    pub sgpr_count: u32,
    pub vgpr_count: u32,
    pub is_wave32: bool,
    /// `COMPUTE_PGM_RSRC1` and `COMPUTE_PGM_RSRC2`.
    pub resources: [u32; 2],
}

impl ComputeShader {
    pub(super) fn tree(&self) -> Node<'_> {
        let stage = Node::Map(vec![
            (".entry_point", Node::Str("_amdgpu_cs_main")),
            (".entry_point_symbol", Node::Str(&self.symbol)),
            (".scratch_memory_size", Node::Int(0)),
            (".sgpr_count", Node::Int(self.sgpr_count.into())),
            (".vgpr_count", Node::Int(self.vgpr_count.into())),
        ]);
        let wave_size = self.is_wave32.then_some((DISPATCH_INITIATOR, WAVE32));
        let registers = wave_size.into_iter().chain([PGM_RSRC1, PGM_RSRC2].into_iter().zip(self.resources)).collect();
        let pipeline =
            vec![(".hardware_stages", Node::Map(vec![(".cs", stage)])), (".registers", Node::Registers(registers))];
        Node::Map(vec![("amdpal.pipelines", Node::Array(vec![Node::Map(pipeline)]))])
    }
}
