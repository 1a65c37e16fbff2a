//! Noticing that the API server drops an HTTPRoute's timeouts.
//!
//! Gateway API 1.0 and 1.1 drop them without a word, and nothing but a write tells those from later releases. So the
//! record notes each try.

use crate::api::gateway::HttpRouteRule;
use crate::api::{Object, Spec};
use crate::model::{Record, Report, WantedObject, Warning};

/// Notes a try to add timeouts to `old`. If the server took nothing from the same try before, this leaves them out of
/// `wanted`, with a warning.
pub fn leave_out_if_dropped(old: &Object, wanted: &mut WantedObject, report: &mut Report) {
    let (Some(stored), Spec::HttpRoute(spec)) = (old.http_route(), &mut wanted.object.spec) else {
        return;
    };
    let Some(timeout) = first_timeout(&spec.rules) else {
        return;
    };
    let last_try = Record::of(old).and_then(|record| record.timeouts_added);
    if first_timeout(&stored.rules).is_some() {
        wanted.record.timeouts_added = last_try;
        return;
    }
    let this_try = Some((timeout, old.meta.generation));
    if this_try == last_try {
        for rule in &mut spec.rules {
            rule.timeouts = None;
        }
        report.warn(Warning::TimeoutsDropped);
    }
    wanted.record.timeouts_added = this_try;
}

fn first_timeout(rules: &[HttpRouteRule]) -> Option<String> {
    rules.iter().find_map(|rule| rule.timeouts.clone()?.request)
}
