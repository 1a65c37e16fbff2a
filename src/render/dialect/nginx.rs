//! ingress-nginx, and AKS app routing, which runs it.
//!
//! One rewrite turns every path on its host into an unanchored regex, and the longest text is tried first. So a
//! prefix is `/a/(.*)` and `/a$(.*)`: unlike `/a(/|$)(.*)` they sort by the mount's length, and leave the rest
//! in `$1`, where users' own `rewrite-target`s expect it.

use super::{Dialect, Draft, Job, Paths, access};
use crate::capabilities::Kind;
use crate::model::{Labels, Mount, PathType, Route, annotation, collapse, escape};
use crate::world::Claim;

const DOMAIN: &str = "nginx.ingress.kubernetes.io";
const REWRITE_TARGET: &str = "nginx.ingress.kubernetes.io/rewrite-target";

pub static DIALECT: Dialect = Dialect {
    name: "nginx",
    controllers: &[
        "k8s.io/ingress-nginx",
        "webapprouting.kubernetes.azure.com/nginx",
        "approuting.kubernetes.azure.com",
    ],
    class: Some("nginx"),
    rewrite_keys: Some(&[REWRITE_TARGET, "nginx.ingress.kubernetes.io/configuration-snippet"]),
    splits_hosts: |_| false,
    write,
};

pub fn is_canary(dialect: &str, annotations: &Labels) -> bool {
    dialect == DIALECT.name && annotation::is_true(annotations, "nginx.ingress.kubernetes.io/canary")
}

pub fn uses_regexes(annotations: &Labels) -> bool {
    annotations.contains_key(REWRITE_TARGET)
}

fn write(job: &Job, draft: &mut Draft) -> Result<(), String> {
    match &job.route.target {
        Some(_) if !job.site.rewrite => draft.paths = job.as_typed(),
        Some(target) => {
            // The user's own is for the top-level route, or for those that bypass the gateway.
            if job.route.index.is_some() {
                draft.annotations.remove(REWRITE_TARGET);
            }
            if draft.annotations.get(REWRITE_TARGET).is_some_and(|own| !access::names_a_function(own)) {
                draft
                    .warnings
                    .push(format!("{REWRITE_TARGET} names no function, so it can publish the gateway's own pages"));
            }
            if !draft.annotations.contains_key(REWRITE_TARGET) {
                job.check_capture(draft);
            }
            draft.suggest(DOMAIN, "rewrite-target", format!("{target}/$1"));
            draft.paths = regexes(job);
        }
        None if bypass_needs_regexes(job) => {
            draft.suggest(DOMAIN, "use-regex", true);
            draft.paths = regexes(job);
        }
        None => draft.paths = job.as_typed(),
    }
    // Traefik's ingress-nginx provider names a router by the Ingress's collapsed name and the rule's position, so
    // `x.y` would lose its routers to `x-y`. Its rules go after as many empty ones as the other has.
    if let twin = collapse(&job.ingress_name)
        && twin != job.ingress_name
        && let Some(twin) = job.view.get(Kind::Ingress, &job.site.key.sibling(&twin)).found()
    {
        draft.empty_rules = twin.ingress().map_or(0, |spec| spec.rules.len());
    }
    if let Some(seconds) = job.site.timeout_seconds {
        draft.suggest(DOMAIN, "proxy-read-timeout", seconds);
        draft.suggest(DOMAIN, "proxy-send-timeout", seconds);
    }
    if let Some(redirect) = job.site.redirect() {
        draft.suggest(DOMAIN, "ssl-redirect", redirect);
        // `ssl-redirect` alone waits for the host to have a certificate of its own.
        draft.suggest(DOMAIN, "force-ssl-redirect", redirect);
    }
    Ok(())
}

fn regexes(job: &Job) -> Paths {
    let paths = match &job.route.mount {
        Mount::Regex(regex) => vec![regex.clone()],
        Mount::Prefix(path) if path.is_empty() || job.route.is_legacy() => vec![format!("{}/(.*)", escape(path))],
        Mount::Prefix(path) => vec![format!("{}/(.*)", escape(path)), format!("{}$(.*)", escape(path))],
        // A second anchor makes it longer than the same path of a Prefix, so it is tried first.
        Mount::Exact(path) if job.is_mounted(&Mount::Prefix(path.clone())) => vec![format!("{}$$(.*)", escape(path))],
        Mount::Exact(path) => vec![format!("{}$(.*)", escape(path))],
    };
    paths.into_iter().map(|path| (path, PathType::ImplementationSpecific)).collect()
}

fn bypass_needs_regexes(job: &Job) -> bool {
    let route = job.route;
    let host_has_regexes =
        || job.site.routes.iter().any(|route| route.target.is_some()) || job.others_claim(Claim::Rewrites);
    match route.path_type {
        _ if route.is_legacy() || matches!(route.mount, Mount::Regex(_)) => false,
        _ if route.mount.is_root() => false,
        Some(PathType::Exact) if !job.view.capabilities().has_path_type() => true,
        // As an unanchored regex, the path would match more than its type says.
        Some(PathType::Exact | PathType::Prefix) => host_has_regexes(),
        _ => {
            let hides = |above: &str| escape(above).len() + "/(.*)".len() >= route.mount.path().len();
            let is_free_form = |route: &Route| matches!(route.mount, Mount::Regex(_));
            (job.mount_above().is_some_and(hides) && host_has_regexes())
                || job.site.routes.iter().any(is_free_form)
                || job.others_claim(Claim::MatchesByRegex)
        }
    }
}
