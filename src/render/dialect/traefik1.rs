//! Traefik 1.7, which k3s shipped up to 1.20. It ignores `pathType`.
//!
//! Its `rewrite-target` joins the target and the rest with no slash, which can name another function. A
//! `request-modifier` does as it is told, but may hold no second colon.

use super::traefik::{DOMAIN, priority, template};
use super::{Dialect, Draft, Job, Rewrite};
use crate::model::{Mount, PathType, escape};

pub static DIALECT: Dialect = Dialect {
    name: "traefik1",
    controllers: &[],
    class: None,
    rewrite_keys: Some(&[
        "traefik.ingress.kubernetes.io/rewrite-target",
        "traefik.ingress.kubernetes.io/request-modifier",
        "ingress.kubernetes.io/rewrite-target",
        "ingress.kubernetes.io/request-modifier",
    ]),
    splits_hosts: |job| job.route.target.is_some() || job.route.path_type.is_some(),
    write,
};

fn write(job: &Job, draft: &mut Draft) -> Result<(), String> {
    let mount = &job.route.mount;
    match job.rewrite() {
        Rewrite::Ours(target) => {
            if mount.path().contains(':') {
                return Err("Traefik 1.7 cannot rewrite a path with a colon in it; choose another path".into());
            }
            let modifier = match mount {
                root if root.is_root() => format!("AddPrefix: {target}"),
                Mount::Exact(_) => format!("ReplacePath: {target}"),
                other => format!("ReplacePathRegex: (?s)^({})?(/.*)?$ {target}$2", escape(other.path())),
            };
            draft.require(DOMAIN, "request-modifier", modifier)?;
            whole_segments(job, draft)?;
        }
        Rewrite::None if job.route.path_type.is_some() => whole_segments(job, draft)?,
        Rewrite::None | Rewrite::Theirs => draft.paths = job.as_typed_plain(),
    }
    if job.site.redirect() == Some(true) {
        // Unlike `ssl-redirect`, this restores the path that was asked for.
        draft.suggest(DOMAIN, "redirect-entry-point", "https");
    }
    if job.site.timeout_seconds.is_some() {
        job.cannot_set("spec.timeout", draft);
    }
    Ok(())
}

fn whole_segments(job: &Job, draft: &mut Draft) -> Result<(), String> {
    job.native()?;
    let mount = &job.route.mount;
    let (rule, path) = if mount.is_root() { ("PathPrefix", "/".into()) } else { ("Path", template(mount)) };
    draft.paths = vec![(path, PathType::ImplementationSpecific)];
    draft.suggest(DOMAIN, "rule-type", rule);
    // The default counts the modifier too, so a long function name would outrank a longer mount. 1.7's rules
    // are this much shorter than 2's.
    let is_named = job.hosts.iter().all(|host| !host.is_any() && !host.is_wildcard());
    draft.suggest(DOMAIN, "priority", priority(job) - if is_named { 9 } else { 0 });
    Ok(())
}
