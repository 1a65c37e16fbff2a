//! The `ingress-operator` binary. All of its code is in the library, which starts at `lib.rs`.

use std::process::ExitCode;

fn main() -> ExitCode {
    ingress_operator::run()
}
