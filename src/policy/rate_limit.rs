//! `rateLimit`: how many requests each client address may send.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::PolicyError;
use super::setting::{FieldInfo, Parse, Setting};
use super::syntax::Url;

pub const ABOUT: FieldInfo = FieldInfo {
    path: "spec.policy.rateLimit",
    guard: None,
    calls_out: false,
};

const MAX_RATE: u32 = 1_000_000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RateLimitSpec {
    /// Requests a second. Give either this or perMinute.
    pub per_second: Option<i64>,
    /// Requests a minute.
    pub per_minute: Option<i64>,
    /// How many may come at once. Defaults to perSecond or perMinute.
    pub burst: Option<i64>,
}

/// A valid `rateLimit`. Neither of its numbers is zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RateLimit {
    pub requests: u32,
    pub per: Period,
    pub burst: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Period {
    Second,
    Minute,
}

#[derive(Debug, thiserror::Error)]
enum RateError {
    #[error("is {0}; give a number from 1 to {MAX_RATE}")]
    OutOfRange(i64),
    #[error("needs one rate; give either perSecond or perMinute")]
    NotOneRate,
}

impl Parse for RateLimit {
    type Typed = RateLimitSpec;

    fn parse(typed: &RateLimitSpec) -> Result<Self, PolicyError> {
        let (requests, per) = match (typed.per_second, typed.per_minute) {
            (Some(number), None) => (parse_count("perSecond", number)?, Period::Second),
            (None, Some(number)) => (parse_count("perMinute", number)?, Period::Minute),
            _ => return Err(PolicyError::new(RateError::NotOneRate)),
        };
        let burst = match typed.burst {
            Some(number) => parse_count("burst", number)?,
            None => requests,
        };
        Ok(Self {
            requests,
            per,
            burst,
        })
    }
}

impl Setting for RateLimit {
    fn summary(&self) -> String {
        self.requests.to_string()
    }

    fn url_called(&self) -> Option<&Url> {
        None
    }
}

impl Period {
    /// The letter that stands for the period after a number.
    pub fn unit(self) -> char {
        match self {
            Self::Second => 's',
            Self::Minute => 'm',
        }
    }
}

fn parse_count(field: &str, number: i64) -> Result<u32, PolicyError> {
    match u32::try_from(number) {
        Ok(count @ 1..=MAX_RATE) => Ok(count),
        _ => Err(PolicyError::at(field, RateError::OutOfRange(number))),
    }
}
