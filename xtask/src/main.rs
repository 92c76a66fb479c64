//! Repository chores, the same on a laptop and in CI.

mod bench;
mod dist;
mod measure;
mod release;
mod services;
mod shell;
mod test;

use clap::Parser;

use crate::shell::{cargo, run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what the tests need, and run them all
    Test {
        /// Also against PostgreSQL, etcd, S3, DynamoDB and Kafka, and as a cluster
        #[arg(long)]
        cluster: bool,
        /// Run only the cluster's own tests, at their full length on the release build, and print their times
        #[arg(long, requires = "cluster")]
        long: bool,
    },
    /// Start a cluster on this machine, to try it
    Cluster,
    /// Check formatting, lints, types and generated code
    Lint,
    /// Make the release archive and the SDK's tarball, in target/dist
    Dist,
    /// Keep what this version stores and sends in releases/, for later versions' tests
    Record,
    /// Measure Artel beside its peers
    Bench(bench::Options),
    /// Measure large files and full rooms on the release build
    Measure(measure::Options),
    /// Run the simulator
    #[command(disable_help_flag = true)]
    Simulate {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test { long: true, .. } => test::long_cluster_tests(),
        Task::Test { cluster, .. } => test::test(cluster),
        Task::Cluster => services::try_cluster(),
        Task::Measure(options) => measure::measure(options),
        Task::Bench(options) => bench::bench(options),
        Task::Dist => dist::dist(),
        Task::Record => release::record(),
        Task::Lint => test::lint(),
        Task::Simulate { arguments } => run(cargo(test::SIMULATE).args(arguments)),
    }
}
