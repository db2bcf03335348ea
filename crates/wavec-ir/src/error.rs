//! What goes wrong with input, and where.

/// The result of reading, checking or transforming IR.
pub type Result<T> = std::result::Result<T, Error>;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input is not well-formed LLVM IR.
    Invalid,
    /// The input is LLVM IR that wavec does not handle.
    Unsupported,
    /// The input passes one of the [`limits`](crate::limits).
    Limit,
}

/// A refusal of input. It is one word, so that results stay in registers.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    position: Option<u32>,
    message: String,
}

impl Error {
    /// An error at a byte offset of the source text, or at none for bitcode.
    #[cold]
    pub fn new(kind: ErrorKind, position: Option<u32>, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, position, message: message.into() }))
    }

    /// The same error, at a byte offset.
    #[cold]
    pub fn at(mut self, position: u32) -> Self {
        self.0.position = Some(position);
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The byte offset in the source text.
    pub fn position(&self) -> Option<u32> {
        self.0.position
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }
}
