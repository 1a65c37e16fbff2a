//! Starts the parts, points the controller at whatever the cluster serves now, and stops them in order.
//!
//! A standby runs everything but the writes, so it takes over with its caches full.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use kube::{Client, Config};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{error, info, warn};

use super::backoff::backoff;
use super::leader::Election;
use super::{admin, events};
use crate::api::Key;
use crate::api::function_ingress::APPLY;
use crate::api::{Capabilities, Kind};
use crate::cluster::Namespaces;
use crate::kube::discovery::{self, Readiness};
use crate::kube::transport::{self, Fence};
use crate::kube::{Restrictions, Served};
use crate::model::Settings;
use crate::runtime::{Controller, Watches};

const PROBE_EVERY: Duration = Duration::from_secs(10);
/// While there is nothing to do but wait for the CRD.
const PROBE_IDLE_EVERY: Duration = Duration::from_secs(2);
/// For writes under way and queued Events. A standby has to be serving 3 s after the signal.
const DRAIN: Duration = Duration::from_millis(1500);

pub struct Options {
    pub config: Config,
    pub namespaces: Namespaces,
    pub restrictions: Restrictions,
    pub settings: Settings,
    pub lease: Option<Key>,
    pub listen: Option<SocketAddr>,
    pub concurrency: usize,
}

pub async fn run(options: Options) -> anyhow::Result<()> {
    let Options {
        config,
        namespaces,
        restrictions,
        settings,
        lease,
        listen,
        concurrency,
    } = options;
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    let watching = namespaces
        .watched
        .as_ref()
        .map_or("all".into(), |names| names.join(","));
    info!(
        version = env!("CARGO_PKG_VERSION"),
        namespaces = watching,
        "starting"
    );

    let fence = if lease.is_some() {
        Fence::closed()
    } else {
        Fence::open()
    };
    let client = transport::client(config.clone(), fence.clone())?;
    let (events, outbox) = events::channel();
    let controller = Arc::new(Controller::new(
        client.clone(),
        settings,
        fence.clone(),
        events,
    ));
    // Events and the Lease have clients of their own, so that throttling one does not hold up the others.
    let event_client = transport::client(config.clone(), fence.clone())?;
    let election = lease.map(|lease| {
        transport::client(config, Fence::open())
            .map(|client| Arc::new(Election::new(client, lease, fence)))
    });
    let election = election.transpose()?;

    let mut background = JoinSet::new();
    if let Some(address) = listen {
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}"))?;
        info!("listening on {}", listener.local_addr()?);
        background.spawn(admin::serve(listener, controller.clone(), election.clone()));
    }
    if let Some(election) = election.clone() {
        let controller = controller.clone();
        background.spawn(async move {
            election
                .run(|| controller.unready().is_none(), &controller.nudge)
                .await
        });
    }
    background.spawn(follow_cluster(
        client.clone(),
        controller.clone(),
        namespaces,
        restrictions,
    ));

    let (stop, drained) = (CancellationToken::new(), CancellationToken::new());
    let work = async {
        controller.work(concurrency, &stop).await;
        drained.cancel();
    };
    let deadline = async {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        info!("stopping");
        stop.cancel();
        sleep(DRAIN).await;
    };
    tokio::select! {
        _ = futures::future::join(work, outbox.deliver(&event_client, &controller.metrics, drained.cancelled())) => {}
        () = deadline => {}
    }
    background.shutdown().await;
    // A write that got no answer may still land. It names a resourceVersion, so it cannot undo a later one.
    if let Some(election) = election
        && !matches!(timeout(DRAIN, election.resign()).await, Ok(Ok(())))
    {
        warn!("could not release the Lease; it will run out");
    }
    Ok(())
}

/// Probes for ever. A failed probe changes nothing.
async fn follow_cluster(
    client: Client,
    controller: Arc<Controller>,
    namespaces: Namespaces,
    restrictions: Restrictions,
) {
    let mut readiness = Readiness::default();
    let mut current: Option<(Served, Capabilities)> = None;
    let mut watches = Watches::new();
    let (mut failures, mut revision) = (0, 0);
    let mut complaint = None;
    loop {
        let probe = async {
            readiness.check(&client).await?;
            discovery::probe(&client, current.as_ref().map(|(served, _)| served)).await
        };
        let served = match probe.await {
            Ok(served) => served,
            Err(error) => {
                if complaint.replace(std::mem::discriminant(&error))
                    != Some(std::mem::discriminant(&error))
                {
                    warn!("{error}; trying again");
                }
                failures += 1;
                sleep(backoff(failures, Duration::from_secs(1))).await;
                continue;
            }
        };
        failures = 0;
        let was_down = complaint.take().is_some();
        if was_down {
            info!("the API server is answering");
        }
        let capabilities = served.capabilities(&restrictions);
        let earlier = current.as_ref().map(|(_, capabilities)| capabilities);
        let has_changed = earlier != Some(&capabilities);
        // A watch that was opened while the server was starting can hang for many seconds, so none is trusted.
        let afresh = was_down || controller.has_gone_back(&mut revision).await;
        if has_changed || afresh {
            controller.follow(&capabilities, &namespaces, afresh, &mut watches);
        }
        if has_changed {
            announce(
                &capabilities,
                earlier,
                restrictions.has_teams,
                discovery::server_version(&client).await,
            );
        }
        controller.probed.send_replace(());
        controller.state.lock().fights.forget_quiet();
        controller.state.lock().task_fights.forget_quiet();
        let every = if capabilities.missing(Kind::FunctionIngress).is_some() {
            PROBE_IDLE_EVERY
        } else {
            PROBE_EVERY
        };
        current = Some((served, capabilities));
        // However many ask at once, probes do not run back to back.
        sleep(Duration::from_millis(100)).await;
        let _ = timeout(every, controller.probe_wanted.notified()).await;
    }
}

fn announce(
    new: &Capabilities,
    old: Option<&Capabilities>,
    has_teams: bool,
    version: Option<semver::Version>,
) {
    let (used, unused): (Vec<_>, Vec<_>) = Kind::ALL
        .into_iter()
        .filter(|&kind| kind.about().feature.is_some() && kind != Kind::FormerMiddleware)
        .filter(|kind| has_teams || !kind.is_for_teams())
        .partition(|&kind| new.api_version(kind).is_some());
    let names = |kinds: Vec<Kind>| {
        kinds
            .into_iter()
            .map(Kind::name)
            .collect::<Vec<_>>()
            .join(",")
    };
    let kubernetes = version.map(|version| version.to_string());
    info!(
        kubernetes,
        ingress = new.api_version(Kind::Ingress),
        with = names(used),
        without = names(unused),
        "discovered"
    );

    for kind in Kind::ALL.into_iter().filter(|kind| kind.is_required()) {
        if let Some(why) = new
            .missing(kind)
            .filter(|why| old.is_none_or(|old| old.missing(kind).as_ref() != Some(why)))
        {
            error!("waiting: {why}");
        }
    }
    if let Some(why) = new.missing(Kind::DomainGrant).filter(|_| has_teams)
        && old.is_none_or(|old| old.missing(Kind::DomainGrant).is_none())
    {
        warn!("going without teams' new routes: {why}");
    }
    let lacks_status =
        |of: &Capabilities| of.missing(Kind::FunctionIngress).is_none() && !of.has_status;
    if lacks_status(new) && !old.is_some_and(lacks_status) {
        warn!(
            "going without status and the newer fields, as the CRD is an earlier one; problems show as Events. To get them, {APPLY}"
        );
    }
}
