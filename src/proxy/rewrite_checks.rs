//! Checks that nothing but the route's own rewrite decides its path: no annotation that was added by hand, and none
//! that a Gateway would ignore or apply on top.

use super::unknown;
use crate::api::{Labels, Object, annotation};
use crate::model::{Obstacle, Record, Report, ValidSpec, Warning};
use crate::served::{Profile, Purpose};

/// Warns of a spec that has `rewrite: false`, and no annotation that could do the rewriting instead.
pub fn warn_if_nothing_rewrites(spec: &ValidSpec, report: &mut Report) {
    if !spec.rewrite
        && uses_gateway(spec)
        && spec.annotations.keys().all(|key| key == annotation::CLASS)
    {
        report.warn(Warning::NothingRewrites);
    }
}

/// Refuses an Ingress to which someone has added a rewrite. Other people's annotations are kept, and a rewrite under a
/// key that is not among those `written` could beat ours.
pub fn check_rewrite_by_hand(
    proxy: &Profile,
    old: &Object,
    written: &Labels,
) -> Result<(), Obstacle> {
    let added = Record::of(old).unwrap_or_default().added_by_hand(old);
    for key in added.keys() {
        if proxy.purpose_of(key) == Some(Purpose::Rewrite) && !written.contains_key(key) {
            return Err(Obstacle::RewriteByHand {
                key: key.to_string(),
                object: old.to_string(),
            });
        }
    }
    Ok(())
}

/// Refuses to write a script in the place of one that someone has added to an Ingress of ours. That may hold a guard.
pub fn check_script_by_hand(
    proxy: &Profile,
    old: &Object,
    written: &Labels,
) -> Result<(), Obstacle> {
    let Some(record) = Record::of(old) else {
        return Ok(());
    };
    for (key, value) in &record.added_by_hand(old) {
        if let Some(script @ Purpose::Script(_)) = proxy.purpose_of(key)
            && let Some((our_key, our_script)) = proxy.annotation_for(script, written)
            && !our_script.contains(value.trim())
        {
            return Err(Obstacle::ScriptByHand {
                key: key.to_string(),
                object: old.to_string(),
                ours: our_key.to_string(),
            });
        }
    }
    Ok(())
}

/// Refuses a spec that has a rewrite of its own, since on a Gateway the rewrite is always ours.
pub fn check_for_gateway(spec: &ValidSpec, proxy: &Profile) -> Result<(), Obstacle> {
    if !uses_gateway(spec) {
        return Ok(());
    }
    if let Some((key, _)) = proxy.rewrites(&spec.annotations).next() {
        return Err(Obstacle::SecondRewrite {
            key: key.to_string(),
            proxy: proxy.title,
        });
    }
    for (key, value) in &spec.annotations {
        if unknown::is_rewrite(key, value) {
            return Err(Obstacle::RewriteLostOnGateway {
                key: key.to_string(),
            });
        }
    }
    if !spec.rewrite {
        return Err(Obstacle::OwnRewriteOnGateway);
    }
    Ok(())
}

/// Whether any route goes through the OpenFaaS gateway.
fn uses_gateway(spec: &ValidSpec) -> bool {
    spec.routes.iter().any(|route| route.target.is_some())
}
