//! A count of a device's faults that falls again while it works well.

use std::time::{Duration, Instant};

/// One fault is forgiven after this long without another.
const FORGIVING: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    count: u32,
    latest: Option<Instant>,
}

impl Faults {
    pub fn add(&mut self, now: Instant) {
        *self = Self { count: self.unforgiven(now) + 1, latest: Some(now) };
    }

    pub fn unforgiven(&self, now: Instant) -> u32 {
        let calm = self.latest.map_or(Duration::ZERO, |latest| now - latest);
        self.count.saturating_sub(calm.div_duration_f64(FORGIVING) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_add_up_only_while_they_are_close_together() {
        let start = Instant::now();
        let mut faults = Faults::default();
        (0..3).for_each(|_| faults.add(start));
        assert_eq!([0, 1, 5].map(|periods| faults.unforgiven(start + FORGIVING * periods)), [3, 2, 0]);
        faults.add(start + FORGIVING * 5);
        assert_eq!(faults.unforgiven(start + FORGIVING * 5), 1);
    }
}
