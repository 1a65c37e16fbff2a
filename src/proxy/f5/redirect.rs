//! The redirect to HTTPS. It goes on the Ingress that has the host: a route's own, or else the master.

use super::annotations::DOMAIN;
use crate::model::ValidSpec;
use crate::proxy::Draft;

/// The annotation was renamed in 5.4, so both names are written.
pub fn spell(spec: &ValidSpec, draft: &mut Draft) {
    if let Some(redirect) = spec.redirect() {
        draft.suggest(DOMAIN, "ssl-redirect", redirect);
        draft.suggest("ingress.kubernetes.io", "ssl-redirect", redirect);
    }
}
