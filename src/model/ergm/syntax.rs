//! The small part of R's syntax that formulas use.

use crate::error::{Result, invalid, require};

/// A value given to a term.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Numbers(Vec<f64>),
    Text(String),
    Flag(bool),
}

/// A term as written: its name, and its arguments with their names if they have any.
pub struct Call {
    pub name: String,
    pub arguments: Vec<(Option<String>, Value)>,
}

/// Splits `net ~ a + b(…)` into its terms.
pub fn parse(formula: &str) -> Result<Vec<Call>> {
    // Word processors and web pages curl quotes.
    let formula = formula.replace(['“', '”'], "\"").replace(['‘', '’'], "'");
    let mut depth = 0;
    let tilde = formula.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == '~' && depth == 0
    });
    let mut cursor = Cursor(&formula[tilde.map_or(0, |at| at + 1)..]);
    let mut calls = vec![cursor.call()?];
    while cursor.take("+") {
        calls.push(cursor.call()?);
    }
    if cursor.0.trim().is_empty() { Ok(calls) } else { Err(cursor.expected("+ between terms")) }
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn close(&mut self) -> Result<()> {
        if self.take(")") { Ok(()) } else { Err(self.expected("a closing bracket")) }
    }

    fn expected(&self, what: &str) -> crate::Error {
        match self.0.trim() {
            "" => invalid!("the formula ends where it needs {what}"),
            rest => invalid!("the formula needs {what} at {:?}", rest.chars().take(24).collect::<String>()),
        }
    }

    fn word(&mut self, extra_letters: &str) -> String {
        let text = self.0.trim_start();
        let is_letter = |letter: char| {
            letter.is_alphanumeric() || "._".contains(letter) || extra_letters.contains(letter)
        };
        let (word, rest) = text.split_at(text.find(|letter| !is_letter(letter)).unwrap_or(text.len()));
        self.0 = rest;
        word.to_owned()
    }

    fn call(&mut self) -> Result<Call> {
        let name = self.word("");
        if name.is_empty() {
            return Err(self.expected("a term"));
        }
        require!(
            name != "offset",
            "offset() is not known: write the term inside it, and give its coefficient"
        );
        let mut arguments = Vec::new();
        if self.take("(") && !self.take(")") {
            arguments.push(self.argument()?);
            while self.take(",") {
                arguments.push(self.argument()?);
            }
            self.close()?;
        }
        Ok(Call { name, arguments })
    }

    fn argument(&mut self) -> Result<(Option<String>, Value)> {
        let mut ahead = Cursor(self.0);
        let name = Some(ahead.word("")).filter(|_| ahead.take("="));
        if name.is_some() {
            self.0 = ahead.0;
        }
        Ok((name, self.value()?))
    }

    fn value(&mut self) -> Result<Value> {
        for quote in ["\"", "'"] {
            if self.take(quote) {
                let (text, rest) =
                    self.0.split_once(quote).ok_or_else(|| self.expected("a closing quote"))?;
                self.0 = rest;
                return Ok(Value::Text(text.to_owned()));
            }
        }
        if self.take("c(") {
            let mut numbers = self.numbers()?;
            while self.take(",") {
                numbers.extend(self.numbers()?);
            }
            return self.close().map(|()| Value::Numbers(numbers));
        }
        self.take("~");
        if !self.0.starts_with(char::is_alphabetic) || self.0.starts_with("log(") {
            return self.numbers().map(Value::Numbers);
        }
        // A shell may have eaten the quotes around an attribute's name.
        Ok(match self.word("").as_str() {
            "TRUE" | "True" | "true" | "T" => Value::Flag(true),
            "FALSE" | "False" | "false" | "F" => Value::Flag(false),
            word => Value::Text(word.to_owned()),
        })
    }

    /// A number, its logarithm, or a range `2:4`.
    fn numbers(&mut self) -> Result<Vec<f64>> {
        if self.take("log(") {
            let number = self.number()?;
            return self.close().map(|()| vec![libm::log(number)]);
        }
        let first = self.number()?;
        let last = if self.take(":") { self.number()? } else { first };
        require!((0.0..=2048.0).contains(&(last - first)), "the range {first}:{last} is empty or too long");
        Ok((0..=(last - first) as u32).map(|step| first + f64::from(step)).collect())
    }

    fn number(&mut self) -> Result<f64> {
        let complaint = self.expected("a number");
        crate::text::parse_number(self.word("-").trim_end_matches('L')).ok_or(complaint)
    }
}
