//! Reading and writing whole files, where `-` is standard input or output.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    if path != "-" {
        return std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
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
