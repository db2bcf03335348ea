//! LLVM's MIR as the text form of machine IR. Nothing here is on the path of an ordinary compile.

mod instruction;
mod print;
mod registers;

pub use print::{GlobalNames, print_function, print_instruction, print_module};
