//! `verify`: real GET requests through the user's own proxy, to see whether each FunctionIngress's promises are kept.

mod certificate;
mod client;
mod guards;
mod host;
mod route;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use futures::StreamExt;

use self::certificate::Judge;
use self::client::{Address, Client};
use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::Live;
use super::output::{self, GREEN, RED, YELLOW};
use super::snapshot::{self, Extent, Snapshot};
use super::{endpoints, explain};
use crate::api::{Key, Kind, Object};
use crate::model::{Route, Settings, ValidSpec};
use crate::served::{Listed, Request};
use crate::status;
use crate::validate::validate;
use crate::values::Host;

/// How many routes are checked at a time.
const AT_ONCE: usize = 4;
const PROGRESS_EVERY: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(
    after_help = "It calls the functions, with GET. Requests go only to the address in each status, or to the one that you give.
Exits 1 if a promise is broken, or if none could be checked.

Examples:
  ingress-operator verify
  ingress-operator verify api --address 127.0.0.1:8443 --http-address 127.0.0.1:8080 --ca-file ca.crt"
)]
pub struct Args {
    /// The FunctionIngresses, as NAME or NAMESPACE/NAME [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The proxy's address, in place of the status's. PORT is its HTTPS port for a FunctionIngress with tls, and its HTTP
    /// port for any other [default: 443 and 80]
    #[arg(long, value_parser = address, value_name = "HOST[:PORT]")]
    address: Option<(String, Option<u16>)>,
    /// The proxy's address for plain HTTP, where --address has its HTTPS port
    #[arg(long, value_parser = address, value_name = "HOST[:PORT]")]
    http_address: Option<(String, Option<u16>)>,
    /// Trust only the certificate authorities in this PEM file [default: this machine's]
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// How long to wait for each answer
    #[arg(long, default_value = "15s", value_parser = crate::values::duration::parse, value_name = "TIME")]
    timeout: Duration,
}

fn address(typed: &str) -> Result<(String, Option<u16>), String> {
    let bare = typed
        .trim()
        .trim_start_matches("https://")
        .trim_start_matches("http://")
        .trim_end_matches('/');
    let is_whole = |it: &http::uri::Authority| {
        !it.host().is_empty() && (it.as_str() == it.host() || it.port_u16().is_some())
    };
    match (
        bare.parse::<std::net::IpAddr>(),
        bare.parse()
            .ok()
            .filter(is_whole)
            .filter(|_| !bare.contains('@')),
    ) {
        (Ok(ip), _) => Ok((ip.to_string(), None)),
        (_, Some(found)) => Ok((
            found.host().trim_matches(['[', ']']).into(),
            found.port_u16(),
        )),
        _ => Err("write it as HOST or HOST:PORT, such as 127.0.0.1:8080".into()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Kept,
    Broken,
    Unchecked,
}

/// What was found of one promise.
struct Line(Verdict, String);

impl Verdict {
    fn because(self, what: impl Into<String>) -> Line {
        Line(self, what.into())
    }
}

/// One host of one FunctionIngress, at one address.
struct Site<'a> {
    client: &'a Client,
    spec: &'a ValidSpec,
    host: &'a Host,
    /// For the FunctionIngress's own scheme.
    address: &'a Address,
    plain: Option<&'a Address>,
    known: &'a Known<'a>,
}

/// What the cluster shows, and no reply does.
struct Known<'a> {
    /// What the objects make of a request. There is nothing if they cannot be read.
    predict: &'a dyn Fn(&Request) -> Vec<explain::Finding>,
    /// The Services that have no ready pods.
    without_pods: BTreeSet<Key>,
}

impl Site<'_> {
    /// A name that the host covers.
    fn name(&self) -> String {
        let host = if self.host.is_any() {
            "*.invalid"
        } else {
            self.host.as_str()
        };
        host.replace('*', "ingress-operator-verify")
    }

    async fn get(&self, path: &str, headers: &[(&str, &str)]) -> Result<client::Reply, String> {
        self.client
            .get(self.address, &self.name(), path, headers)
            .await
    }
}

/// A FunctionIngress that can be checked, and each of its addresses with the one for plain HTTP.
type Subject = (ValidSpec, Vec<(Address, Option<Address>)>);

pub async fn run(
    args: &Args,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let client = Client {
        judge: Judge::new(args.ca_file.as_deref())?,
        timeout: args.timeout,
    };
    let snapshot =
        Snapshot::take(connection, shared, shared.namespaces()?, Extent::AllRoutes).await?;
    let kube = connection.client().await?;
    let chosen = chosen(&args.names, &snapshot)?;
    // A team may not be able to read this, and can do without.
    let live = Live::of(&snapshot, shared).ok();
    let (entrances, around) = match &live {
        Some(live) => (live.entrances(), live.surroundings()),
        None => (Vec::new(), Listed::new([], &[])),
    };
    let predict = |request: &Request| {
        live.iter()
            .flat_map(|live| explain::follow(request, live, &entrances, &around))
            .collect()
    };

    let (mut tally, mut subjects) = (Tally::default(), Vec::new());
    for object in &chosen {
        match subject(object, args, &shared.settings()) {
            Ok(subject) => subjects.push(subject),
            Err(line) => tally.print(&object.key.to_string(), line)?,
        }
    }
    let services = subjects
        .iter()
        .flat_map(|(spec, _)| spec.routes.iter().map(|route| spec.service_of(route)));
    let mut known = Known {
        predict: &predict,
        without_pods: BTreeSet::new(),
    };
    for service in BTreeSet::from_iter(
        services.filter(|key| live.as_ref().is_some_and(|live| live.needs_pods(key))),
    ) {
        known
            .without_pods
            .extend((endpoints::has_ready(kube, &service).await == Ok(false)).then_some(service));
    }
    let work = work(&subjects, &client, &known);
    if !work.is_empty() {
        output::note("sending GET requests through the proxy; they call the functions");
    }
    let checks = futures::stream::iter(&work).map(async |(site, route)| match route {
        Some(route) => route::check(site, route).await,
        None => host::check(site).await,
    });
    let (mut checks, mut told) = (
        checks
            .buffered(AT_ONCE)
            .zip(futures::stream::iter(work.iter().zip(1..))),
        Instant::now(),
    );
    while let Some((lines, ((site, route), done))) = checks.next().await {
        let (path, address) = (route.map_or("", |route| route.mount.path()), site.address);
        let about = format!(
            "{}  {}://{}{path} at {address}",
            site.spec.key,
            site.spec.scheme(),
            site.host
        );
        lines
            .into_iter()
            .try_for_each(|line| tally.print(&about, line))?;
        if told.elapsed() > PROGRESS_EVERY {
            output::note(format_args!(
                "checked {done} of {} hosts and routes",
                work.len()
            ));
            told = Instant::now();
        }
    }
    let Tally {
        kept,
        broken,
        unchecked,
    } = tally;
    output::print(&format!(
        "\n{kept} kept, {broken} broken, {unchecked} not checked\n"
    ))?;
    ensure!(kept + broken > 0, "nothing could be checked");
    Ok(broken == 0)
}

/// Each host, and then each of its routes.
fn work<'a>(
    subjects: &'a [Subject],
    client: &'a Client,
    known: &'a Known,
) -> Vec<(Site<'a>, Option<&'a Route>)> {
    let mut work = Vec::new();
    for (spec, addresses) in subjects {
        for ((address, plain), host) in addresses
            .iter()
            .flat_map(|pair| spec.all_hosts().map(move |host| (pair, host)))
        {
            let routes = spec
                .routes
                .iter()
                .filter(|_| !spec.redirect_from.contains(host))
                .map(Some);
            let site = |route| {
                (
                    Site {
                        client,
                        spec,
                        host,
                        address,
                        plain: plain.as_ref(),
                        known,
                    },
                    route,
                )
            };
            work.extend([None].into_iter().chain(routes).map(site));
        }
    }
    work
}

fn chosen(names: &[String], snapshot: &Snapshot) -> anyhow::Result<Vec<Object>> {
    if let Some(why) = snapshot.why_unlisted(Kind::FunctionIngress) {
        bail!(why);
    }
    let is_called = |object: &Object, typed: &String| {
        let name = typed
            .trim()
            .trim_start_matches("fni/")
            .trim_start_matches("functioningress.openfaas.com/");
        object.key.name() == name || object.key.to_string() == name
    };
    let mut all = Vec::from_iter(snapshot.all(Kind::FunctionIngress).cloned());
    if let Some(name) = names
        .iter()
        .find(|name| !all.iter().any(|object| is_called(object, name)))
    {
        bail!("no FunctionIngress is called {name}; check the name and --namespace");
    }
    all.retain(|object| names.is_empty() || names.iter().any(|name| is_called(object, name)));
    ensure!(!all.is_empty(), snapshot::NONE_FOUND);
    Ok(all)
}

fn subject(object: &Object, args: &Args, settings: &Settings) -> Result<Subject, Line> {
    let spec = validate(object, settings).map_err(|problem| {
        Verdict::Broken.because(format!(
            "its spec is refused: {}",
            problem.outcome().message
        ))
    })?;
    let status = status::current(object);
    let port_in_url = status
        .url
        .and_then(|url| url.parse::<http::Uri>().ok()?.port_u16());
    let published = status
        .addresses
        .into_iter()
        .flatten()
        .map(|host| (host, port_in_url));
    let is_https = spec.tls.is_some();
    let at = |(host, port): &(String, Option<u16>), is_https| Address {
        host: host.clone(),
        port: port.unwrap_or(if is_https { 443 } else { 80 }),
        is_https,
    };
    let given = args
        .http_address
        .as_ref()
        .filter(|_| !is_https)
        .or(args.address.as_ref());
    let all = given.map_or_else(|| published.collect(), |given| vec![given.clone()]);
    if all.is_empty() {
        return Err(Verdict::Unchecked
            .because("its status has no address; give the proxy's with --address"));
    }
    let plain = |main: &(String, Option<u16>)| {
        Some(at(
            args.http_address
                .as_ref()
                .or(main.1.is_none().then_some(main))?,
            false,
        ))
    };
    Ok((
        spec,
        all.iter()
            .map(|main| (at(main, is_https), plain(main)))
            .collect(),
    ))
}

#[derive(Default)]
struct Tally {
    kept: usize,
    broken: usize,
    unchecked: usize,
}

impl Tally {
    fn print(&mut self, about: &str, Line(verdict, what): Line) -> anyhow::Result<()> {
        let (count, style, label) = match verdict {
            Verdict::Kept => (&mut self.kept, GREEN, "ok"),
            Verdict::Broken => (&mut self.broken, RED, "BROKEN"),
            Verdict::Unchecked => (&mut self.unchecked, YELLOW, "not checked"),
        };
        *count += 1;
        output::print(&format!("{style}{label:11}{style:#}  {about}: {what}\n"))
    }
}
