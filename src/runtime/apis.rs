//! The APIs through which one plan is written, and the checks on what they answer.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::call_failure::CallFailure;
use super::difference::first_difference;
use crate::api::{Kind, Object};
use crate::kube::ObjectApi;

/// The APIs as they were when a plan was made.
pub struct Apis {
    /// Each kind's API, in the version that the plan was made for.
    versions: BTreeMap<Kind, Arc<dyn ObjectApi>>,
    /// How many lists had begun.
    pub listings: u32,
}

impl Apis {
    pub fn new(versions: BTreeMap<Kind, Arc<dyn ObjectApi>>, listings: u32) -> Self {
        Self { versions, listings }
    }

    pub fn of(&self, kind: Kind) -> kube::Result<&dyn ObjectApi> {
        match self.versions.get(&kind) {
            Some(api) => Ok(api.as_ref()),
            None => Err(kube::Error::Service(
                format!("{} is not served", kind.name()).into(),
            )),
        }
    }

    /// Reads an owner from the server, and fails if it is going or has been replaced.
    ///
    /// An ownerReference to something that is gone gets the object collected, so the cache is not enough here:
    /// the collector's work on a deleted owner looks just like a lost reference or a lost object.
    pub async fn confirm_owner(&self, cached: &Object) -> Result<Object, CallFailure> {
        let read = async { self.of(cached.kind)?.get(&cached.key).await };
        let live = read
            .await
            .map_err(|error| CallFailure::new("read", cached, error))?;
        if live.meta.uid != cached.meta.uid || live.meta.terminating {
            return Err(CallFailure::to_read(cached, "it is being deleted"));
        }
        Ok(live)
    }

    /// Fails if an update changed nothing. A mutating webhook can undo an update on its way in, and the server then
    /// answers with the object as it was.
    pub fn check_stored(&self, old: &Object, new: &Object, stored: Object) -> kube::Result<Object> {
        if stored.meta.resource_version != old.meta.resource_version {
            return Ok(stored);
        }
        let field = first_difference(old, new, self.of(new.kind)?.api_version()).join(".");
        let message = format!(
            "the API server took the change to {field}, but did not store it; check for a mutating webhook"
        );
        Err(kube::Error::Api(
            kube::core::Status::failure(&message, "Invalid")
                .with_code(422)
                .boxed(),
        ))
    }
}
