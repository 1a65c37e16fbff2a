//! Asks the API server what it serves, again and again, and points the controller at that.

use std::sync::Arc;
use std::time::Duration;

use kube::Client;
use tokio::time::{sleep, timeout};
use tracing::{error, info, warn};

use super::{Controller, Watches};
use crate::api::function_ingress::APPLY;
use crate::api::{Capabilities, Kind};
use crate::cluster::Namespaces;
use crate::cluster::backoff;
use crate::kube::discovery::{self, Readiness};
use crate::kube::{Restrictions, ServedApis, connect};
use crate::proxy;

const PROBE_EVERY: Duration = Duration::from_secs(10);
/// While there is nothing to do but wait for the CRD.
const PROBE_IDLE_EVERY: Duration = Duration::from_secs(2);

/// Probes for ever. A failed probe changes nothing.
pub async fn run(
    client: Client,
    controller: Arc<Controller>,
    namespaces: Namespaces,
    restrictions: Restrictions,
) {
    let mut readiness = Readiness::default();
    let mut current: Option<(ServedApis, Capabilities)> = None;
    let mut watches = Watches::new();
    let mut failures = 0;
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
        if has_changed || was_down {
            let connect = |kind, version| connect(&client, kind, version);
            controller.follow(connect, &capabilities, &namespaces, was_down, &mut watches);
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
    let (used, unused): (Vec<_>, Vec<_>) = proxy::kinds()
        .iter()
        .copied()
        .filter(|&kind| kind.about().feature.is_some() && !kind.is_second_of_its_name())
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

    for kind in proxy::kinds()
        .iter()
        .copied()
        .filter(|kind| kind.is_required())
    {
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
