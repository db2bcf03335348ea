//! The metadata of a compute shader for PAL, which has no kernel descriptor: the driver sets the registers itself.

use super::node::Item;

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
    pub(super) fn tree(&self) -> Item<'_> {
        let stage = Item::Map(vec![
            (".entry_point", Item::Str("_amdgpu_cs_main")),
            (".entry_point_symbol", Item::Str(&self.symbol)),
            (".scratch_memory_size", Item::Int(0)),
            (".sgpr_count", Item::Int(self.sgpr_count.into())),
            (".vgpr_count", Item::Int(self.vgpr_count.into())),
        ]);
        let wave_size = self.is_wave32.then_some((DISPATCH_INITIATOR, WAVE32));
        let registers = wave_size.into_iter().chain([PGM_RSRC1, PGM_RSRC2].into_iter().zip(self.resources)).collect();
        let pipeline =
            vec![(".hardware_stages", Item::Map(vec![(".cs", stage)])), (".registers", Item::Registers(registers))];
        Item::Map(vec![("amdpal.pipelines", Item::Array(vec![Item::Map(pipeline)]))])
    }
}
