//! The scale on which the mixing time of a family grows with its size.

/// A mixing time of C × `window` × `ratio` + b × `window`. Under cutoff the distance falls within some
/// multiple of `window`, and `ratio` grows without bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Growth {
    pub window: f64,
    pub ratio: f64,
    pub names: GrowthNames,
}

/// Each as a formula. That of a window of one step is empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GrowthNames {
    /// The product of the other two.
    pub time: &'static str,
    pub window: &'static str,
    pub ratio: &'static str,
    /// What their letters other than n stand for.
    pub letters: Option<&'static str>,
}

impl Growth {
    /// n ln n single moves, or ln n sweeps.
    pub fn usual(sites: u32, is_in_sweeps: bool) -> Self {
        if is_in_sweeps {
            Self::logarithmic(sites, 1.0, ["ln n", ""])
        } else {
            Self::logarithmic(sites, sites.into(), ["n ln n", "n"])
        }
    }

    /// ln n windows.
    pub fn logarithmic(sites: u32, window: f64, [time, name]: [&'static str; 2]) -> Self {
        let names = GrowthNames { time, window: name, ratio: "ln n", letters: None };
        Self { window, ratio: libm::log(sites.into()), names }
    }

    pub fn with_letters(self, letters: &'static str) -> Self {
        Self { names: GrowthNames { letters: Some(letters), ..self.names }, ..self }
    }

    /// The time whose multiple the cutoff is.
    pub fn time(self) -> f64 {
        self.window * self.ratio
    }
}

/// The distance between two normal laws whose means lie `shift` standard deviations apart at a cutoff with this
/// constant, after `offset` more windows. In each window the shift shrinks by the same factor.
pub(crate) fn normal_profile(shift: f64, constant: f64, offset: f64) -> f64 {
    libm::erf(shift * libm::exp(-offset / (2.0 * constant)) / 8_f64.sqrt())
}
