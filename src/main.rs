use std::process::ExitCode;

fn main() -> ExitCode {
    ingress_operator::run()
}
