//! Long arrays, stored compactly as the Base64 of their little-endian bytes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::{Deref, DerefMut};

/// A `Vec<u32>` that is stored in that way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words(pub Vec<u32>);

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

fn encode<S: Serializer, const N: usize>(
    entries: impl Iterator<Item = [u8; N]>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(entries.collect::<Vec<_>>().as_flattened()))
}

fn decode<'de, D: Deserializer<'de>, T, const N: usize>(
    deserializer: D,
    entry: fn([u8; N]) -> T,
) -> Result<Vec<T>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(Error::custom)?;
    let (entries, []) = bytes.as_chunks() else {
        return Err(Error::custom("an array of words ends within a word"));
    };
    Ok(entries.iter().copied().map(entry).collect())
}
