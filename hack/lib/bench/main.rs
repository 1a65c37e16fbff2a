//! The benchmark behind `hack/bench`. docs/performance.md gives the method.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a measurement that fails should stop"
)]

mod cases;
mod growth;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../../tests/cluster/harness/mod.rs"]
mod harness;
mod hostile;
mod idle;
mod large_edit;
mod load;
mod recovery;
mod shapes;
mod start;
mod teams;
mod urgent;

use harness::{Cluster, Operator, isolated};

/// For a figure that is only reported.
const NO_TARGET: &str = "";

/// The operator that is measured.
pub struct Subject {
    binary: String,
    /// Another operator, which may write no status and take none of our flags.
    is_peer: bool,
}

impl Subject {
    fn start(&self, cluster: &Cluster, args: &[&str]) -> Operator {
        let kubeconfig = cluster.file("operator.kubeconfig");
        let flag = format!("-kubeconfig={}", kubeconfig.display());
        cluster.run_operator(
            isolated(&self.binary),
            &kubeconfig,
            &[&["ingress_namespace=openfaas", &flag], args].concat(),
        )
    }
}

fn row(measure: &str, figure: &str, target: &str) {
    println!("| {measure} | {figure} | {target} |");
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let mut args = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .peekable();
    let subject = Subject {
        binary: args.next().expect("run hack/bench"),
        is_peer: args.next_if_eq("--peer").is_some(),
    };
    let chosen: Vec<_> = args.collect();
    let parts = [
        ("1000", start::thousand as fn(&Subject)),
        ("10000", start::ten_thousand),
        ("latency", idle::latency),
        ("memory", idle::memory),
        // Another operator is measured up to here.
        ("grants", teams::grants),
        ("set", teams::set),
        ("large", shapes::large),
        ("hostile", hostile::specs),
        ("large-sets", hostile::large_sets),
        ("shared", shapes::shared),
        ("edit", large_edit::measure),
        ("urgent", urgent::measure),
        ("growth", growth::search),
        ("recovery", recovery::all),
        ("100000", start::hundred_thousand),
    ];
    if let Some(unknown) = chosen
        .iter()
        .find(|name| parts.iter().all(|part| part.0 != *name))
    {
        panic!(
            "{unknown} is not one of {}",
            parts.map(|part| part.0).join(", ")
        );
    }
    println!("| Measure | Result | Target |\n|---|---|---|");
    (parts
        .iter()
        .take(if subject.is_peer { 4 } else { parts.len() }))
    .filter(|(name, _)| {
        chosen.iter().any(|wanted| wanted == name) || (chosen.is_empty() && *name != "100000")
    })
    .for_each(|(_, part)| part(&subject));
    row(
        "Binary",
        &format!(
            "{:.1} MB",
            std::fs::metadata(&subject.binary).unwrap().len() as f64 / 1e6
        ),
        "20 MB",
    );
}
