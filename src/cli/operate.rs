//! `run`: sets up logging, and starts the operator.

use std::net::SocketAddr;

use anyhow::Context;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::flags::SharedFlags;
use crate::runtime::supervisor::{self, OperatorOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Operator")]
pub struct RunArgs {
    /// Serve /healthz, /readyz and /metrics here
    #[arg(long, env = "INGRESS_OPERATOR_LISTEN", value_parser = parse_address, value_name = "ADDR:PORT")]
    listen: Option<SocketAddr>,
    /// How many FunctionIngresses are worked on at once
    #[arg(long, env = "INGRESS_OPERATOR_CONCURRENCY", default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..=512), value_name = "N")]
    concurrency: u16,
    /// How log lines are written; RUST_LOG sets the level
    #[arg(
        long,
        env = "INGRESS_OPERATOR_LOG_FORMAT",
        value_enum,
        ignore_case = true,
        default_value_t,
        value_name = "FORMAT"
    )]
    log_format: LogFormat,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    #[default]
    Text,
    Json,
}

/// Reads an address to listen on, which may also be `:8081` or `localhost:8081`, as in Go programs.
fn parse_address(typed: &str) -> Result<SocketAddr, String> {
    let full = match typed.trim().rsplit_once(':') {
        Some(("", port)) => format!("0.0.0.0:{port}"),
        Some(("localhost", port)) => format!("127.0.0.1:{port}"),
        Some(("::", port)) => format!("[::]:{port}"),
        _ => typed.trim().into(),
    };
    full.parse()
        .map_err(|_| "write it as 0.0.0.0:8081 or [::]:8081".into())
}

pub async fn run(args: RunArgs, shared: &SharedFlags) -> anyhow::Result<()> {
    start_logging(args.log_format)?;
    let config = shared.target.config().await?;
    supervisor::run(OperatorOptions {
        lease: shared.lease(&config.default_namespace)?,
        others_leases: shared.others_leases(&config.default_namespace)?,
        config,
        namespaces: shared.namespaces()?,
        restrictions: shared.restrictions(),
        settings: shared.settings(),
        listen: args.listen,
        concurrency: args.concurrency.into(),
    })
    .await
}

fn start_logging(format: LogFormat) -> anyhow::Result<()> {
    let asked = std::env::var("RUST_LOG").unwrap_or_default();
    // kube logs every failed attempt. We say the same once, with the fix.
    let mut directives = vec!["info", "kube=off"];
    for directive in asked.split(',').map(str::trim) {
        if !directive.is_empty() {
            directives.push(directive);
        }
    }
    let filter: Targets = directives.join(",").parse().context("RUST_LOG")?;
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    Ok(tracing_subscriber::registry()
        .with(filter)
        .with(lines)
        .try_init()?)
}
