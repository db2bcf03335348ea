//! Prints how many wave instructions the emulator executes a second on one thread, with every check on and with none.
//!
//! `cargo bench -p wavec-emu -- FILE.hsaco GRID BLOCK` runs the file's first kernel, whose arguments must all be buffers
//! of singles. The time is that of whole launches, decoding included.

use std::error::Error;
use std::time::{Duration, Instant};

use wavec_emu::{Argument, Checks, Launch};
use wavec_object::CodeObject;

const BUFFER_BYTES: usize = 1 << 16;
const DURATION: Duration = Duration::from_secs(2);

fn dimensions(text: &str) -> Result<[u32; 3], Box<dyn Error>> {
    let lengths = text.split(',').map(str::parse).collect::<Result<Vec<u32>, _>>()?;
    Ok(lengths.try_into().map_err(|_| "a grid or a block is X,Y,Z")?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [file, grid, block] = &words[..] else {
        println!("usage: cargo bench -p wavec-emu -- FILE.hsaco GRID BLOCK");
        return Ok(());
    };
    let bytes = std::fs::read(file)?;
    let object = CodeObject::parse(&bytes)?;
    let kernel = object.metadata.kernels.first().ok_or("the file has no kernel")?;
    let mut random = fastrand::Rng::with_seed(0);
    let mut buffer = || Argument::Buffer((0..BUFFER_BYTES / 4).flat_map(|_| random.f32().to_le_bytes()).collect());
    let mut arguments: Vec<Argument> =
        kernel.args.iter().filter(|each| !each.value_kind.is_hidden()).map(|_| buffer()).collect();
    for (label, checks) in [("every check", Checks::ALL), ("no check", Checks::NONE)] {
        let launch = Launch { checks, ..Launch::new(&kernel.name, dimensions(grid)?, dimensions(block)?) };
        let (start, mut best) = (Instant::now(), 0f64);
        while start.elapsed() < DURATION {
            let began = Instant::now();
            let report = wavec_emu::run(&object, &launch, &mut arguments, &())?;
            best = best.max(report.instructions as f64 / began.elapsed().as_secs_f64());
        }
        println!("{label}: {:.1} million wave instructions a second, in the fastest launch", best / 1e6);
    }
    Ok(())
}
