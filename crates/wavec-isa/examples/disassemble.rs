//! Prints raw machine code as assembly, and checks that each instruction encodes back to the same bytes.
//!
//!     cargo run -p wavec-isa --example disassemble gfx942 text.bin

use wavec_isa::{Processor, Target, decode, encode};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, cpu, path]: [String; 3] =
        std::env::args().collect::<Vec<_>>().try_into().map_err(|_| "usage: disassemble CPU FILE")?;
    let target = Target::new(Processor::from_name(&cpu).ok_or("unknown processor")?);
    let code = std::fs::read(path)?;
    let (mut rest, mut text) = (&code[..], String::new());
    while !rest.is_empty() {
        let (instruction, size) = decode(rest, target)?;
        if encode(&instruction, target)?.bytes() != &rest[..size] {
            return Err(format!("`{}` encodes to other bytes", instruction.display(target)).into());
        }
        text += &format!("{}\n", instruction.display(target));
        rest = &rest[size..];
    }
    print!("{text}");
    Ok(())
}
