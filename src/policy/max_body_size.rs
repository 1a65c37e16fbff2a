//! `maxBodySize`: the largest body that a request may have.

use serde::Serialize;
use serde_json::Value;

use super::error::PolicyError;
use super::setting::{FieldInfo, Parse, Setting};
use super::syntax::Url;

pub const ABOUT: FieldInfo = FieldInfo {
    path: "spec.policy.maxBodySize",
    guard: None,
    calls_out: false,
};

/// The suffixes of a Kubernetes quantity that a size can have, each with its number of bytes.
const UNITS: [(&str, u64); 8] = [
    ("Ki", 1 << 10),
    ("Mi", 1 << 20),
    ("Gi", 1 << 30),
    ("Ti", 1 << 40),
    ("k", 1_000),
    ("M", 1_000_000),
    ("G", 1_000_000_000),
    ("T", 1_000_000_000_000),
];
const MAX_BYTES: f64 = (1_u64 << 40) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BodySize {
    pub bytes: u64,
}

#[derive(Debug, thiserror::Error)]
enum SizeError {
    #[error("\"{0}m\" is megabytes to nginx, but thousandths of a byte here; write {0}Mi")]
    Millibytes(String),
    #[error("{0:?} is not a size from 1 byte to 1Ti; write it as 512Ki or 10Mi")]
    NotASize(String),
}

impl Parse for BodySize {
    type Typed = Value;

    fn parse(typed: &Value) -> Result<Self, PolicyError> {
        let text = match typed {
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        if let Some(number) = text.strip_suffix('m')
            && number.parse::<f64>().is_ok()
        {
            return Err(PolicyError::new(SizeError::Millibytes(number.into())));
        }
        let (number, unit_bytes) = split_unit(&text);
        if let Ok(number) = number.trim_end().parse::<f64>() {
            let bytes = number * unit_bytes as f64;
            if (1.0..=MAX_BYTES).contains(&bytes) {
                return Ok(Self {
                    bytes: bytes.round() as u64,
                });
            }
        }
        Err(PolicyError::new(SizeError::NotASize(text)))
    }
}

impl Setting for BodySize {
    fn summary(&self) -> String {
        self.bytes.to_string()
    }

    fn url_called(&self) -> Option<&Url> {
        None
    }
}

/// Splits a quantity into its number, and the bytes in one of its unit.
fn split_unit(quantity: &str) -> (&str, u64) {
    for (suffix, bytes) in UNITS {
        if let Some(number) = quantity.strip_suffix(suffix) {
            return (number, bytes);
        }
    }
    (quantity, 1)
}
