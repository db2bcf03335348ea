//! Runs a command so that nothing that it starts outlives it.

use std::io::{Read, Seek};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Error;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub timeout: Duration,
    /// Set it, from a signal handler say, to stop the work.
    pub interrupt: &'a AtomicBool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Failed,
    Crashed,
    Hung,
}

pub struct Finished {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
}

/// Ends the child's whole group, however the wait for it ends.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        rustix::process::kill_process_group(rustix::process::Pid::from_child(&self.0), rustix::process::Signal::KILL)
            .ok();
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub fn run(command: &mut Command, limits: Limits) -> Result<Finished, Error> {
    let mut files = [tempfile::tempfile()?, tempfile::tempfile()?];
    command.stdin(Stdio::null()).stdout(files[0].try_clone()?).stderr(files[1].try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let cannot_start =
        |program: &std::ffi::OsStr, error| Error::Unsuitable(format!("cannot run {}: {error}", program.display()));
    let (mut group, start) =
        (Group(command.spawn().map_err(|error| cannot_start(command.get_program(), error))?), Instant::now());
    let ending = loop {
        match group.0.try_wait()?.map(|status| status.code()) {
            _ if limits.interrupt.load(Ordering::Relaxed) => return Err(Error::Interrupted),
            Some(Some(0)) => break Ending::Passed,
            // A shell reports a signal as 128 plus its number.
            Some(None | Some(129..=159)) => break Ending::Crashed,
            Some(_) => break Ending::Failed,
            None if start.elapsed() > limits.timeout => break Ending::Hung,
            None => {
                std::thread::sleep((start.elapsed() / 16).clamp(Duration::from_micros(200), Duration::from_millis(20)))
            }
        }
    };
    drop(group);
    let [output, errors] = files.each_mut().map(|file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| String::from_utf8_lossy(&bytes).into_owned())
    });
    Ok(Finished { ending, output: output?, errors: errors? })
}
