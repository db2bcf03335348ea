//! The processors, and what sets them apart.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Processor {
    Gfx900,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx1030,
    Gfx1100,
    Gfx1201,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Processor {
    pub const ALL: [Processor; 7] =
        [Self::Gfx900, Self::Gfx90a, Self::Gfx942, Self::Gfx950, Self::Gfx1030, Self::Gfx1100, Self::Gfx1201];

    pub const fn name(self) -> &'static str {
        ["gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Processor> {
        Self::ALL.into_iter().find(|processor| processor.name() == name)
    }

    #[inline]
    pub const fn generation(self) -> Generation {
        match self {
            Self::Gfx900 | Self::Gfx90a | Self::Gfx942 | Self::Gfx950 => Generation::Gfx9,
            Self::Gfx1030 => Generation::Gfx10,
            Self::Gfx1100 => Generation::Gfx11,
            Self::Gfx1201 => Generation::Gfx12,
        }
    }
}

/// A feature of a target id, such as `xnack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    Unsupported,
    /// The code must run with the feature on or off.
    Any,
    Off,
    On,
}

/// A processor, and the modes that code is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub processor: Processor,
    /// Lanes in a wave: 32 or 64.
    pub wave_size: u8,
    pub xnack: Setting,
    pub sramecc: Setting,
    /// A workgroup stays on one compute unit. Always so on gfx9.
    pub cu_mode: bool,
}

impl Target {
    /// The processor in its default modes.
    pub fn new(processor: Processor) -> Target {
        let gfx9 = processor.generation() == Generation::Gfx9;
        let any_if = |supported| if supported { Setting::Any } else { Setting::Unsupported };
        Target {
            processor,
            wave_size: if gfx9 { 64 } else { 32 },
            xnack: any_if(gfx9),
            sramecc: any_if(gfx9 && processor != Processor::Gfx900),
            cu_mode: gfx9,
        }
    }

    /// Applies a list such as `+wavefrontsize64,-xnack`. Features that are no mode of this processor change nothing.
    #[must_use]
    pub fn with_features(mut self, features: &str) -> Target {
        for feature in features.as_bytes().split(|&byte| byte == b',').map(<[u8]>::trim_ascii) {
            let (is_on, name) = match feature {
                [b'-', name @ ..] => (false, name),
                [b'+', name @ ..] | name => (true, name),
            };
            let setting = if is_on { Setting::On } else { Setting::Off };
            match name {
                b"wavefrontsize32" if is_on && self.is_rdna() => self.wave_size = 32,
                b"wavefrontsize64" if is_on => self.wave_size = 64,
                b"cumode" if self.is_rdna() => self.cu_mode = is_on,
                b"xnack" if self.xnack != Setting::Unsupported => self.xnack = setting,
                b"sramecc" if self.sramecc != Setting::Unsupported => self.sramecc = setting,
                _ => {}
            }
        }
        self
    }

    #[inline]
    pub const fn generation(self) -> Generation {
        self.processor.generation()
    }

    /// Dwords in a lane mask.
    #[inline]
    pub const fn mask_dwords(self) -> u8 {
        self.wave_size / 32
    }

    /// Has MFMA and AGPRs, and wants VGPR tuples at even registers.
    #[inline]
    pub const fn is_cdna(self) -> bool {
        matches!(self.processor, Processor::Gfx90a | Processor::Gfx942 | Processor::Gfx950)
    }

    #[inline]
    pub const fn is_rdna(self) -> bool {
        !matches!(self.generation(), Generation::Gfx9)
    }

    /// The hardware sets up the scratch base, so no kernel prologue has to.
    #[inline]
    pub const fn has_architected_scratch(self) -> bool {
        matches!(self.processor, Processor::Gfx942 | Processor::Gfx950 | Processor::Gfx1100 | Processor::Gfx1201)
    }

    /// The three work-item ids arrive in `v0`, ten bits each.
    #[inline]
    pub const fn has_packed_workitem_ids(self) -> bool {
        !matches!(self.processor, Processor::Gfx900 | Processor::Gfx1030)
    }
}
