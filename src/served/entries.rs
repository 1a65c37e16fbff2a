//! Reads a route's entries: first as the API describes them, and then as one proxy differs from that.

use std::sync::Arc;

use super::{Entry, ParsedObject, Profile, Reader, http_route, ingress};
use crate::api::Object;

impl Entry {
    /// All of an Ingress's or an HTTPRoute's entries, as this proxy reads them.
    pub fn all_of(
        object: &Arc<Object>,
        parsed: &ParsedObject,
        profile: &'static Profile,
        reader: &Reader,
    ) -> Vec<Self> {
        let mut entries = ingress::entries(object, parsed, profile);
        entries.extend(http_route::entries(object, parsed, profile));
        for entry in &mut entries {
            entry.is_redirect_from = parsed.record.redirects;
            (reader.read)(entry);
            // A default back end gets only what no path matches.
            if entry.is_default {
                entry.rank_by(i64::MIN);
            }
        }
        entries
    }
}
