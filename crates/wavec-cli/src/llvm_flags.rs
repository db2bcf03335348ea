//! The command lines of LLVM's tools, in which a long flag takes one dash or two.

use std::ffi::OsString;

use anyhow::{Result, anyhow};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Words {
    /// The flags of LLVM's tool, with one dash or two: -help lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

impl Words {
    pub fn parse<Flags: clap::Parser>(&self) -> Result<Flags> {
        let mut command = Flags::command();
        command.build();
        let mut is_value = false;
        let convert = |word: &OsString| {
            let is_flag = !std::mem::take(&mut is_value) && word.len() > 1;
            let Some(flag) = word.to_str().filter(|word| is_flag && word.starts_with('-')) else {
                return Ok(word.clone());
            };
            let flag = flag.trim_start_matches('-');
            let name = flag.split('=').next().unwrap_or(flag);
            let is_long = |each: &&clap::Arg| {
                each.get_long() == Some(name) || each.get_all_aliases().is_some_and(|names| names.contains(&name))
            };
            if let Some(long) = command.get_arguments().find(is_long) {
                is_value = name == flag && long.is_allow_hyphen_values_set();
                return Ok(format!("--{flag}").into());
            }
            // A one-letter flag may have its value attached, as in -O3 and -DNAME=1, but not one that reads as a word.
            let is_attached = |short: char| {
                name.strip_prefix(short).is_some_and(|rest| short.is_uppercase() || !rest.contains(char::is_lowercase))
            };
            if command.get_arguments().filter_map(clap::Arg::get_short).any(is_attached) {
                return Ok(format!("-{flag}").into());
            }
            let names = command
                .get_arguments()
                .filter_map(|each| each.get_long().map(String::from).or(each.get_short().map(String::from)));
            Err(anyhow!("unknown flag `-{name}`; the flags are -{}", names.collect::<Vec<_>>().join(", -")))
        };
        Ok(Flags::parse_from(self.words.iter().map(convert).collect::<Result<Vec<OsString>>>()?))
    }
}
