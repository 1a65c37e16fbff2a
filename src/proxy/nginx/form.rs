//! The forms that ingress-nginx requires of annotations' values.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::values::dns_label;

/// What a value has to be, or else the Ingress is skipped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Boolean,
    Integer,
    Size,
    OneOf(&'static [&'static str]),
    /// Letters, digits and the given characters.
    Text(&'static str),
    Addresses,
    ErrorCodes,
    ServiceName,
    CommonName,
}

pub const URL: Form = Form::Text("-._~/:,?&=");

const BOOLEANS: [&str; 12] = [
    "1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE",
];

impl Form {
    pub fn fits(self, value: &str) -> bool {
        match self {
            Self::Boolean => BOOLEANS.contains(&value),
            Self::Integer => value.parse::<i64>().is_ok(),
            Self::Size => is_size(value),
            Self::OneOf(choices) => choices.contains(&value.trim()),
            Self::Text(marks) => is_text(value, marks),
            Self::Addresses => comma_separated(value).all(is_address_or_range),
            Self::ErrorCodes => comma_separated(value).all(is_error_code_or_empty),
            Self::ServiceName => is_service_name(value),
            Self::CommonName => value.starts_with("CN="),
        }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean => f.write_str("true or false"),
            Self::Integer => f.write_str("a whole number"),
            Self::Size => f.write_str("a size such as 512k or 8m"),
            Self::OneOf(choices) => write!(f, "one of {}", choices.join(", ")),
            Self::Text(marks) => write!(f, "only letters, digits and the characters \"{marks}\""),
            Self::Addresses => f.write_str("addresses or CIDR ranges, with commas between them"),
            Self::ErrorCodes => f.write_str("codes from 400 to 599, with commas between them"),
            Self::ServiceName => f.write_str("the name of a Service"),
            Self::CommonName => f.write_str("a regex that starts with CN="),
        }
    }
}

/// The items of a list, including empty ones.
pub fn comma_separated(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim)
}

/// Whether the text has nothing but letters, digits and these marks.
pub fn has_only(text: &str, marks: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

fn is_text(value: &str, marks: &str) -> bool {
    if has_only(value, marks) {
        return true;
    }
    // A space after a comma is fine in a list of hosts, but not in a URL.
    let is_for_hosts = marks.contains('*');
    is_for_hosts && has_only(&Vec::from_iter(comma_separated(value)).join(","), marks)
}

fn is_size(value: &str) -> bool {
    let size = value.replace(' ', "").to_ascii_lowercase();
    let digits = size.strip_suffix(['b', 'k', 'm', 'g']).unwrap_or(&size);
    !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit())
}

fn is_address_or_range(item: &str) -> bool {
    item.parse::<IpNet>().is_ok() || item.parse::<IpAddr>().is_ok()
}

fn is_error_code_or_empty(item: &str) -> bool {
    item.is_empty() || matches!(item.parse(), Ok(400..=599))
}

fn is_service_name(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_lowercase())
        && matches!(dns_label(value), Ok(label) if label == value)
}
