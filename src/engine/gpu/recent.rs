//! A few values that are kept until others have been used since.

/// Enough for the shaders of one flight, each of which may have another for its statistics.
const CAPACITY: usize = 2 * super::MOST_TOGETHER;

/// The latest entry comes first.
#[derive(Debug)]
pub struct Recent<K, V>(Vec<(K, V)>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, V> Recent<K, V> {
    pub fn get_or_make<E>(&mut self, key: K, make: impl FnOnce(&K) -> Result<V, E>) -> Result<&mut V, E> {
        let entry = match self.0.iter().position(|(known, _)| *known == key) {
            Some(place) => self.0.remove(place),
            None => make(&key).map(|value| (key, value))?,
        };
        self.0.truncate(CAPACITY - 1);
        self.0.insert(0, entry);
        Ok(&mut self.0[0].1)
    }

    /// Forgets the earliest entries until the sizes of the rest, the latest apart, add up to at most `most`.
    pub fn shrink_to(&mut self, most: usize, size: impl Fn(&K) -> usize) {
        while self.0.iter().skip(1).map(|(key, _)| size(key)).sum::<usize>() > most {
            self.0.pop();
        }
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.0.len()
    }
}
