//! Why a compile failed, and where.

use std::any::Any;
use std::fmt;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input or an option is wrong. No compiler would take it.
    Invalid,
    /// The input may be right, but wavec does not compile it. A host can fall back to LLVM.
    Unsupported,
    /// The input needs more of something than the hardware has, or than wavec allows.
    Limit,
    /// wavec's own bug.
    Internal,
}

/// A place in the input's text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// The whole line.
    pub text: String,
}

impl Location {
    /// The place of a byte in a text.
    pub fn find(text: &[u8], offset: usize) -> Location {
        let (before, after) = text.split_at(offset.min(text.len()));
        let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let end = before.len() + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let decode = |bytes| String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned();
        Location {
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: decode(&before[start..]).chars().count() + 1,
            text: decode(&text[start..end]),
        }
    }
}

/// A refusal, or a failure of wavec itself. It displays as `LINE:COLUMN: MESSAGE`, or as the message alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    location: Option<Location>,
    library: Option<usize>,
}

impl Error {
    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where in the input, if that is text and the cause has one place.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// The index in [`Options::libraries`](crate::Options::libraries) of the module at fault, if that is not the input.
    pub fn library(&self) -> Option<usize> {
        self.library
    }

    pub(crate) fn in_library(self, index: usize) -> Error {
        Error { library: Some(index), ..self }
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Error {
        Error { kind, message, location: None, library: None }
    }

    #[doc(hidden)]
    pub fn from_ir(error: &wavec_ir::Error, input: &[u8]) -> Error {
        let kind = match error.kind() {
            wavec_ir::ErrorKind::Invalid => ErrorKind::Invalid,
            wavec_ir::ErrorKind::Unsupported => ErrorKind::Unsupported,
            wavec_ir::ErrorKind::Limit => ErrorKind::Limit,
        };
        let location = error.position().map(|offset| Location::find(input, offset as usize));
        Error { kind, message: error.message().to_owned(), location, library: None }
    }

    #[doc(hidden)]
    pub fn from_codegen(error: wavec_codegen::Error, input: &[u8]) -> Error {
        let kind = match error.kind {
            wavec_codegen::ErrorKind::Invalid => ErrorKind::Invalid,
            wavec_codegen::ErrorKind::Unsupported => ErrorKind::Unsupported,
            wavec_codegen::ErrorKind::Limit => ErrorKind::Limit,
            wavec_codegen::ErrorKind::Internal => ErrorKind::Internal,
        };
        // What was not read from this text has the position 0.
        let location =
            error.position.filter(|&offset| offset != 0).map(|offset| Location::find(input, offset as usize));
        Error { kind, message: error.message, location, library: None }
    }

    pub(crate) fn from_panic(payload: &(dyn Any + Send)) -> Error {
        let text =
            payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        Error::new(ErrorKind::Internal, format!("wavec panicked: {}", text.unwrap_or("no message")))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { line, column, .. }) = self.location {
            write!(out, "{line}:{column}: ")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
