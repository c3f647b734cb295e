//! Long arrays of words, stored compactly.

use crate::error::{Result, invalid, require};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

/// The Base64 of some words' little-endian bytes.
#[derive(Serialize, Deserialize)]
pub struct StoredWords(String);

impl StoredWords {
    pub fn new(words: &[u32]) -> Self {
        let bytes: Vec<_> = words.iter().map(|word| word.to_le_bytes()).collect();
        Self(BASE64_STANDARD.encode(bytes.as_flattened()))
    }

    /// Each double is its low word and then its high one.
    pub fn of_doubles(values: &[f64]) -> Self {
        Self::new(
            &values
                .iter()
                .flat_map(|value| [value.to_bits() as u32, (value.to_bits() >> 32) as u32])
                .collect::<Vec<_>>(),
        )
    }

    pub fn load_doubles(self) -> Result<Vec<f64>> {
        let words = self.load()?;
        let (pairs, rest) = words.as_chunks();
        let values: Vec<_> =
            pairs.iter().map(|&[low, high]| f64::from_bits(crate::rng::join(high, low))).collect();
        require!(
            rest.is_empty() && values.iter().all(|value| value.is_finite()),
            "an array of numbers is damaged"
        );
        Ok(values)
    }

    pub fn load(self) -> Result<Vec<u32>> {
        let bytes = BASE64_STANDARD.decode(self.0).map_err(|error| invalid!("{error}"))?;
        let (words, rest) = bytes.as_chunks();
        require!(rest.is_empty(), "an array of words ends within a word");
        Ok(words.iter().copied().map(u32::from_le_bytes).collect())
    }
}
