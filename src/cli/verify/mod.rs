//! `verify`: real GET requests through the user's own proxy, to see whether each FunctionIngress's promises are kept.

mod args;
mod certificate;
mod client;
mod facts;
mod gateway_pages;
mod guards;
mod host;
mod promise;
mod redirect;
mod reply;
mod route;
mod selection;
mod site;

use std::time::{Duration, Instant};

use anyhow::ensure;
use futures::StreamExt;

use self::certificate::Judge;
use self::client::Client;
use self::facts::ClusterFacts;
use self::promise::{Promise, Tally};
use self::selection::Checkable;
use self::site::Site;
use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::LiveRoutes;
use super::output;
use super::snapshot::{Extent, Snapshot};
use crate::model::Route;

pub use self::args::VerifyArgs;

/// How many routes are checked at a time.
const AT_ONCE: usize = 4;
const PROGRESS_EVERY: Duration = Duration::from_secs(5);

pub async fn run(
    args: &VerifyArgs,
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
    let chosen = selection::chosen(&args.names, &snapshot)?;
    // A team may not be able to read everyone's routes, and can do without them.
    let live = LiveRoutes::of(&snapshot, shared).ok();

    let mut tally = Tally::default();
    let mut checkables = Vec::new();
    for object in &chosen {
        match selection::checkable(object, args, &shared.settings()) {
            Ok(checkable) => checkables.push(checkable),
            Err(promise) => tally.print(&object.key.to_string(), promise)?,
        }
    }
    let facts = match &live {
        Some(live) => ClusterFacts::gather(live, &checkables, kube).await,
        None => ClusterFacts::default(),
    };
    send_all(&probes(&checkables, &client, &facts), &mut tally).await?;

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

/// The checks of one route on a site or, with no route, of the site's host as a whole.
struct Probe<'a> {
    site: Site<'a>,
    route: Option<&'a Route>,
}

impl Probe<'_> {
    async fn send(&self) -> Vec<Promise> {
        match self.route {
            Some(route) => route::check(&self.site, route).await,
            None => host::check(&self.site).await,
        }
    }

    fn describe(&self) -> String {
        let Site {
            spec,
            host,
            address,
            ..
        } = self.site;
        let path = self.route.map_or("", |route| route.mount.path());
        format!(
            "{}  {}://{host}{path} at {address}",
            spec.key,
            spec.scheme()
        )
    }
}

/// Lists a probe for each host at each address, followed by one for each of its routes.
fn probes<'a>(
    checkables: &'a [Checkable],
    client: &'a Client,
    facts: &'a ClusterFacts,
) -> Vec<Probe<'a>> {
    let mut probes = Vec::new();
    for Checkable { spec, addresses } in checkables {
        for proxy in addresses {
            for host in spec.all_hosts() {
                let site = Site {
                    client,
                    spec,
                    host,
                    address: &proxy.main,
                    plain: proxy.plain.as_ref(),
                    facts,
                };
                probes.push(Probe { site, route: None });
                if spec.redirect_from.contains(host) {
                    continue;
                }
                for route in &spec.routes {
                    probes.push(Probe {
                        site,
                        route: Some(route),
                    });
                }
            }
        }
    }
    probes
}

/// Sends a few probes at a time, and prints what they find in their own order.
async fn send_all(probes: &[Probe<'_>], tally: &mut Tally) -> anyhow::Result<()> {
    if !probes.is_empty() {
        output::note("sending GET requests through the proxy; they call the functions");
    }
    let mut results = futures::stream::iter(probes)
        .map(Probe::send)
        .buffered(AT_ONCE);
    let mut last_progress = Instant::now();
    for (done, probe) in (1..).zip(probes) {
        let subject = probe.describe();
        for promise in results.next().await.unwrap_or_default() {
            tally.print(&subject, promise)?;
        }
        if last_progress.elapsed() > PROGRESS_EVERY {
            output::note(format_args!(
                "checked {done} of {} hosts and routes",
                probes.len()
            ));
            last_progress = Instant::now();
        }
    }
    Ok(())
}
