//! Times as people type them, such as `90s` or `1m 30s`.

use std::time::Duration;

/// Parses a time in any case. humantime panics where a sum of seconds overflows, so long numbers are refused first.
pub fn parse(typed: &str) -> Result<Duration, DurationError> {
    let has_long_number = typed
        .replace(char::is_whitespace, "")
        .split(|c: char| !c.is_ascii_digit())
        .any(|digits| digits.len() > 9);
    if has_long_number || typed.len() > 64 {
        return Err(DurationError::TooLong);
    }
    Ok(humantime::parse_duration(&typed.to_ascii_lowercase())?)
}

#[derive(Debug, thiserror::Error)]
pub enum DurationError {
    #[error("it is too long")]
    TooLong,
    #[error(transparent)]
    Malformed(#[from] humantime::DurationError),
}
