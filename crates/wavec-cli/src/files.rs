//! Reading and writing whole files, where `-` is standard input or output.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    if path != "-" {
        return std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok(bytes)
}

/// Stops at the limit for a module, so that an endless stream ends and a huge file is not read at all.
pub fn read_module(path: &Path) -> Result<Vec<u8>> {
    const MOST: u64 = wavec::MAX_INPUT_BYTES as u64;
    let name = if path == "-" { Path::new("standard input") } else { path }.display();
    let mut bytes = Vec::new();
    let mut read = || -> std::io::Result<u64> {
        if path == "-" {
            return Ok(std::io::stdin().take(MOST + 1).read_to_end(&mut bytes)? as u64);
        }
        let file = std::fs::File::open(path)?;
        let size = file.metadata()?.len();
        if size > MOST {
            return Ok(size);
        }
        bytes.reserve_exact(size as usize + 1);
        Ok(file.take(MOST + 1).read_to_end(&mut bytes)? as u64)
    };
    let size = read().with_context(|| format!("cannot read {name}"))?;
    ensure!(size <= MOST, "{name} is larger than {} MiB, the limit for a module", MOST >> 20);
    Ok(bytes)
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path != "-" {
        return replace(path, bytes).with_context(|| format!("cannot write {}", path.display()));
    }
    match std::io::stdout().write_all(bytes).and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// A file is either left as it was or wholly replaced. A device or a pipe is simply written.
fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let (existing, mut builder) = (std::fs::metadata(path).ok(), tempfile::Builder::new());
    let destination = match &existing {
        Some(metadata) if !metadata.is_file() => return std::fs::write(path, bytes),
        Some(_) => path.canonicalize()?,
        None => std::path::absolute(path)?,
    };
    let create = |name: &Path| std::fs::File::create_new(name);
    let mut file = builder.prefix(".wavec").make_in(destination.parent().unwrap_or(path), create)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(bytes)?;
    file.persist(destination).map(drop).map_err(|failure| failure.error)
}
