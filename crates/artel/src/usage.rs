//! What this process uses, for `/metrics`. Memory and CPU time are there only where `/proc` is.

use std::{fmt, fs};

use artel_store::Blobs;
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric},
    metrics::{counter::ConstCounter, gauge::ConstGauge},
};

/// The unit of the times in `/proc`, on every architecture that Linux runs Rust on.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Usage(pub Blobs);

impl fmt::Debug for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Usage")
    }
}

impl Collector for Usage {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let written = ConstCounter::new(self.0.written_bytes());
        show(&mut encoder, "blob_written_bytes", "Bytes written to the blob store", Some(written))?;
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let memory = |field: &str| {
            let line = status.lines().find_map(|line| line.strip_prefix(field))?;
            Some(ConstGauge::new(line.trim().strip_suffix(" kB")?.parse::<i64>().ok()? << 10))
        };
        show(&mut encoder, "resident_bytes", "The process's resident memory", memory("VmRSS:"))?;
        show(&mut encoder, "peak_resident_bytes", "The most that it has been", memory("VmHWM:"))?;
        show(&mut encoder, "cpu_seconds", "The process's CPU time", cpu_seconds().map(ConstCounter::new))
    }
}

fn show(
    encoder: &mut DescriptorEncoder<'_>,
    name: &str,
    help: &str,
    metric: Option<impl EncodeMetric>,
) -> fmt::Result {
    let Some(metric) = metric else { return Ok(()) };
    metric.encode(encoder.encode_descriptor(name, help, None, metric.metric_type())?)
}

fn cpu_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // User and system time are the 12th and 13th fields after the program's name.
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(ticks.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / TICKS_PER_SECOND)
}
