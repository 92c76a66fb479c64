//! What a scenario reports.

use std::{fmt, time::Duration};

use hdrhistogram::Histogram;
use serde::Serialize;

/// In the order of their measuring. Each name ends in its unit.
#[derive(Default, Serialize)]
pub struct Figures(serde_json::Map<String, serde_json::Value>);

impl Figures {
    pub(crate) fn number(&mut self, name: &str, number: f64) {
        self.0.insert(name.into(), ((number * 100.0).round() / 100.0).into());
    }

    pub(crate) fn count(&mut self, name: &str, count: u64) {
        self.0.insert(name.into(), count.into());
    }

    pub(crate) fn time(&mut self, name: &str, time: Duration) {
        self.number(&format!("{name}_ms"), time.as_secs_f64() * 1e3);
    }

    pub(crate) fn size(&mut self, name: &str, bytes: f64) {
        self.number(&format!("{name}_mb"), bytes / f64::from(1 << 20));
    }

    /// Nothing is reported of no samples.
    pub(crate) fn percentile(&mut self, name: &str, percentile: u32, delays: &Delays) {
        if !delays.0.is_empty() {
            let micros = delays.0.value_at_percentile(percentile.into());
            self.time(&format!("{name}_p{percentile}"), Duration::from_micros(micros));
        }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.keys().map(String::len).max().unwrap_or_default();
        self.0.iter().try_for_each(|(name, value)| writeln!(f, "{name:width$}  {value}"))
    }
}

/// Times, to within 1%.
pub(crate) struct Delays(Histogram<u32>);

impl Default for Delays {
    fn default() -> Delays {
        Delays(Histogram::new(2).expect("two digits are a valid precision"))
    }
}

impl Delays {
    pub fn record(&mut self, delay: Duration) {
        self.0.record(delay.as_micros() as u64).expect("the histogram grows to fit");
    }

    pub fn merge(&mut self, other: &Delays) {
        self.0.add(&other.0).expect("the histogram grows to fit");
    }

    pub fn len(&self) -> u64 {
        self.0.len()
    }
}
