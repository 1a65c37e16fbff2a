//! The binary under test.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use super::*;

pub struct Operator {
    pub process: Process,
    pub port: u16,
}

pub fn binary() -> Command {
    let installed = std::env::var("INGRESS_OPERATOR_TEST_BINARY");
    let mut command = isolated(
        installed
            .as_deref()
            .unwrap_or(env!("CARGO_BIN_EXE_ingress-operator")),
    );
    command.current_dir("/");
    command
}

impl Cluster {
    /// An operator that may do anything, once it is ready.
    pub fn operator(&self, args: &[&str]) -> Operator {
        self.operator_as(&self.file("operator.kubeconfig"), args)
            .ready()
    }

    pub fn operator_as(&self, kubeconfig: &Path, args: &[&str]) -> Operator {
        self.run_operator(binary(), kubeconfig, args)
    }

    pub fn run_operator(&self, mut command: Command, kubeconfig: &Path, args: &[&str]) -> Operator {
        let port = free_port();
        command
            .env("KUBECONFIG", kubeconfig)
            .env("INGRESS_OPERATOR_LISTEN", format!("127.0.0.1:{port}"));
        // Arguments such as `RUST_LOG=debug` are for the environment.
        for arg in args {
            match arg.split_once('=').filter(|_| !arg.starts_with('-')) {
                Some((name, value)) => command.env(name, value),
                None => command.arg(arg),
            };
        }
        Operator {
            process: Process::start(&mut command, &self.file(&format!("operator-{port}.log"))),
            port,
        }
    }

    /// Kills the operator and starts another, which has to find nothing to write.
    #[track_caller]
    pub fn assert_quiet_restart(&self, operator: Operator, args: &[&str]) -> Operator {
        self.assert_quiet(|| {
            drop(operator);
            self.operator(args)
        })
    }
}

impl Operator {
    #[track_caller]
    pub fn ready(self) -> Self {
        until_eq(|| self.status("/readyz"), 200);
        self
    }

    pub fn status(&self, path: &str) -> u16 {
        get(self.port, "localhost", path).status
    }

    /// One series, named as it is printed but without `ingress_operator_`.
    pub fn metric(&self, series: &str) -> Option<f64> {
        let start = format!("ingress_operator_{series} ");
        get(self.port, "localhost", "/metrics")
            .body
            .lines()
            .find_map(|line| line.strip_prefix(&start)?.parse().ok())
    }

    /// The most memory that it has had, in MiB.
    pub fn peak_mib(&self) -> f64 {
        peak_mib_of(self.process.id()).unwrap()
    }

    pub fn is_leader(&self) -> bool {
        self.metric("leader") == Some(1.0)
    }

    #[track_caller]
    pub fn logs(&self, words: &str) {
        until(|| self.process.log(), |log| log.contains(words));
    }
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command, stdin: impl AsRef<[u8]>) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The program may stop reading early.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Checks the exit code, and that each of `words` is somewhere in the output.
    #[track_caller]
    pub fn says(&self, code: i32, words: &[&str]) {
        let all = format!("{}{}", self.stdout, self.stderr);
        let missing: Vec<_> = words.iter().filter(|&words| !all.contains(words)).collect();
        assert!(
            self.code == code && missing.is_empty(),
            "exit {}, and not {missing:?}:\n{all}",
            self.code
        );
    }
}

pub fn cli(args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
    Output::of(binary().args(args), stdin)
}
