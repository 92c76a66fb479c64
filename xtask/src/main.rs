//! Repository chores, the same on a laptop and in CI.

mod shell;
mod test;

use clap::Parser;

use crate::shell::{cargo, run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what the tests need, and run them all
    Test,
    /// Check formatting, lints, types and generated code
    Lint,
    /// Run the simulator
    #[command(disable_help_flag = true)]
    Simulate {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test => test::test(),
        Task::Lint => test::lint(),
        Task::Simulate { arguments } => run(cargo(test::SIMULATE).args(arguments)),
    }
}
