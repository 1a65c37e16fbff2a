//! Real servers and the operator, each on loopback and each stopped when it is dropped.

mod api;
mod cluster;
pub mod hostile;
mod operator;
mod process;
pub mod proxy;
mod traffic;

use std::fmt::Debug;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use api::{annotation, items, paths, text};
pub use cluster::{Cluster, connect, real_crds, stand_in_crds};
pub use operator::{Operator, Output, binary, cli};
pub use process::{Process, free_port, isolated, peak_mib_of, tool};
pub use serde_json::{Value, json};
pub use traffic::{Answer, Call, Traefik, get, under_load};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const REWRITE: &str = "nginx.ingress.kubernetes.io/rewrite-target";
pub static RUNTIME: LazyLock<tokio::runtime::Runtime> =
    LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(100);

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

pub fn documents(text: &str) -> Vec<Value> {
    let options = serde_saphyr::options! { budget: None };
    serde_saphyr::from_multiple_with_options(text, options).unwrap()
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(std::path::Path::new(ROOT).join(path))
        .unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Looks until `is_done` likes what it sees, and gives that.
#[track_caller]
pub fn until<T: Debug>(mut look: impl FnMut() -> T, is_done: impl Fn(&T) -> bool) -> T {
    let started = Instant::now();
    loop {
        let seen = look();
        if is_done(&seen) {
            return seen;
        }
        assert!(
            started.elapsed() < PATIENCE,
            "gave up waiting; last saw {seen:?}"
        );
        std::thread::sleep(
            Duration::from_millis(10)
                .max(started.elapsed() / 40)
                .min(Duration::from_millis(100)),
        );
    }
}

#[track_caller]
pub fn until_eq<T: Debug + PartialEq<U>, U>(look: impl FnMut() -> T, expected: U) {
    until(look, |seen| *seen == expected);
}
