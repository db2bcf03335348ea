//! Limits on input, far above real use. Input past one is refused at once.

/// Bytes of one input module. Positions and ids then fit their words.
pub const INPUT_BYTES: usize = 1 << 29;
/// Depth to which types, constants and metadata may be written inside one another.
pub const NESTING: u32 = 128;
/// Elements of a vector type.
pub const VECTOR_LENGTH: u32 = 1 << 14;
/// Bits of an integer type.
pub const INTEGER_WIDTH: u32 = 1 << 14;
/// Bytes of a type.
pub const TYPE_BYTES: u64 = 1 << 48;
