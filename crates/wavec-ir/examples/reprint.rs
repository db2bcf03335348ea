//! Reads and verifies each file named, and reports the rates. With one file, prints it again.

use std::time::{Duration, Instant};

fn main() -> std::io::Result<()> {
    let paths: Vec<_> = std::env::args().skip(1).collect();
    let (mut bytes, mut reading, mut verifying) = (0, Duration::ZERO, Duration::ZERO);
    for path in &paths {
        let text = std::fs::read(path)?;
        let start = Instant::now();
        let module = wavec_ir::read(&text);
        let read = start.elapsed();
        let module = module.and_then(|module| wavec_ir::verify(&module).map(|()| module));
        (bytes, reading, verifying) = (bytes + text.len(), reading + read, verifying + start.elapsed() - read);
        match module {
            Ok(module) if paths.len() == 1 => print!("{}", wavec_ir::print(&module)),
            Ok(_) => {}
            Err(error) => eprintln!("{path}: byte {}: {error}", error.position().unwrap_or(0)),
        }
    }
    let rate = |time: Duration| bytes as f64 / time.as_secs_f64() / 1e6;
    eprintln!("{bytes} bytes: read at {:.0} MB/s, verified at {:.0} MB/s", rate(reading), rate(verifying));
    Ok(())
}
