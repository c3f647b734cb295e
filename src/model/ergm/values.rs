//! The small part of R in which the arguments of terms are written: vectors, and arithmetic on them.

use super::syntax::{expected, split_quoted, split_word};
use crate::error::{Result, invalid, require};
use crate::graph::number_label;

const MAX_LENGTH: usize = 4096;

/// A value given to a term.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Numbers(Vec<f64>),
    Texts(Vec<String>),
    Flags(Vec<bool>),
}

impl Value {
    /// The brackets of `text` must be known to nest only a few deep.
    pub fn parse(text: &str) -> Result<Self> {
        let mut cursor = Cursor(text);
        let value = if cursor.take("~") { cursor.attribute()? } else { cursor.sum()? };
        if cursor.0.trim().is_empty() {
            Ok(value)
        } else {
            Err(expected("a comma or a closing bracket", cursor.0))
        }
    }

    fn numbers(self) -> Result<Vec<f64>> {
        match self {
            Self::Numbers(numbers) => Ok(numbers),
            Self::Texts(texts) => Err(expected("a number", &texts.join(", "))),
            _ => Err(expected("a number", "")),
        }
    }

    fn map(self, function: impl Fn(f64) -> f64) -> Result<Self> {
        Ok(Self::Numbers(self.numbers()?.into_iter().map(function).collect()))
    }

    /// Of the two, one must be a single number.
    fn combine(self, other: Self, operation: fn(f64, f64) -> f64) -> Result<Self> {
        match (&self.numbers()?[..], &other.numbers()?[..]) {
            (left, &[right]) => Self::Numbers(left.to_vec()).map(|left| operation(left, right)),
            (&[left], right) => Self::Numbers(right.to_vec()).map(|right| operation(left, right)),
            _ => Err(invalid!("the formula does arithmetic on two vectors, which is not implemented")),
        }
    }

    /// R's `c`.
    fn join(self, other: Self) -> Result<Self> {
        Ok(match (self, other) {
            (Self::Null, value) | (value, Self::Null) => value,
            (Self::Numbers(first), Self::Numbers(second)) if first.len() < MAX_LENGTH => {
                Self::Numbers([first, second].concat())
            }
            (Self::Texts(first), Self::Texts(second)) if first.len() < MAX_LENGTH => {
                Self::Texts([first, second].concat())
            }
            (Self::Flags(first), Self::Flags(second)) if first.len() < MAX_LENGTH => {
                Self::Flags([first, second].concat())
            }
            _ => return Err(invalid!("c(…) in the formula must hold up to {MAX_LENGTH} values of one type")),
        })
    }
}

/// Its methods follow R's precedence, from the loosest operators to the tightest.
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn close<T>(&mut self, value: T) -> Result<T> {
        if self.take(")") { Ok(value) } else { Err(expected("a closing bracket", self.0)) }
    }

    /// What follows a tilde.
    fn attribute(&mut self) -> Result<Value> {
        let whole = self.0.trim();
        let (word, rest) = split_word(whole);
        let (name, rest) = split_quoted(whole)?.unwrap_or((word.into(), rest));
        require!(
            rest.is_empty(),
            "an expression such as {whole:?} after ~ is not implemented; add its values to the vertex table, and give their name"
        );
        self.0 = rest;
        Ok(Value::Texts(vec![name]))
    }

    fn sum(&mut self) -> Result<Value> {
        self.chain(Self::product, [("+", |a, b| a + b), ("-", |a, b| a - b)])
    }

    fn product(&mut self) -> Result<Value> {
        self.chain(Self::range, [("*", |a, b| a * b), ("/", |a, b| a / b)])
    }

    fn chain(&mut self, operand: fn(&mut Self) -> Result<Value>, operators: [Operator; 2]) -> Result<Value> {
        let mut value = operand(self)?;
        while let Some((_, operation)) = operators.iter().find(|(sign, _)| self.take(sign)) {
            value = value.combine(operand(self)?, *operation)?;
        }
        Ok(value)
    }

    fn range(&mut self) -> Result<Value> {
        let first = self.signed(Self::power)?;
        if !self.take(":") {
            return Ok(first);
        }
        match (&first.numbers()?[..], &self.signed(Self::power)?.numbers()?[..]) {
            (&[first], &[last]) if (last - first).abs() < MAX_LENGTH as f64 => {
                let steps = 0..=(last - first).abs() as u32;
                Ok(Value::Numbers(steps.map(|step| first + f64::from(step).copysign(last - first)).collect()))
            }
            _ => Err(invalid!("a range in the formula must join two numbers less than {MAX_LENGTH} apart")),
        }
    }

    fn signed(&mut self, operand: fn(&mut Self) -> Result<Value>) -> Result<Value> {
        if self.take("-") { operand(self)?.map(|number| -number) } else { operand(self) }
    }

    fn power(&mut self) -> Result<Value> {
        let base = self.atom()?;
        if self.take("^") { base.combine(self.signed(Self::atom)?, libm::pow) } else { Ok(base) }
    }

    fn atom(&mut self) -> Result<Value> {
        if self.take("(") {
            return self.sum().and_then(|value| self.close(value));
        }
        if let Some((text, rest)) = split_quoted(self.0)? {
            self.0 = rest;
            return Ok(Value::Texts(vec![text]));
        }
        let whole = self.0;
        let (mut word, rest) = split_word(whole);
        self.0 = rest;
        if word.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            // The sign of an exponent is a part of its number.
            if word.ends_with(['e', 'E']) && (self.take("-") || self.take("+")) {
                self.0 = split_word(self.0).1;
                word = whole[..whole.len() - self.0.len()].trim_end();
            }
            let number = crate::text::parse_number(word.trim_end_matches('L'));
            return number
                .map(|number| Value::Numbers(vec![number]))
                .ok_or_else(|| expected("a number", whole));
        }
        if self.take("(") {
            return self.function(word);
        }
        Ok(match word {
            "" => return Err(expected("a value", whole)),
            "TRUE" | "True" | "true" | "T" => Value::Flags(vec![true]),
            "FALSE" | "False" | "false" | "F" => Value::Flags(vec![false]),
            "Inf" => Value::Numbers(vec![f64::INFINITY]),
            "NULL" => Value::Null,
            // A shell may have eaten the quotes around a name.
            _ => Value::Texts(vec![word.into()]),
        })
    }

    fn function(&mut self, name: &str) -> Result<Value> {
        let mut value = self.sum()?;
        while name == "c" && self.take(",") {
            value = value.join(self.sum()?)?;
        }
        let result = match (name, value) {
            ("c", value) | ("I", value @ Value::Texts(_)) => Ok(value),
            // ergm takes these for the levels themselves, and not for their places.
            ("I", Value::Flags(flags)) => {
                Ok(Value::Texts(flags.iter().map(|flag| flag.to_string().to_uppercase()).collect()))
            }
            ("I", value) => Ok(Value::Texts(
                value.numbers()?.iter().map(|number| number_label(&number.to_string())).collect(),
            )),
            ("log", value) => value.map(libm::log),
            ("exp", value) => value.map(libm::exp),
            ("sqrt", value) => value.map(f64::sqrt),
            _ => Err(invalid!(
                "the function {name:?} is not implemented in formulas; c, I, log, exp and sqrt are"
            )),
        };
        self.close(result?)
    }
}

type Operator = (&'static str, fn(f64, f64) -> f64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_follows_r() {
        for (text, numbers) in [
            ("1/4 + 2*3 - 1", &[5.25][..]),
            ("-2^2", &[-4.0]),
            ("-1:1", &[-1.0, 0.0, 1.0]),
            ("-(2:1)", &[-2.0, -1.0]),
            ("2*1:2 + 25e-2", &[2.25, 4.25]),
            ("-c(1L, sqrt(4), exp(log(1)))", &[-1.0, -2.0, -1.0]),
        ] {
            assert_eq!(Value::parse(text).unwrap(), Value::Numbers(numbers.to_vec()), "{text}");
        }
    }
}
