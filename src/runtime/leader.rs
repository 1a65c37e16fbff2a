//! Leader election on a Lease.
//!
//! Clocks are never compared between machines. A leader may write for [`TERM`] from the moment that it *sent*
//! a renewal. A rival takes over once it has *seen* the Lease unchanged for the longer [`DURATION`]. Every
//! write of the Lease names its `resourceVersion`, so only one rival wins.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tracing::{info, warn};

use crate::api::Key;
use crate::kube::transport::{Fence, Late, code, words};

/// How long our Lease lasts after a renewal.
const DURATION: Duration = Duration::from_secs(15);
/// How long a leader may write after it has sent a renewal.
const TERM: Duration = Duration::from_secs(10);
pub const RENEW_EVERY: Duration = Duration::from_secs(2);
const POLL_EVERY: Duration = Duration::from_millis(750);
/// How long one round may take. This is short enough for a second try within the term.
pub const ROUND_DEADLINE: Duration = Duration::from_secs(4);
/// How much longer a replica that cannot serve waits for a free Lease.
const HANDICAP: Duration = Duration::from_secs(3);
/// A leader that has been unable to serve for this long gives the others a chance.
const LONGEST_UNABLE: Duration = Duration::from_secs(60);

/// How long a Lease lasts after a renewal.
pub fn duration_of(spec: &LeaseSpec) -> Duration {
    match spec.lease_duration_seconds {
        Some(seconds) => Duration::from_secs(seconds.unsigned_abs().into()),
        None => DURATION,
    }
}

/// This replica's part in the election. The fence is open while it leads.
pub struct LeaderElection {
    api: Api<Lease>,
    lease: Key,
    identity: String,
    fence: Fence,
    /// Why the last round failed. The text is empty until the first round has ended.
    trouble: Mutex<Option<String>>,
}

/// The Lease's spec as it was last read, and when it was first seen so.
struct SeenLease {
    spec: Option<LeaseSpec>,
    since: Instant,
}

impl SeenLease {
    fn note(&mut self, lease: &Lease) {
        let spec = lease.spec.clone().unwrap_or_default();
        if self.spec.as_ref() != Some(&spec) {
            self.spec = Some(spec);
            self.since = Instant::now();
        }
    }

    fn holder(&self) -> Option<&str> {
        self.spec.as_ref()?.holder_identity.as_deref()
    }

    /// How long the spec has to stay unchanged before a rival may take the Lease.
    fn lasts(&self) -> Duration {
        match &self.spec {
            Some(spec) if !matches!(self.holder(), None | Some("")) => duration_of(spec),
            _ => Duration::ZERO,
        }
    }
}

impl LeaderElection {
    /// Prepares to campaign for `lease`. `client` must not be behind the fence.
    pub fn new(client: Client, lease: Key, fence: Fence) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "ingress-operator".into());
        Self {
            api: Api::namespaced(client, lease.namespace()),
            lease,
            identity: format!("{host}_{:08x}", fastrand::u32(..)),
            fence,
            trouble: Mutex::new(Some(String::new())),
        }
    }

    /// Why the Lease cannot be used, if it cannot.
    pub fn unready(&self) -> Option<String> {
        let trouble = self.trouble.lock();
        Some(format!(
            "cannot use Lease {}: {}",
            self.lease,
            trouble.as_ref()?
        ))
    }

    /// Campaigns for ever, and tells `elected` of each renewal. A replica that cannot serve lets one that can go
    /// first. It still leads if there is none, as someone has to say in the status what is wrong.
    pub async fn run(&self, can_serve: impl Fn() -> bool, elected: &Notify) {
        let mut last_able = Instant::now();
        let mut seen = SeenLease {
            spec: None,
            since: Instant::now(),
        };
        let mut was_leader = false;
        let mut known_holder = None;
        loop {
            let is_able = can_serve();
            if is_able || !was_leader {
                last_able = Instant::now();
            } else if last_able.elapsed() > LONGEST_UNABLE {
                let _ = timeout(ROUND_DEADLINE, self.resign()).await;
            }
            let handicap = if is_able { Duration::ZERO } else { HANDICAP };
            let trouble = match timeout(ROUND_DEADLINE, self.round(&mut seen, handicap)).await {
                Ok(Ok(())) => None,
                Ok(Err(error)) if code(&error) == Some(409) => None,
                Ok(Err(error)) => Some(words(&error)),
                Err(_) => Some(Late.to_string()),
            };
            self.note_trouble(trouble);

            let is_leader = self.fence.is_open();
            if is_leader && !was_leader {
                info!(identity = self.identity, "leading");
            } else if was_leader && !is_leader {
                warn!(identity = self.identity, "no longer leading");
            }
            if is_leader {
                elected.notify_one();
            } else if seen.holder() != known_holder.as_deref() {
                self.log_standing_by(&seen);
            }
            was_leader = is_leader;
            known_holder = seen.holder().map(String::from);

            let interval = if is_leader {
                RENEW_EVERY
            } else {
                POLL_EVERY.mul_f64(1.0 - fastrand::f64() / 4.0)
            };
            sleep(interval).await;
        }
    }

    /// Keeps the result of a round for `/readyz`, and logs the first failure of several in a row.
    fn note_trouble(&self, trouble: Option<String>) {
        let earlier = std::mem::replace(&mut *self.trouble.lock(), trouble.clone());
        if let Some(trouble) = trouble
            && matches!(earlier.as_deref(), None | Some(""))
        {
            warn!("cannot use Lease {}: {trouble}", self.lease);
        }
    }

    fn log_standing_by(&self, seen: &SeenLease) {
        if let Some(other) = seen.holder()
            && !other.is_empty()
            && other != self.identity
        {
            info!(
                "standing by and writing nothing, because the operator {other:?} holds Lease {}",
                self.lease
            );
        }
    }

    /// Reads the Lease, and renews it if it is ours, or takes it if it has been free for as long as `handicap`.
    async fn round(&self, seen: &mut SeenLease, handicap: Duration) -> kube::Result<()> {
        let name = self.lease.name();
        let found = self.api.get_opt(name).await?;
        // A Lease that was deleted goes on counting as last seen: its holder does not know yet.
        if let Some(lease) = &found {
            seen.note(lease);
        }
        if !self.is_holder(seen) && seen.since.elapsed() < handicap + seen.lasts() {
            self.fence.move_to(Instant::now());
            return Ok(());
        }

        let spec = Some(self.next_spec(seen));
        let params = PostParams::default();
        let sent = Instant::now();
        match found {
            Some(lease) => {
                self.api
                    .replace(name, &params, &Lease { spec, ..lease })
                    .await?
            }
            None => {
                let metadata = ObjectMeta {
                    name: Some(name.into()),
                    ..ObjectMeta::default()
                };
                self.api.create(&params, &Lease { metadata, spec }).await?
            }
        };
        self.fence.move_to(sent + TERM);
        Ok(())
    }

    fn is_holder(&self, seen: &SeenLease) -> bool {
        seen.holder() == Some(self.identity.as_str())
    }

    /// The spec with which this replica renews the Lease, or takes it over.
    fn next_spec(&self, seen: &SeenLease) -> LeaseSpec {
        let old = seen.spec.clone().unwrap_or_default();
        let is_renewal = self.is_holder(seen);
        let now = Some(MicroTime(Timestamp::now()));
        let transitions = match old.lease_transitions {
            None => 0,
            Some(count) if is_renewal => count,
            Some(count) => count.saturating_add(1),
        };
        LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: DURATION.as_secs().try_into().ok(),
            acquire_time: if is_renewal {
                old.acquire_time
            } else {
                now.clone()
            },
            renew_time: now,
            lease_transitions: Some(transitions),
            ..LeaseSpec::default()
        }
    }

    /// Lets a standby take over at once. If this fails, the Lease runs out instead.
    pub async fn resign(&self) -> kube::Result<()> {
        self.fence.move_to(Instant::now());
        let Some(mut lease) = self.api.get_opt(self.lease.name()).await? else {
            return Ok(());
        };
        if let Some(spec) = &mut lease.spec
            && spec.holder_identity.as_ref() == Some(&self.identity)
        {
            spec.holder_identity = None;
            self.api
                .replace(self.lease.name(), &PostParams::default(), &lease)
                .await?;
            info!("released the Lease");
        }
        Ok(())
    }
}
