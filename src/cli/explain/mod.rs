//! `explain`: follows one request through the objects in the cluster, without sending it.

mod finding;
mod text;

use std::path::PathBuf;

use serde::Serialize;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::Live;
use super::output::{self, Layout};
use super::{endpoints, snapshot};
use crate::api::Kind;
use crate::api::json::{items, text};
use crate::served::Request;
use crate::values::Host;

pub use self::finding::{Finding, Lost, follow};
#[derive(clap::Args)]
#[command(
    after_help = "It only reads, and sends nothing to the URL. Exits 1 if no FunctionIngress gets the request.

Examples:
  ingress-operator explain https://api.example.com/v1/users/42
  ingress-operator explain -X POST -H 'X-Beta: yes' api.example.com/orders
  ingress-operator explain -f api.yaml https://api.example.com/v2/users -o json"
)]
pub struct Args {
    /// With no scheme it is http
    #[arg(value_parser = request)]
    url: Request,
    /// The request's method
    #[arg(long = "request", short = 'X', default_value = "GET", value_parser = method, value_name = "METHOD")]
    method: String,
    /// One of the request's headers; may be repeated
    #[arg(long, short = 'H', value_parser = header, value_name = "NAME: VALUE")]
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation {
    /// On the first proxy where a FunctionIngress gets the request, if there is one.
    #[serde(flatten)]
    first: Finding,
    other_proxies: Vec<Finding>,
    /// The FunctionIngresses that ask for the host, and are not served as they are written.
    not_ready: Vec<String>,
}

/// As people paste it.
pub fn request(typed: &str) -> Result<Request, String> {
    let url = typed.trim().split('#').next().unwrap_or_default();
    let (scheme, rest) = url
        .split_once("://")
        .filter(|(scheme, _)| !scheme.contains(['/', '?']))
        .unwrap_or(("http", url));
    let is_https = match scheme.to_ascii_lowercase().as_str() {
        "http" | "ws" => false,
        "https" | "wss" => true,
        _ => {
            return Err(format!(
                "it starts with {scheme}://; give an http or https URL"
            ));
        }
    };
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, path) = rest.find('/').map_or((rest, "/"), |at| rest.split_at(at));
    let host = authority.rsplit('@').next().unwrap_or_default();
    Ok(Request {
        query: query.into(),
        ..Request::get(is_https, &host_name(host)?, path)
    })
}

/// Without its port, which proxies do not route by.
fn host_name(typed: &str) -> Result<String, String> {
    let host = typed
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(typed, |(host, _)| host);
    match host.trim_matches(['[', ']']).parse::<std::net::IpAddr>() {
        Ok(_) => Ok(host.into()),
        Err(_) if host.trim().is_empty() => {
            Err("it has no host; give a whole URL, such as https://api.example.com/users".into())
        }
        Err(_) => Host::parse(host)
            .map(|host| host.as_str().into())
            .map_err(|error| error.to_string()),
    }
}

fn method(typed: &str) -> Result<String, String> {
    let method = http::Method::try_from(typed.trim().to_ascii_uppercase().as_str());
    method
        .map(|method| method.to_string())
        .map_err(|_| "give a method, such as POST".into())
}

fn header(typed: &str) -> Result<(String, String), String> {
    let pair = typed
        .split_once(':')
        .filter(|(name, _)| http::HeaderName::try_from(name.trim()).is_ok());
    pair.map(|(name, value)| (name.trim().into(), value.trim().into()))
        .ok_or_else(|| "write it as 'NAME: VALUE'".into())
}

pub async fn run(
    args: &Args,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let mut request = Request {
        method: args.method.clone(),
        headers: args.header.clone(),
        ..args.url.clone()
    };
    if let Some((_, host)) = args
        .header
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("host"))
    {
        request.host = Host::stored(
            &host_name(host).map_err(|cause| anyhow::anyhow!("the Host header: {cause}"))?,
        );
    }
    let client = match shared.target.has_cluster() || args.filename.is_empty() {
        true => Some(connection.client().await?),
        false => None,
    };
    let live = match &client {
        Some(_) => Live::read(connection, shared, &args.filename).await?,
        None => {
            output::note("there is no kubeconfig, so this goes by the files alone");
            Live::of_files(&args.filename, shared)?
        }
    };
    live.gaps.iter().for_each(output::warning);
    if live.reports.is_empty() {
        output::warning(snapshot::NONE_FOUND);
    }

    let mut findings = follow(&request, &live, &live.entrances(), &live.surroundings());
    for finding in &mut findings {
        for (client, service) in client
            .iter()
            .flat_map(|client| finding.pods_of.iter().map(move |it| (client, it)))
        {
            if endpoints::has_ready(client, service).await == Ok(false) {
                finding.problems.push(endpoints::none_ready(service));
            }
        }
        for (client, secret) in client
            .iter()
            .flat_map(|client| finding.secrets.iter().map(move |it| (client, it)))
        {
            // Only the metadata is fetched, so no password leaves the cluster.
            let found = snapshot::api(client, "v1", "secrets", Some(secret.namespace()))
                .get_metadata_opt(secret.name())
                .await;
            if found.is_ok_and(|found| found.is_none()) {
                finding.problems.push(format!(
                    "Secret {secret} does not exist, so nobody can log in, and some proxies let everyone in"
                ));
            }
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
        Layout::Text => output::print(&text::of(&request, &explanation))?,
    }
    Ok(explanation.first.function_ingress.is_some())
}

fn not_ready(host: &Host, live: &Live) -> Vec<String> {
    let about = live.reports.keys().filter_map(|key| {
        // The spec may be one that is refused, so this goes by what was typed.
        let spec = live.get(Kind::FunctionIngress, key)?.function_ingress()?;
        let mut typed =
            [&spec["domain"]].into_iter().chain(items(&spec["aliases"])).chain(items(&spec["redirectFrom"]));
        let names_it = |typed: &str| Host::parse(typed).map_or(typed.contains(host.as_str()), |it| it.covers(host));
        typed.any(|value| names_it(text(value))).then_some(())?;
        let outdated =
            || format!("FunctionIngress {key} has changes that the operator has not made; run `doctor` and `diff`");
        let problem = live.problem_of(key).map(|problem| format!("FunctionIngress {key} is not Ready: {problem}"));
        problem.or_else(|| live.outdated.contains(key).then(outdated))
    });
    about.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_read_as_people_paste_it() {
        let read = |typed| {
            request(typed).map(|it| format!("{} {} {} {}", it.scheme(), it.host, it.path, it.query))
        };
        for (typed, expected) in [
            ("a.test", "http a.test / "),
            (
                " HTTPS://me:pw@A.Test.:8443/X?q=1#top\n",
                "https a.test /X q=1",
            ),
            (
                "a.test?next=http://b.test/c",
                "http a.test / next=http://b.test/c",
            ),
            (
                "wss://bücher.test/a/../b",
                "https xn--bcher-kva.test /a/../b ",
            ),
            ("http://[::1]:80/x", "http [::1] /x "),
        ] {
            assert_eq!(read(typed).as_deref(), Ok(expected));
        }
        for (typed, cause) in [
            ("/users", "no host"),
            ("ftp://a.test", "http or https"),
            ("a b.test", "is a list"),
        ] {
            assert!(
                read(typed).is_err_and(|error| error.contains(cause)),
                "{typed}"
            );
        }
    }
}
