//! What a function's attributes say of the cluster of workgroups that it runs in.

use wavec_ir::{GlobalId, Module};
use wavec_isa::{Feature, Target};

use crate::{Error, Result};

const MOST_WORKGROUPS: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cluster {
    /// The launch may or may not have clusters.
    Unknown,
    None,
    /// Of a size that the launch chooses.
    AnySize,
    Fixed([u32; 3]),
}

impl Cluster {
    pub fn of(module: &Module, function: GlobalId, target: Target) -> Result<Cluster> {
        if !target.has_feature(Feature::Clusters) {
            return Ok(Cluster::None);
        }
        let attributes = module.function_attributes(function);
        let Some(asked) = module.string_attribute(attributes, "amdgpu-cluster-dims") else {
            return Ok(Cluster::Unknown);
        };
        let sizes: Vec<u32> = asked.split(',').map(|size| size.trim().parse().unwrap_or(u32::MAX)).collect();
        match sizes[..] {
            [0, 0, 0] => Ok(Cluster::None),
            [1024, 1024, 1024] => Ok(Cluster::AnySize),
            [x, y, z] if (1..=MOST_WORKGROUPS).contains(&x.saturating_mul(y).saturating_mul(z)) => {
                Ok(Cluster::Fixed([x, y, z]))
            }
            _ => Err(Error::invalid(format!(
                "`{}` asks for clusters of {asked} workgroups, and a cluster has three sizes and at most {MOST_WORKGROUPS}",
                module.name(function)
            ))),
        }
    }

    pub fn size(self, axis: u8) -> Option<u32> {
        match self {
            Cluster::None => Some(1),
            Cluster::Fixed(sizes) => Some(sizes[usize::from(axis)]),
            Cluster::Unknown | Cluster::AnySize => None,
        }
    }
}
