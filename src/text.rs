//! Small spellings that several layers share.

/// A count with its noun, which takes an s unless there is one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A whole number with its thousands apart: 65,536.
pub fn count(number: impl Into<u64>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number with about `digits` significant digits, and never fewer than its whole part has.
pub fn significant(number: f64, digits: i32) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if size.is_nan() => "–".into(),
        size if !(1e-4..1e12).contains(&size) => format!("{number:.*e}", digits as usize - 1),
        size => format!("{number:.*}", (digits - 1 - size.log10().floor() as i32).max(0) as usize),
    }
}
