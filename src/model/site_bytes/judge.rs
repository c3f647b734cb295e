//! Accepts or rejects a move whose log odds may be anything.

use crate::graph::MAX_SITES;
use crate::kernel::Acceptance;
use std::hint::select_unpredictable;
use std::sync::LazyLock;

/// Decides nearly every move from the first byte of its uniform, without working out its threshold. It is for up to [`MAX_SITES`].
pub struct Judge {
    rule: Acceptance,
    /// For each first byte: the log ratio below which a move is surely rejected, and the one from which
    /// it is surely accepted.
    limits: [[i64; 2]; 256],
}

impl Judge {
    pub fn of(rule: Acceptance) -> &'static Self {
        static JUDGES: LazyLock<[Judge; 2]> =
            LazyLock::new(|| [Acceptance::Metropolis, Acceptance::HeatBath].map(Judge::new));
        &JUDGES[usize::from(rule == Acceptance::HeatBath)]
    }

    fn new(rule: Acceptance) -> Self {
        /// More than a fraction can differ from the high word of its uniform. What is left over covers
        /// the rounding by which thresholds fail to rise with the log ratio.
        const MARGIN: u64 = (MAX_SITES as u64 + (1 << 10)) << 32;
        let least_ratio_for = |uniform: u64| {
            let [mut rejected, mut accepted] = [-64_i64 << 32, 64 << 32];
            while accepted - rejected > 1 {
                let middle = rejected.midpoint(accepted);
                *(if uniform <= rule.threshold(middle) { &mut accepted } else { &mut rejected }) = middle;
            }
            accepted
        };
        let limits = |byte: usize| {
            let first = (byte as u64) << 56;
            let last = first | u64::MAX >> 8;
            [
                first.checked_sub(MARGIN).map_or(i64::MIN, least_ratio_for),
                last.checked_add(MARGIN).map_or(i64::MAX, least_ratio_for),
            ]
        };
        Self { rule, limits: std::array::from_fn(limits) }
    }

    #[inline(always)]
    pub fn accepts(&self, log_odds: i64, is_one: bool, fraction: u32, uniform: impl FnOnce() -> u64) -> bool {
        let log_ratio = select_unpredictable(is_one, -log_odds, log_odds);
        let [rejects_below, accepts_from] = self.limits[fraction as usize >> 24];
        log_ratio >= rejects_below
            && (log_ratio >= accepts_from || uniform() <= self.rule.threshold(log_ratio))
    }
}
