//! Asks the API server what it serves, again and again, and points the controller at that.

use std::sync::Arc;
use std::time::Duration;

use kube::Client;
use tokio::time::{sleep, timeout};
use tracing::{error, info, warn};

use super::Controller;
use super::follow::Watches;
use crate::api::function_ingress::APPLY;
use crate::api::{Capabilities, Kind};
use crate::cluster::{Namespaces, backoff};
use crate::kube::discovery::{self, Readiness};
use crate::kube::{Restrictions, ServedApis, connect};
use crate::proxy;

const PROBE_EVERY: Duration = Duration::from_secs(10);
/// How often to probe while there is nothing to do but wait for the CRD.
const PROBE_IDLE_EVERY: Duration = Duration::from_secs(2);

/// What a probe that succeeded has found.
struct ProbeAnswer {
    served: ServedApis,
    /// The probe before this one failed.
    was_down: bool,
}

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
    loop {
        let last_served = current.as_ref().map(|(served, _)| served);
        let ProbeAnswer { served, was_down } =
            probe_until_answered(&client, &mut readiness, last_served).await;
        let capabilities = served.capabilities(&restrictions);
        let earlier = current.as_ref().map(|(_, capabilities)| capabilities);
        let has_changed = earlier != Some(&capabilities);
        // A watch that was opened while the server was starting can hang for many seconds, so none is trusted.
        if has_changed || was_down {
            let connect = |kind, version| connect(&client, kind, version);
            controller.follow(connect, &capabilities, &namespaces, was_down, &mut watches);
        }
        if has_changed {
            let version = discovery::server_version(&client).await;
            log_discovered(&capabilities, &restrictions, version);
            log_newly_missing(&capabilities, earlier, &restrictions);
        }
        controller.probed.send_replace(());
        controller.state.lock().pass_fights.forget_quiet();
        controller.state.lock().task_fights.forget_quiet();
        let every = if capabilities.why_missing(Kind::FunctionIngress).is_some() {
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

/// Probes until the server answers. A failure is logged unless it is of the same sort as the one before.
async fn probe_until_answered(
    client: &Client,
    readiness: &mut Readiness,
    last_served: Option<&ServedApis>,
) -> ProbeAnswer {
    let mut failures = 0;
    let mut last_complaint = None;
    loop {
        let probe = async {
            readiness.check(client).await?;
            discovery::probe(client, last_served).await
        };
        let error = match probe.await {
            Ok(served) => {
                let was_down = last_complaint.is_some();
                if was_down {
                    info!("the API server is answering");
                }
                return ProbeAnswer { served, was_down };
            }
            Err(error) => error,
        };
        let complaint = Some(std::mem::discriminant(&error));
        if complaint != last_complaint {
            warn!("{error}; trying again");
        }
        last_complaint = complaint;
        failures += 1;
        sleep(backoff(failures, Duration::from_secs(1))).await;
    }
}

/// Logs the server's version, and which of the kinds that bring a feature it serves.
fn log_discovered(
    capabilities: &Capabilities,
    restrictions: &Restrictions,
    version: Option<semver::Version>,
) {
    let mut used = Vec::new();
    let mut unused = Vec::new();
    for &kind in proxy::kinds() {
        let brings_feature = kind.about().feature.is_some() && !kind.is_second_of_its_name();
        let is_wanted = restrictions.has_teams || !kind.is_for_teams();
        if !brings_feature || !is_wanted {
            continue;
        }
        match capabilities.api_version(kind) {
            Some(_) => used.push(kind.name()),
            None => unused.push(kind.name()),
        }
    }
    let kubernetes = version.map(|version| version.to_string());
    info!(
        kubernetes,
        ingress = capabilities.api_version(Kind::Ingress),
        with = used.join(","),
        without = unused.join(","),
        "discovered"
    );
}

/// Logs what the operator has to wait for or go without, unless that was so under the `old` capabilities too.
fn log_newly_missing(new: &Capabilities, old: Option<&Capabilities>, restrictions: &Restrictions) {
    for &kind in proxy::kinds() {
        if kind.is_required()
            && let Some(why) = new.why_missing(kind)
            && old.is_none_or(|old| old.why_missing(kind).as_ref() != Some(&why))
        {
            error!("waiting: {why}");
        }
    }
    if restrictions.has_teams
        && let Some(why) = new.why_missing(Kind::DomainGrant)
        && old.is_none_or(|old| old.why_missing(Kind::DomainGrant).is_none())
    {
        warn!("going without teams' new routes: {why}");
    }
    if has_earlier_crd(new) && !old.is_some_and(has_earlier_crd) {
        warn!(
            "going without status and the newer fields, as the CRD is an earlier one; problems show as Events. To get them, {APPLY}"
        );
    }
}

fn has_earlier_crd(capabilities: &Capabilities) -> bool {
    capabilities.why_missing(Kind::FunctionIngress).is_none() && !capabilities.has_status
}
