//! Keeps this operator from writing while another renews a Lease that this one does not campaign for.
//!
//! As in the election, clocks are never compared between machines. A Lease counts as renewed until
//! it has been seen unchanged for its duration.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use kube::{Api, Client};
use tokio::time::{Instant, timeout};
use tracing::{debug, info, warn};

use super::Controller;
use super::leader::{RENEW_EVERY, ROUND_DEADLINE, duration_of};
use crate::api::Key;
use crate::kube::transport::{Late, code, words};

/// This is added to a Lease's duration, so that the holder's own standby takes over first.
const STANDBY_TIME: Duration = Duration::from_secs(5);

/// Unless it is forbidden, a Lease is asked for this many times before the operator goes on without.
const ATTEMPTS: u64 = 3;

/// What has been seen of one Lease.
struct ObservedLease {
    key: Key,
    api: Api<Lease>,
    /// Whether the Lease has been read, or been found unreadable on a server that answers.
    is_known: bool,
    /// How many reads have failed on a server that answers.
    failures: u64,
    /// The last spec that named a holder, and when it was first seen. A Lease that is released or
    /// deleted goes on counting as that, since a standby may be about to take it.
    renewal: Option<(LeaseSpec, Instant)>,
    /// The Lease counted as renewed after the last look, and the log has said so.
    was_held: bool,
}

/// Holds the controller's fence shut for as long as one of `leases` is renewed. It never returns.
pub async fn run(client: Client, leases: Vec<Key>, controller: Arc<Controller>) {
    let mut observed: Vec<_> = leases
        .into_iter()
        .map(|key| ObservedLease::new(&client, key))
        .collect();
    let mut health = controller.health.subscribe();
    loop {
        let is_server_up = health.borrow_and_update().is_synced;
        let mut must_wait = false;
        for lease in &mut observed {
            lease.look(is_server_up).await;
            lease.log_any_change();
            must_wait |= !lease.is_known || lease.holder().is_some();
        }
        controller.fence.hold(must_wait);
        if !must_wait {
            controller.nudge.notify_one();
        }
        // A change of health can mean that the server is back, so it is a reason to look at once.
        let _ = timeout(RENEW_EVERY, health.changed()).await;
    }
}

impl ObservedLease {
    fn new(client: &Client, key: Key) -> Self {
        let api = Api::namespaced(client.clone(), key.namespace());
        Self {
            key,
            api,
            is_known: false,
            failures: 0,
            renewal: None,
            was_held: false,
        }
    }

    /// Reads the Lease once.
    async fn look(&mut self, is_server_up: bool) {
        let answer = timeout(ROUND_DEADLINE, self.api.get_opt(self.key.name())).await;
        match answer.unwrap_or_else(|_| Err(Late.into())) {
            Ok(lease) => {
                self.is_known = true;
                if let Some(lease) = lease
                    && let Some(spec) = lease.spec
                {
                    self.note_renewal(spec);
                }
            }
            Err(error) if is_server_up => {
                self.failures += 1;
                let is_lasting = code(&error) == Some(403) || self.failures >= ATTEMPTS;
                if is_lasting && !self.is_known {
                    self.is_known = true;
                    debug!(
                        "going on without a look at Lease {}: {}",
                        self.key,
                        words(&error)
                    );
                }
            }
            // The holder cannot renew during an outage either, so that time does not count.
            Err(_) => {
                if self.was_held
                    && let Some((_, seen)) = &mut self.renewal
                {
                    *seen = Instant::now();
                }
            }
        }
    }

    /// Starts the time again if this spec names a holder and is not the last one that did.
    fn note_renewal(&mut self, spec: LeaseSpec) {
        let has_holder = spec
            .holder_identity
            .as_ref()
            .is_some_and(|holder| !holder.is_empty());
        if has_holder && self.renewal.as_ref().is_none_or(|(last, _)| *last != spec) {
            self.renewal = Some((spec, Instant::now()));
        }
    }

    /// The holder, for as long as the Lease counts as renewed.
    fn holder(&self) -> Option<&str> {
        let (spec, seen) = self.renewal.as_ref()?;
        if seen.elapsed() > duration_of(spec) + STANDBY_TIME {
            return None;
        }
        spec.holder_identity.as_deref()
    }

    fn log_any_change(&mut self) {
        match (self.holder(), self.was_held) {
            (Some(holder), false) => warn!(
                "writing nothing, because the operator {holder:?} holds Lease {}; stop that one, or if the \
                 two serve different namespaces, give this one a --lease-name of its own",
                self.key
            ),
            (None, true) => info!("nobody renews Lease {} any more", self.key),
            _ => {}
        }
        self.was_held = self.holder().is_some();
    }
}
