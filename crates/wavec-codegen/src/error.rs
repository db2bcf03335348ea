//! Why a function could not be compiled.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input is wrong.
    Invalid,
    /// The input may be right, but wavec cannot compile it for this target.
    Unsupported,
    /// The input needs more of something than the hardware or wavec has.
    Limit,
    /// wavec's own bug.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// A byte offset in the input.
    pub position: Option<u32>,
    /// The library that `position` is in, if that is not the input.
    pub library: Option<usize>,
}

impl From<wavec_ir::Error> for Error {
    fn from(error: wavec_ir::Error) -> Error {
        let kind = match error.kind() {
            wavec_ir::ErrorKind::Invalid => ErrorKind::Invalid,
            wavec_ir::ErrorKind::Unsupported => ErrorKind::Unsupported,
            wavec_ir::ErrorKind::Limit => ErrorKind::Limit,
        };
        Error { position: error.position(), ..Error::new(kind, error.message()) }
    }
}

impl From<wavec_mir::text::ReadError> for Error {
    fn from(error: wavec_mir::text::ReadError) -> Error {
        Error::invalid(error.message).at(error.position as u32)
    }
}

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into(), position: None, library: None }
    }

    pub fn invalid(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Invalid, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Unsupported, message)
    }

    pub fn limit(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Limit, message)
    }

    pub fn internal(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Internal, message)
    }

    /// Places the error, unless it already has a place.
    #[must_use]
    pub fn at(mut self, position: u32) -> Error {
        self.position.get_or_insert(position);
        self
    }
}
