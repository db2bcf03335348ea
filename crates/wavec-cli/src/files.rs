//! Reading and writing whole files, where `-` is standard input or output.

use std::fs::{File, OpenOptions};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;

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
        let file = File::open(path)?;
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

/// Refuses an output that is one of the inputs, under any name.
pub fn keep_inputs<'a>(inputs: impl IntoIterator<Item = &'a Path>, output: &Path) -> Result<()> {
    for input in inputs.into_iter().filter(|_| output != "-") {
        ensure!(!is_same(input, output), "the output {} would replace the input {}", output.display(), input.display());
    }
    Ok(())
}

/// Whether both are one regular file. A terminal or `/dev/null` may well be read and written.
pub fn is_same(input: &Path, output: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    let Some(output_size) = size(output) else { return false };
    let handle = match input == "-" {
        true => Handle::stdin(),
        false if size(input) == Some(output_size) => Handle::from_path(input),
        false => return false,
    };
    handle.is_ok_and(|input| Handle::from_path(output).is_ok_and(|output| input == output))
}

/// Refuses two outputs of which the second would replace the first.
pub fn keep_outputs(outputs: &[&Path]) -> Result<()> {
    let is_file =
        |path: &&Path| *path != "-" && stream(path).is_none() && path.metadata().map_or(true, |it| it.is_file());
    let files: Vec<&Path> = outputs.iter().copied().filter(is_file).collect();
    let place = |path: &Path| {
        let last = std::path::absolute(links(path).last()?).ok()?;
        Some(last.parent()?.canonicalize().ok()?.join(last.file_name()?))
    };
    let places: Vec<_> = files.iter().map(|path| place(path)).collect();
    for (later, earlier) in (0..files.len()).flat_map(|later| (0..later).map(move |earlier| (later, earlier))) {
        let is_one =
            is_same(files[earlier], files[later]) || (places[later].is_some() && places[earlier] == places[later]);
        ensure!(!is_one, "two outputs would go to {}", files[later].display());
    }
    Ok(())
}

/// A path, and then each that its symbolic links lead to.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    const MOST: usize = 40;
    std::iter::successors(Some(path.to_owned()), |path| Some(path.parent()?.join(path.read_link().ok()?))).take(MOST)
}

/// A file that the caller has opened for this process to add to. Opening it afresh would write over what is there.
enum Stream {
    Output,
    Errors,
    Appended,
}

fn stream(path: &Path) -> Option<Stream> {
    const O_APPEND: u32 = 0o2000;
    let descriptor = links(path).find_map(|path| {
        ["/dev/fd", "/proc/self/fd"].iter().find_map(|folder| path.strip_prefix(folder).ok()?.to_str()?.parse().ok())
    });
    match descriptor? {
        1u32 => Some(Stream::Output),
        2 => Some(Stream::Errors),
        other => {
            let facts = std::fs::read_to_string(format!("/proc/self/fdinfo/{other}")).ok()?;
            let flags = facts.lines().find_map(|line| line.strip_prefix("flags:"))?;
            (u32::from_str_radix(flags.trim(), 8).ok()? & O_APPEND != 0).then_some(Stream::Appended)
        }
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let outcome = match if path == "-" { Some(Stream::Output) } else { stream(path) } {
        Some(Stream::Output) => {
            return match std::io::stdout().write_all(bytes).and_then(|()| std::io::stdout().flush()) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                outcome => outcome.context("cannot write to standard output"),
            };
        }
        Some(Stream::Errors) => std::io::stderr().write_all(bytes),
        Some(Stream::Appended) => OpenOptions::new().append(true).open(path).and_then(|mut file| file.write_all(bytes)),
        None => write_in_place(path, bytes),
    };
    outcome.with_context(|| format!("cannot write {}", path.display()))
}

/// The file stays the same one, so its links and open handles see the new bytes. It grows before any old byte changes,
/// so a full disk leaves it as it was.
fn write_in_place(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let existing = path.metadata().ok();
    let mut file = OpenOptions::new().write(true).create(true).truncate(false).open(path)?;
    let Some(existing) = existing else {
        return file.write_all(bytes).inspect_err(|_| drop(path.canonicalize().and_then(std::fs::remove_file)));
    };
    if !existing.is_file() {
        return file.write_all(bytes);
    }
    let (head, tail) = bytes.split_at(existing.len().min(bytes.len() as u64) as usize);
    file.seek(SeekFrom::Start(head.len() as u64))?;
    file.write_all(tail).inspect_err(|_| drop(file.set_len(existing.len())))?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(bytes.len() as u64)
}
