//! The HAProxy Ingress project's controller. `rewrite-target` replaces the text of the path that matched.
//!
//! A Prefix matches whole segments on a named host, but any text on a wildcard one, so it is written in two parts.

use super::{Dialect, Draft, Job, Rewrite};
use crate::model::Mount;

const DOMAIN: &str = "haproxy-ingress.github.io";

pub static DIALECT: Dialect = Dialect {
    name: "haproxy-ingress",
    controllers: &["haproxy-ingress.github.io/controller"],
    class: None,
    rewrite_keys: Some(&[
        "haproxy-ingress.github.io/rewrite-target",
        "ingress.kubernetes.io/rewrite-target",
        "haproxy-ingress.github.io/config-backend",
    ]),
    // A Prefix leaves its bare path to an Exact route, but only on the hosts that have that.
    splits_hosts: |job| matches!(&job.route.mount, Mount::Prefix(path) if job.is_mounted(&Mount::Exact(path.clone()))),
    write,
};

fn write(job: &Job, draft: &mut Draft) -> Result<(), String> {
    draft.paths = match job.rewrite() {
        Rewrite::Ours(target) => {
            draft.require(DOMAIN, "rewrite-target", target.into())?;
            job.segments()?
        }
        Rewrite::None => job.bypass(Job::segments)?,
        Rewrite::Theirs => job.as_typed(),
    };
    if let Some(seconds) = job.site.timeout_seconds {
        draft.suggest(DOMAIN, "timeout-server", format!("{seconds}s"));
        if job.route.target.is_some() {
            draft.warnings.push("HAProxy Ingress has one timeout for the gateway's Service: the oldest Ingress's spec.timeout applies to every function".into());
        }
    }
    if let Some(redirect) = job.site.redirect() {
        draft.suggest(DOMAIN, "ssl-redirect", redirect);
    }
    Ok(())
}
