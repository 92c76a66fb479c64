use std::{
    io::Write,
    num::NonZero,
    ops::Range,
    panic,
    process::ExitCode,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
};

use artel_sim::{Tally, simulate};
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// With fewer seeds, a rare fault or rule may fairly not occur.
const SEEDS_THAT_COVER_ALL: u64 = 1_000;

/// Runs the real state machines through seeded workloads and faults.
#[derive(Parser)]
struct Arguments {
    /// How many seeds to run [default: 1000, or 1 with --seed]
    #[arg(long)]
    seeds: Option<u64>,
    /// The first seed
    #[arg(long)]
    seed: Option<u64>,
    #[arg(long, default_value_t = 500)]
    steps: usize,
    /// [default: one for each core]
    #[arg(long)]
    threads: Option<NonZero<usize>>,
    /// Print the clients' traces as JSON lines, in place of the counts
    #[arg(long)]
    trace: bool,
}

fn main() -> std::io::Result<ExitCode> {
    let arguments = Arguments::parse();
    let count = arguments.seeds.unwrap_or(if arguments.seed.is_some() { 1 } else { SEEDS_THAT_COVER_ALL });
    let first = arguments.seed.unwrap_or_default();
    let (seeds, steps) = (first..first.saturating_add(count), arguments.steps);
    let mut out = std::io::stdout();
    if arguments.trace {
        for seed in seeds {
            writeln!(
                out,
                "{{\"do\":\"seed\",\"seed\":{seed}}}\n{}",
                simulate(seed, steps, true).trace.join("\n")
            )?;
        }
        return Ok(ExitCode::SUCCESS);
    }

    let threads = arguments.threads.map_or_else(thread::available_parallelism, Ok)?;
    let rows = match run_all(seeds, steps, threads.get()) {
        Ok(tally) => tally.rows(),
        Err(seed) => {
            eprintln!("Seed {seed} failed. To replay it: cargo xtask simulate --seed {seed} --steps {steps}");
            return Ok(ExitCode::FAILURE);
        }
    };
    rows.iter().try_for_each(|(name, count)| writeln!(out, "{count:>12}  {name}"))?;
    if let Some((name, _)) = rows.iter().find(|(_, times)| *times == 0 && count >= SEEDS_THAT_COVER_ALL) {
        eprintln!("This never occurred, so it was not tested: {name}");
        return Ok(ExitCode::FAILURE);
    }
    writeln!(out, "{count} seeds of {steps} steps passed.")?;
    Ok(ExitCode::SUCCESS)
}

/// The error is the lowest seed that fails.
fn run_all(seeds: Range<u64>, steps: usize, threads: usize) -> Result<Tally, u64> {
    let (next, lowest_failed) = (AtomicU64::new(seeds.start), AtomicU64::new(seeds.end));
    let total = Mutex::new(Tally::default());
    let work = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for seed in taken.take_while(|&seed| seed < lowest_failed.load(Ordering::Relaxed)) {
            match panic::catch_unwind(|| simulate(seed, steps, false)) {
                Ok(run) => total.lock().expect("adding does not panic").add(run.tally),
                Err(_) => _ = lowest_failed.fetch_min(seed, Ordering::Relaxed),
            }
        }
    };
    thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
    match lowest_failed.into_inner() {
        seed if seed < seeds.end => Err(seed),
        _ => Ok(total.into_inner().expect("adding does not panic")),
    }
}
