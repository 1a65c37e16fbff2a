//! Times as people type them, such as `90s` or `1m 30s`.

use std::time::Duration;

/// humantime panics where a sum of seconds overflows, so it gets no number that could.
pub fn parse(typed: &str) -> Result<Duration, String> {
    let has_long_number = typed
        .replace(char::is_whitespace, "")
        .split(|c: char| !c.is_ascii_digit())
        .any(|digits| digits.len() > 9);
    if has_long_number || typed.len() > 64 {
        return Err("it is too long".into());
    }
    humantime::parse_duration(&typed.to_ascii_lowercase()).map_err(|error| error.to_string())
}
