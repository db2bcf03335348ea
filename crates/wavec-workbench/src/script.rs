//! A test's `RUN` lines, and running them as lit would.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;
use crate::process::{self, Ending, Finished, Limits};

pub struct RunLine {
    /// With the lines that it continues on.
    pub command: String,
    /// Of the command's text on each line.
    pub spans: Vec<Range<usize>>,
}

pub fn run_lines(text: &str) -> Vec<RunLine> {
    let mut lines: Vec<RunLine> = Vec::new();
    // As for lit, anything may stand before the keyword, and `END.` stops the search.
    for found in
        regex!(r"(?m)RUN:[ \t]*(.*?)[ \t\r]*$|END\.[ \t\r]*$").captures_iter(text).map_while(|captures| captures.get(1))
    {
        match lines.last_mut().filter(|last| last.command.ends_with('\\')) {
            Some(last) => {
                last.command = format!("{} {}", last.command.trim_end_matches('\\'), found.as_str());
                last.spans.push(found.range());
            }
            None => lines.push(RunLine { command: found.as_str().into(), spans: vec![found.range()] }),
        }
    }
    lines
}

/// Runs commands on a copy of a test, so that the original changes only once.
pub struct Sandbox<'a> {
    folder: tempfile::TempDir,
    copy: PathBuf,
    folder_of_test: PathBuf,
    limits: Limits<'a>,
}

impl<'a> Sandbox<'a> {
    pub fn new(test: &Path, limits: Limits<'a>) -> Result<Sandbox<'a>, Error> {
        let (folder, test) = (tempfile::tempdir()?, std::path::absolute(test)?);
        let copy = folder.path().join(test.file_name().unwrap_or("test".as_ref()));
        Ok(Sandbox { folder, copy, folder_of_test: test.parent().unwrap_or(&test).into(), limits })
    }

    /// `tools` is searched for programs before the `PATH`.
    pub fn run(&self, text: &str, command: &str, tools: Option<&Path>) -> Result<Finished, Error> {
        std::fs::write(&self.copy, text)?;
        let quoted = |path: &Path| shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned();
        let command = regex!("%[%sStpT]").replace_all(command, |found: &regex::Captures| match &found[0] {
            "%s" => quoted(&self.copy),
            "%S" | "%p" => quoted(&self.folder_of_test),
            "%t" => quoted(&self.folder.path().join("output.tmp")),
            "%T" => quoted(self.folder.path()),
            _ => "%".into(),
        });
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", &command]);
        if let Some(tools) = tools {
            let (first, rest) = (std::path::absolute(tools)?, std::env::var_os("PATH").unwrap_or_default());
            let path = std::env::join_paths(std::iter::once(first).chain(std::env::split_paths(&rest)));
            shell.env("PATH", path.map_err(|error| Error::Unsuitable(error.to_string()))?);
        }
        process::run(&mut shell, self.limits)
    }

    /// The first `RUN` line that does not pass.
    pub fn first_failure(&self, text: &str, tools: Option<&Path>) -> Result<Option<(String, Finished)>, Error> {
        for line in run_lines(text) {
            let finished = self.run(text, &line.command, tools)?;
            if finished.ending != Ending::Passed {
                return Ok(Some((line.command, finished)));
            }
        }
        Ok(None)
    }
}

pub fn failure_message(command: &str, finished: &Finished) -> String {
    let verb = if finished.ending == Ending::Hung { "does not finish" } else { "fails" };
    let details: String = finished.errors.lines().take(8).map(|line| format!("\n  {line}")).collect();
    format!("`{command}` {verb}{details}")
}
