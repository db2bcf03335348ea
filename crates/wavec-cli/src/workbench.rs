//! `wavec lint`, `wavec tidy` and `wavec bless`: the commands that clean a regression test.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use wavec_workbench::Language;
use wavec_workbench::process::Limits;
use wavec_workbench::tidy::NO_CHECKS;

use crate::files;

#[derive(clap::Args)]
pub struct Lint {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Print the findings as a JSON array
    #[arg(long)]
    json: bool,
    /// Rules to leave out
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
}

#[derive(clap::Args)]
pub struct Rewrite {
    /// A lit test. Its RUN lines are executed
    file: PathBuf,
    /// How long one RUN line may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Print the changes, and leave the file alone
    #[arg(long)]
    diff: bool,
}

#[derive(clap::Args)]
pub struct Tidy {
    #[command(flatten)]
    rewrite: Rewrite,
    /// A folder of tools that still have the bug: with them, the test must go on failing
    #[arg(long, value_name = "DIR")]
    unfixed: Option<PathBuf>,
}

pub fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

/// From here on a signal stops the work in good order, so that no child is left running.
pub fn limits(timeout: Duration) -> Result<Limits<'static>> {
    static INTERRUPT: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| INTERRUPT.store(true, Ordering::Relaxed))?;
    Ok(Limits { timeout, interrupt: &INTERRUPT })
}

fn read(path: &Path) -> Result<String> {
    String::from_utf8(files::read(path)?).with_context(|| format!("{} is not UTF-8", path.display()))
}

pub fn lint(arguments: &Lint) -> Result<()> {
    let (mut lines, mut records) = (String::new(), Vec::new());
    for path in &arguments.files {
        let findings = wavec_workbench::tidy::lint(&read(path)?, Language::of(path));
        for finding in findings.into_iter().filter(|finding| !arguments.allow.iter().any(|rule| rule == finding.rule)) {
            let file = path.display().to_string();
            lines += &format!("{file}:{}: {}: {}\n", finding.line, finding.rule, finding.message);
            records.push(serde_json::json!({"file": file, "line": finding.line, "rule": finding.rule, "message": finding.message}));
        }
    }
    let text = if arguments.json { serde_json::to_string_pretty(&records)? + "\n" } else { lines };
    files::write("-".as_ref(), text.as_bytes())?;
    ensure!(records.is_empty(), "lint has {} to report", records.len());
    Ok(())
}

impl Rewrite {
    fn apply(
        &self,
        change: impl FnOnce(&str, Limits) -> Result<String, wavec_workbench::Error>,
    ) -> Result<(String, String)> {
        let (old, name) = (read(&self.file)?, self.file.display().to_string());
        let new = change(&old, limits(self.timeout)?).with_context(|| name.clone())?;
        if self.diff {
            let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().header(&name, &name).to_string();
            files::write("-".as_ref(), diff.as_bytes())?;
        } else if new != old {
            files::write(&self.file, new.as_bytes())?;
        }
        Ok((old, new))
    }
}

pub fn bless(arguments: &Rewrite) -> Result<()> {
    arguments.apply(|text, limits| wavec_workbench::bless::bless(&arguments.file, text, limits)).map(drop)
}

pub fn tidy(Tidy { rewrite, unfixed }: &Tidy) -> Result<()> {
    let path = &rewrite.file;
    ensure!(unfixed.as_ref().is_none_or(|folder| folder.is_dir()), "--unfixed must name a folder");
    let (old, new) =
        rewrite.apply(|text, limits| wavec_workbench::tidy::tidy(path, text, unfixed.as_deref(), limits))?;
    for finding in wavec_workbench::tidy::lint(&new, Language::of(path)) {
        let remedy =
            if finding.rule == NO_CHECKS { "`wavec bless` writes checks" } else { "kept, since the test needs it" };
        eprintln!("{}:{}: {}: {}; {remedy}", path.display(), finding.line, finding.rule, finding.message);
    }
    eprintln!("{}: {} lines, from {}", path.display(), new.lines().count(), old.lines().count());
    Ok(())
}
