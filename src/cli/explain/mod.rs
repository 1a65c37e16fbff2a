//! `explain`: follows one request through the objects in the cluster, without sending it.

mod finding;
mod parse;
mod text;
mod trace;

use std::path::PathBuf;

use anyhow::anyhow;
use kube::Client;
use serde_json::Value;

use self::finding::Explanation;
use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::LiveRoutes;
use super::output::{self, Layout};
use super::{endpoints, snapshot};
use crate::api::json::{items, text};
use crate::api::{Kind, Object};
use crate::served::Request;
use crate::values::Host;

pub use self::finding::{LosingRoute, RequestTrace};
pub use self::parse::parse_url;
pub use self::trace::follow;

#[derive(clap::Args)]
#[command(
    after_help = "It only reads, and sends nothing to the URL. Exits 1 if no FunctionIngress gets the request.

Examples:
  ingress-operator explain https://api.example.com/v1/users/42
  ingress-operator explain -X POST -H 'X-Beta: yes' api.example.com/orders
  ingress-operator explain -f api.yaml https://api.example.com/v2/users -o json"
)]
pub struct ExplainArgs {
    /// With no scheme it is http
    #[arg(value_parser = parse::parse_url)]
    url: Request,
    /// The request's method
    #[arg(long = "request", short = 'X', default_value = "GET", value_parser = parse::method, value_name = "METHOD")]
    method: String,
    /// One of the request's headers; may be repeated
    #[arg(long, short = 'H', value_parser = parse::header, value_name = "NAME: VALUE")]
    header: Vec<(String, String)>,
    /// A YAML or JSON file, a directory of them, or - for stdin, as if it were applied; may be repeated
    #[arg(long, short, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// How to print the answer
    #[arg(
        long,
        short,
        value_enum,
        ignore_case = true,
        default_value_t,
        value_name = "FORMAT"
    )]
    output: Layout,
}

impl ExplainArgs {
    /// Puts the request together. A Host header takes the place of the URL's host.
    fn to_request(&self) -> anyhow::Result<Request> {
        let mut request = Request {
            method: self.method.clone(),
            headers: self.header.clone(),
            ..self.url.clone()
        };
        if let Some((_, host)) = self
            .header
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case("host"))
        {
            let host =
                parse::host_name(host).map_err(|cause| anyhow!("the Host header: {cause}"))?;
            request.host = Host::stored(&host);
        }
        Ok(request)
    }
}

pub async fn run(
    args: &ExplainArgs,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let request = args.to_request()?;
    let client = if shared.target.has_cluster() || args.filename.is_empty() {
        Some(connection.client().await?)
    } else {
        None
    };
    let live = if client.is_some() {
        LiveRoutes::read(connection, shared, &args.filename).await?
    } else {
        output::note("there is no kubeconfig, so this goes by the files alone");
        LiveRoutes::of_files(&args.filename, shared)?
    };
    for gap in &live.gaps {
        output::warning(gap);
    }
    if live.reports.is_empty() {
        output::warning(snapshot::NONE_FOUND);
    }

    let mut findings = follow(&request, &live, &live.entrances(), &live.surroundings());
    if let Some(client) = client {
        for finding in &mut findings {
            check_pods_and_secrets(client, finding).await;
        }
    }
    let mut findings = findings.into_iter();
    let first = findings.next().unwrap_or_default();
    let explanation = Explanation {
        first,
        other_proxies: findings.collect(),
        not_ready: not_ready(&request.host, &live),
    };
    match args.output {
        Layout::Json => output::json(&explanation)?,
        Layout::Text => output::print(&text::render(&request, &explanation))?,
    }
    Ok(explanation.first.function_ingress.is_some())
}

/// Adds a problem for each Service on the request's way that has no ready pods, and each Secret that is missing.
async fn check_pods_and_secrets(client: &Client, finding: &mut RequestTrace) {
    for service in &finding.pods_of {
        if endpoints::has_ready(client, service).await == Ok(false) {
            finding.problems.push(endpoints::none_ready(service));
        }
    }
    for secret in &finding.secrets {
        let secrets = snapshot::api(client, "v1", "secrets", Some(secret.namespace()));
        // Only the metadata is fetched, so no password leaves the cluster.
        if let Ok(None) = secrets.get_metadata_opt(secret.name()).await {
            finding.problems.push(format!(
                "Secret {secret} does not exist, so nobody can log in, and some proxies let everyone in"
            ));
        }
    }
}

/// Gives a sentence for each FunctionIngress that asks for the host, and is not served as it is written.
fn not_ready(host: &Host, live: &LiveRoutes) -> Vec<String> {
    let mut sentences = Vec::new();
    for key in live.reports.keys() {
        let Some(spec) = live
            .get(Kind::FunctionIngress, key)
            .and_then(Object::function_ingress)
        else {
            continue;
        };
        if !asks_for_host(spec, host) {
            continue;
        }
        if let Some(problem) = live.problem_of(key) {
            sentences.push(format!("FunctionIngress {key} is not Ready: {problem}"));
        } else if live.outdated.contains(key) {
            sentences.push(format!(
                "FunctionIngress {key} has changes that the operator has not made; run `doctor` and `diff`"
            ));
        }
    }
    sentences
}

/// Whether a spec names the host. The spec may be invalid, so this goes by what was typed.
fn asks_for_host(spec: &Value, host: &Host) -> bool {
    let mut typed_hosts = vec![&spec["domain"]];
    typed_hosts.extend(items(&spec["aliases"]));
    typed_hosts.extend(items(&spec["redirectFrom"]));
    typed_hosts
        .into_iter()
        .any(|typed| names_host(text(typed), host))
}

fn names_host(typed: &str, host: &Host) -> bool {
    match Host::parse(typed) {
        Ok(parsed) => parsed.covers(host),
        Err(_) => typed.contains(host.as_str()),
    }
}
