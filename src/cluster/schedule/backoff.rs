//! How long to wait after failures.

use std::time::Duration;

/// The wait after so many failures in a row. It doubles from 200 ms up to `cap`, less up to a quarter at random so that
/// retries do not bunch.
pub fn backoff(failures: u32, cap: Duration) -> Duration {
    let doubled = Duration::from_millis(100).saturating_mul(2_u32.saturating_pow(failures));
    doubled.min(cap).mul_f64(1.0 - fastrand::f64() / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_the_cap_and_vary() {
        fastrand::seed(1);
        let cap = Duration::from_secs(60);
        assert!((150..=200).contains(&backoff(1, cap).as_millis()));
        assert!((600..=800).contains(&backoff(3, cap).as_millis()));
        assert!((45..=60).contains(&backoff(u32::MAX, cap).as_secs()));
        assert_ne!(backoff(9, cap), backoff(9, cap));
    }
}
