//! Long arrays, stored compactly as the Base64 of their little-endian bytes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// A `Vec<u32>` that is stored in that way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words(pub Vec<u32>);

impl Words {
    /// A long array grows by an eighth at a time, since twice its size may be more than a process can have.
    pub fn append(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
            return;
        }
        if self.capacity() < self.len() + other.len() {
            self.0.reserve_exact(other.len().max(self.len() / 8));
        }
        self.extend(other.0);
    }
}

impl Deref for Words {
    type Target = Vec<u32>;

    fn deref(&self) -> &Vec<u32> {
        &self.0
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut Vec<u32> {
        &mut self.0
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        encode(self.iter().map(|word| word.to_le_bytes()), serializer)
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        decode(deserializer, u32::from_le_bytes).map(Self)
    }
}

/// For `#[serde(with)]`: the same for finite doubles.
pub mod doubles {
    use super::{Deserializer, Error, Serializer, decode, encode};

    pub fn serialize<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
        encode(values.iter().map(|value| value.to_le_bytes()), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: From<Vec<f64>>>(deserializer: D) -> Result<T, D::Error> {
        let values = decode(deserializer, f64::from_le_bytes)?;
        let are_finite = values.iter().all(|value| value.is_finite());
        if are_finite { Ok(values.into()) } else { Err(Error::custom("an array of numbers is damaged")) }
    }
}

/// For `#[serde(with)]`: the same for signed bytes.
pub mod bytes {
    use super::{Deserializer, Serializer, decode, encode};

    pub fn serialize<S: Serializer>(values: &[i8], serializer: S) -> Result<S::Ok, S::Error> {
        encode(values.iter().map(|value| value.to_le_bytes()), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<i8>, D::Error> {
        decode(deserializer, i8::from_le_bytes)
    }
}

/// The bytes that are converted at a time. Every size of an entry divides this, and so does 3, so no piece but the last has padding.
const PIECE_BYTES: usize = 3 << 12;

fn encode<S: Serializer, const N: usize>(
    entries: impl Iterator<Item = [u8; N]> + Clone,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&fmt::from_fn(|formatter| {
        let mut entries = entries.clone();
        loop {
            let piece: Vec<_> = entries.by_ref().take(PIECE_BYTES / N).collect();
            if piece.is_empty() {
                return Ok(());
            }
            formatter.write_str(&BASE64_STANDARD.encode(piece.as_flattened()))?;
        }
    }))
}

fn decode<'de, D: Deserializer<'de>, T, const N: usize>(
    deserializer: D,
    entry: fn([u8; N]) -> T,
) -> Result<Vec<T>, D::Error> {
    deserializer.deserialize_str(Decoder(entry))
}

/// It reads the text where that lies.
struct Decoder<T, const N: usize>(fn([u8; N]) -> T);

impl<T, const N: usize> Visitor<'_> for Decoder<T, N> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Base64")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
        let mut all = Vec::with_capacity(text.len() / 4 * 3 / N);
        for piece in text.as_bytes().chunks(PIECE_BYTES / 3 * 4) {
            let bytes = BASE64_STANDARD.decode(piece).map_err(E::custom)?;
            let (entries, []) = bytes.as_chunks() else {
                return Err(E::custom("an array of words ends within a word"));
            };
            all.extend(entries.iter().copied().map(self.0));
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_join_into_one_text() {
        for length in [0, 1, PIECE_BYTES / 4, PIECE_BYTES + 2] {
            let words = Words((0..length as u32).map(|index| index.wrapping_mul(2_654_435_761)).collect());
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            let stored = serde_json::to_string(&words).unwrap();
            assert_eq!(stored, format!("\"{}\"", BASE64_STANDARD.encode(bytes)));
            assert_eq!(serde_json::from_str::<Words>(&stored).unwrap(), words);
        }
    }
}
