//! A value for each site or link, which takes no room where all are equal, as on a lattice.

#[derive(Clone, Debug, PartialEq)]
pub struct PerItem<T> {
    /// One value for all items, or one for each.
    values: Vec<T>,
    len: usize,
}

impl<T: Copy + PartialEq> PerItem<T> {
    pub fn all(value: T, len: usize) -> Self {
        Self { values: vec![value; len.min(1)], len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, item: usize) -> T {
        self.values[if self.values.len() == 1 { 0 } else { item }]
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len).map(|item| self.get(item))
    }

    /// Whether every value passes a test.
    pub fn are_all(&self, test: impl Fn(T) -> bool) -> bool {
        self.values.iter().all(|&value| test(value))
    }

    pub fn map<U: Copy + PartialEq>(&self, function: impl Fn(T) -> U) -> PerItem<U> {
        match self.values[..] {
            [value] => PerItem::all(function(value), self.len),
            _ => self.iter().map(function).collect(),
        }
    }

    /// The value that all items share, if there are any.
    pub fn common(&self) -> Option<T> {
        if let [value] = self.values[..] { Some(value) } else { None }
    }
}

impl<T: Copy + PartialEq> FromIterator<T> for PerItem<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut values = values.into_iter();
        let Some(first) = values.next() else { return Self { values: Vec::new(), len: 0 } };
        let mut equal = 1;
        while let Some(value) = values.next() {
            if value != first {
                let values: Vec<_> = std::iter::repeat_n(first, equal).chain([value]).chain(values).collect();
                return Self { len: values.len(), values };
            }
            equal += 1;
        }
        Self::all(first, equal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_and_only_equal_ones_are_shared() {
        for (values, common) in
            [(&[][..], None), (&[7], Some(7)), (&[7, 7, 7], Some(7)), (&[7, 7, 2, 7], None)]
        {
            let items: PerItem<i32> = values.iter().copied().collect();
            assert_eq!((&items.iter().collect::<Vec<_>>()[..], items.common()), (values, common));
        }
    }
}
