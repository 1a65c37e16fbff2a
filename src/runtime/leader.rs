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

const DURATION: Duration = Duration::from_secs(15);
const TERM: Duration = Duration::from_secs(10);
pub const RENEW_EVERY: Duration = Duration::from_secs(2);
const POLL_EVERY: Duration = Duration::from_millis(750);
/// Short enough for a second try within the term.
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

pub struct Election {
    api: Api<Lease>,
    lease: Key,
    identity: String,
    fence: Fence,
    /// Why the last round failed.
    trouble: Mutex<Option<String>>,
}

impl Election {
    /// `client` must not be behind the fence.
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

    pub fn unready(&self) -> Option<String> {
        self.trouble
            .lock()
            .as_ref()
            .map(|trouble| format!("cannot use Lease {}: {trouble}", self.lease))
    }

    /// Campaigns for ever, and tells `elected` of each renewal. A replica that cannot serve lets one that can go
    /// first. It still leads if there is none, as someone has to say in the status what is wrong.
    pub async fn run(&self, can_serve: impl Fn() -> bool, elected: &Notify) {
        let mut last_able = Instant::now();
        let mut seen = (None, Instant::now());
        let mut was_leader = false;
        let mut known_leader = None;
        loop {
            let handicap = if can_serve() {
                Duration::ZERO
            } else {
                HANDICAP
            };
            if handicap.is_zero() || !was_leader {
                last_able = Instant::now();
            } else if last_able.elapsed() > LONGEST_UNABLE {
                let _ = timeout(ROUND_DEADLINE, self.resign()).await;
            }
            let trouble = match timeout(ROUND_DEADLINE, self.round(&mut seen, handicap)).await {
                Ok(Ok(())) => None,
                Ok(Err(error)) if code(&error) == Some(409) => None,
                Ok(Err(error)) => Some(words(&error)),
                Err(_) => Some(Late.to_string()),
            };
            let is_news = std::mem::replace(&mut *self.trouble.lock(), trouble.clone())
                .is_none_or(|old| old.is_empty());
            if let Some(trouble) = trouble.filter(|_| is_news) {
                warn!("cannot use Lease {}: {trouble}", self.lease);
            }
            let is_leader = self.fence.is_open();
            match (std::mem::replace(&mut was_leader, is_leader), is_leader) {
                (false, true) => info!(identity = self.identity, "leading"),
                (true, false) => warn!(identity = self.identity, "no longer leading"),
                _ => {}
            }
            if is_leader {
                elected.notify_one();
            }
            let leader = seen
                .0
                .as_ref()
                .and_then(|spec| spec.holder_identity.clone());
            if let Some(other) = &leader
                && leader != known_leader
                && !is_leader
                && ![self.identity.as_str(), ""].contains(&other.as_str())
            {
                info!(
                    "standing by and writing nothing, because the operator {other:?} holds Lease {}",
                    self.lease
                );
            }
            known_leader = leader;
            sleep(if is_leader {
                RENEW_EVERY
            } else {
                POLL_EVERY.mul_f64(1.0 - fastrand::f64() / 4.0)
            })
            .await;
        }
    }

    /// `seen` is the Lease's spec, and when it was first seen so.
    async fn round(
        &self,
        seen: &mut (Option<LeaseSpec>, Instant),
        handicap: Duration,
    ) -> kube::Result<()> {
        let found = self.api.get_opt(self.lease.name()).await?;
        // A Lease that was deleted goes on counting as last seen: its holder does not know yet.
        if let Some(spec) = found
            .as_ref()
            .map(|lease| lease.spec.clone().unwrap_or_default())
            && seen.0.as_ref() != Some(&spec)
        {
            *seen = (Some(spec), Instant::now());
        }
        let old = seen.0.clone().unwrap_or_default();
        let holder = old.holder_identity.as_deref().unwrap_or_default();
        let is_ours = holder == self.identity;
        let lasts = duration_of(&old);
        if !is_ours
            && seen.1.elapsed()
                < handicap
                    + if holder.is_empty() {
                        Duration::ZERO
                    } else {
                        lasts
                    }
        {
            self.fence.move_to(Instant::now());
            return Ok(());
        }

        let now = Some(MicroTime(Timestamp::now()));
        let spec = Some(LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: DURATION.as_secs().try_into().ok(),
            acquire_time: if is_ours {
                old.acquire_time
            } else {
                now.clone()
            },
            renew_time: now,
            lease_transitions: Some(
                old.lease_transitions
                    .map_or(0, |count| count.saturating_add((!is_ours).into())),
            ),
            ..LeaseSpec::default()
        });
        let sent = Instant::now();
        match found {
            Some(lease) => {
                self.api
                    .replace(
                        self.lease.name(),
                        &PostParams::default(),
                        &Lease { spec, ..lease },
                    )
                    .await?
            }
            None => {
                let metadata = ObjectMeta {
                    name: Some(self.lease.name().into()),
                    ..ObjectMeta::default()
                };
                self.api
                    .create(&PostParams::default(), &Lease { metadata, spec })
                    .await?
            }
        };
        self.fence.move_to(sent + TERM);
        Ok(())
    }

    /// Lets a standby take over at once. If this fails, the Lease runs out instead.
    pub async fn resign(&self) -> kube::Result<()> {
        self.fence.move_to(Instant::now());
        let Some(mut lease) = self.api.get_opt(self.lease.name()).await? else {
            return Ok(());
        };
        if let Some(spec) = lease
            .spec
            .as_mut()
            .filter(|spec| spec.holder_identity.as_ref() == Some(&self.identity))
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
