//! The means to write tables from operations to their meanings, and the tables that several steps read.
//!
//! An operation is modelled only if a table lists it: nothing is read from its name.

mod data_type;
mod matrix;

pub use data_type::DataType;
pub use matrix::MatrixProduct;

/// The meaning of the row that lists an operation, if any does.
macro_rules! rows {
    ($operation:expr; $($($name:ident)|+ => $meaning:expr,)+) => {
        match $operation {
            $($(wavec_isa::Operation::$name)|+ => Some($meaning),)+
            _ => None,
        }
    };
}

/// For a family with two dimensions, such as a function and a type: the meanings of an operation's row and of its cell.
macro_rules! grid {
    ($operation:expr; $($row:expr => { $($($name:ident)|+ => $cell:expr),+ $(,)? })+) => {
        match $operation {
            $($($(wavec_isa::Operation::$name)|+ => Some(($row, $cell)),)+)+
            _ => None,
        }
    };
}

/// Whether an operation is in the list.
macro_rules! one_of {
    ($operation:expr; $($name:ident)|+) => {
        matches!($operation, $(wavec_isa::Operation::$name)|+)
    };
}

pub(crate) use {grid, one_of, rows};
