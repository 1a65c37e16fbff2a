//! The task that keeps a DomainGrant's status up to date.

use k8s_openapi::jiff::Timestamp;

use super::work::Work;
use crate::api::{Key, Kind};
use crate::cluster::View;
use crate::status;

/// Writes a grant's status, unless grants cannot be read for now.
pub(super) fn report(key: &Key, view: &View, now: Timestamp) -> Option<Work> {
    let object = view.get(Kind::DomainGrant, key).found()?;
    let status = status::of_grant(&object, view.grant(key)?, view.profiles(), now);
    if view.cannot_read(Kind::DomainGrant, "").is_some() {
        return Some(Work::default());
    }
    Some(Work::write_status(object, status))
}
