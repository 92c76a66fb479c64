//! Where a person looks and points, at any time.

use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};

use super::Layout;

pub(super) const SCREEN: [f64; 2] = [1440.0, 900.0];
const PEOPLE_PER_SCREEN: f64 = 10.0;

/// A viewport is nudged this often, by up to `PAN` each way.
pub(super) const PAN_MS: u64 = 5_000;
const PAN: f64 = 40.0;

/// The fraction of a cursor's y says when it was sent, in milliseconds over this. A cursor's
/// coordinates have fractions anyway, so the stamp adds no bytes.
const STAMP_SCALE: f64 = 1_000_000.0;

pub(super) struct Motion {
    home: [f64; 2],
    /// For each axis: the seconds of one sweep across the screen and back, and where in it the person starts.
    sweeps: [(f64, f64); 2],
}

impl Motion {
    pub fn new(number: usize, people: usize, layout: Layout) -> Motion {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(number as u64);
        let screens = if layout == Layout::Spread { (people as f64 / PEOPLE_PER_SCREEN).sqrt() } else { 0.0 };
        Motion {
            home: SCREEN.map(|side| side * (1.0 + screens * random.random::<f64>())),
            sweeps: [(); 2].map(|()| (random.random_range(6.0..20.0), random.random())),
        }
    }

    /// Of the viewport.
    pub fn centre(&self, ms: u64) -> [f64; 2] {
        [0, 1].map(|axis| self.home[axis] + PAN * self.wave(axis, ms - ms % PAN_MS))
    }

    pub fn cursor(&self, ms: u64) -> [f64; 2] {
        let [x, y] = [0, 1].map(|axis| self.home[axis] + 0.4 * SCREEN[axis] * self.wave(axis, ms));
        [x, y.floor() + (ms as f64 + 0.5) / STAMP_SCALE]
    }

    fn wave(&self, axis: usize, ms: u64) -> f64 {
        let (seconds, offset) = self.sweeps[axis];
        ((ms as f64 / 1000.0 / seconds + offset) * TAU).sin()
    }
}

/// The time for which [`Motion::cursor`] gave this.
pub(super) fn stamp([_, y]: [f64; 2]) -> u64 {
    (y.fract() * STAMP_SCALE) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_tells_its_time_and_stays_in_its_own_viewport() {
        for (number, ms) in (0..5_000).zip((0..310_000).step_by(61)) {
            let motion = Motion::new(number, 5_000, Layout::Spread);
            let (cursor, centre) = (motion.cursor(ms), motion.centre(ms));
            assert_eq!(stamp(cursor), ms);
            assert!((0..2).all(|axis| (cursor[axis] - centre[axis]).abs() < SCREEN[axis] / 2.0));
        }
    }
}
