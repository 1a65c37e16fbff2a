//! The command line.

use std::net::IpAddr;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// Sends real requests through a cluster's proxy, and reports which cases hold there.
///
/// It runs its own operator, in namespaces of its own, and deletes those at the end.
#[derive(clap::Parser)]
#[command(name = "hack/conformance")]
#[command(group = clap::ArgGroup::new("target").args(["class", "gateway"]).required(true))]
pub struct Options {
    /// The cases to run, by name or topic [default: all]
    pub cases: Vec<String>,

    /// The cluster's kubeconfig. No other is ever used
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: PathBuf,
    /// The kubeconfig's context
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The IngressClass to test
    #[arg(long, value_name = "NAME")]
    pub class: Option<String>,
    /// The Gateway to test. Its listeners have to admit routes from the run's namespaces
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = parse_gateway)]
    pub gateway: Option<(String, String)>,
    /// The proxy's host name or IP address. Every request goes there
    #[arg(long, value_name = "HOST")]
    pub address: String,
    /// The proxy's name and version, for the report, such as "Traefik 3.7.1"
    #[arg(long, value_name = "TEXT")]
    pub proxy: String,

    /// The proxy's port for HTTP
    #[arg(long, value_name = "PORT", default_value_t = 80)]
    pub http_port: u16,
    /// The proxy's port for HTTPS
    #[arg(long, value_name = "PORT", default_value_t = 443)]
    pub https_port: u16,
    /// The address at which the proxy reaches this machine [default: the one from which this machine reaches the proxy]
    #[arg(long, value_name = "IP")]
    pub back_end_address: Option<IpAddr>,
    /// The address on which the back ends listen, if a NAT or a tunnel stands between [default: --back-end-address]
    #[arg(long, value_name = "IP")]
    pub listen_address: Option<IpAddr>,
    /// The first of the six ports on which the back ends listen
    #[arg(long, value_name = "PORT", default_value_t = 18080)]
    pub first_port: u16,
    /// The address from which the proxy sees requests come [default: the one from which this machine reaches the proxy]
    #[arg(long, value_name = "IP")]
    pub client_address: Option<IpAddr>,
    /// A further address of this machine, for the case that needs two clients
    #[arg(long, value_name = "IP")]
    pub second_address: Option<IpAddr>,
    /// Each case's hosts are under this domain. It needs no DNS records
    #[arg(long, value_name = "DOMAIN", default_value = "conformance.test")]
    pub domain: String,
    /// The run's namespace. NAME-a and NAME-b are made too
    #[arg(long, value_name = "NAME", default_value = "conformance")]
    pub namespace: String,

    /// Also run the cases that could harm the proxy's other routes, or that create Gateways
    #[arg(long)]
    pub disruptive: bool,
    /// In place of the table, try specs with long and odd values, one for each seed. They could stop the proxy
    #[arg(long, value_name = "FROM..TO", value_parser = parse_seeds, requires = "disruptive")]
    pub random: Option<Range<u64>>,
    /// How long the operator or the proxy may take to follow a change
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = humantime::parse_duration)]
    pub patience: Duration,

    /// Where the report goes
    #[arg(long, value_name = "FILE", default_value = "conformance-report.yaml")]
    pub report: PathBuf,
    /// Also keep every object, request and answer in this file
    #[arg(long, value_name = "FILE")]
    pub recording: Option<PathBuf>,
    /// How the proxy is set up, for the report
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    pub note: String,

    /// The operator's binary, which hack/conformance builds
    #[arg(
        long,
        value_name = "FILE",
        env = "INGRESS_OPERATOR_TEST_BINARY",
        hide = true
    )]
    pub operator: PathBuf,
}

fn parse_gateway(text: &str) -> Result<(String, String), &'static str> {
    let (namespace, name) = text.split_once('/').ok_or("write it as NAMESPACE/NAME")?;
    Ok((namespace.into(), name.into()))
}

fn parse_seeds(text: &str) -> anyhow::Result<Range<u64>> {
    let (from, to) = text
        .split_once("..")
        .ok_or(anyhow::anyhow!("write it as FROM..TO"))?;
    Ok(from.parse()?..to.parse()?)
}
