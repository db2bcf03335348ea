//! Switches that find the cause of a wrong result.

use std::str::FromStr;

use wavec_codegen::{PASSES, Switches, find_pass, find_passes};

use crate::{Error, ErrorKind};

/// One step from IR to machine code. The passes, and what each prints, differ from release to release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pass {
    /// What [`Debugging`] calls it.
    pub name: &'static str,
    /// Whether the code is right without it, so that it can be disabled.
    pub is_optional: bool,
}

/// Every pass, in order.
pub fn passes() -> impl Iterator<Item = Pass> {
    PASSES.iter().map(|pass| Pass { name: pass.name, is_optional: pass.is_optional })
}

/// Watches the [`passes`], or holds them back. It also parses from a list of the command's flags:
///
/// ```
/// let debugging: wavec::Debugging = "--disable-pass=licm,sink --force-waits".parse()?;
/// assert_eq!(debugging.disabled_passes, ["licm", "sink"]);
/// # Ok::<(), wavec::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Debugging {
    /// Gives `report` the code after each run of these passes, or of `all`.
    pub print_after: Vec<String>,
    /// The output is the code as text after this pass, whatever [`Options::emit`](crate::Options::emit) says.
    pub stop_after: Option<String>,
    /// Optional passes to leave out.
    pub disabled_passes: Vec<String>,
    /// Lets each instruction finish before the next one starts.
    pub force_waits: bool,
    /// Makes only this many optional rewrites, and tells `report` which pass made the last.
    pub max_rewrites: Option<u64>,
    /// Takes what is printed, as it comes.
    pub report: Option<fn(&str)>,
}

impl Debugging {
    pub(crate) fn for_codegen(&self) -> wavec_codegen::Result<Switches> {
        Ok(Switches {
            printed: find_passes(&self.print_after)?,
            disabled: self.disabled_passes.iter().map(|name| find_pass(name)).collect::<Result<_, _>>()?,
            stop_after: self.stop_after.as_deref().map(find_pass).transpose()?,
            force_waits: self.force_waits,
            max_rewrites: self.max_rewrites,
            report: self.report,
        })
    }
}

impl FromStr for Debugging {
    type Err = Error;

    fn from_str(flags: &str) -> Result<Debugging, Error> {
        let mut debugging = Debugging::default();
        for flag in flags.split_whitespace() {
            let names = |list: &str| list.split(',').map(str::to_owned).collect::<Vec<_>>();
            match flag.split_once('=') {
                Some(("--print-after", list)) => debugging.print_after.extend(names(list)),
                Some(("--disable-pass", list)) => debugging.disabled_passes.extend(names(list)),
                Some(("--stop-after", name)) => debugging.stop_after = Some(name.to_owned()),
                Some(("--max-rewrites", count)) if let Ok(count) = count.parse() => {
                    debugging.max_rewrites = Some(count)
                }
                None if flag == "--force-waits" => debugging.force_waits = true,
                _ => {
                    let known =
                        "--print-after=PASS, --stop-after=PASS, --disable-pass=PASS, --force-waits, --max-rewrites=N";
                    return Err(Error::new(ErrorKind::Invalid, format!("`{flag}` is none of {known}")));
                }
            }
        }
        Ok(debugging)
    }
}
