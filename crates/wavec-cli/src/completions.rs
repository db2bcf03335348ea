//! `wavec completions`

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use crate::{CommandLine, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    // `--cpu` takes modes as well, so only the completions have it as a list.
    let processors = PossibleValuesParser::new(wavec::Target::processors());
    let mut command = CommandLine::command();
    command.build();
    let mut command =
        command.mut_subcommand("compile", |compile| compile.mut_arg("cpu", |cpu| cpu.value_parser(processors)));
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "wavec", &mut script);
    files::write("-".as_ref(), &script)
}
