//! Traefik 2 and 3, which rewrite through Middleware objects.

use serde_json::{Value, json};

use super::{Dialect, Draft, Job, Paths, Rewrite};
use crate::capabilities::Kind;
use crate::model::{Mount, PathType, collapse, derived_name, escape};
use crate::object::{Key, Object, Spec, items, text};
use crate::render::ingress::route_name;
use crate::world::View;

pub const DOMAIN: &str = "traefik.ingress.kubernetes.io";
const MIDDLEWARES: &str = "traefik.ingress.kubernetes.io/router.middlewares";

pub static DIALECT: Dialect = Dialect {
    name: "traefik",
    controllers: &["traefik.io/ingress-controller"],
    class: Some("traefik"),
    rewrite_keys: Some(&[]),
    splits_hosts: |job| has_priority(job),
    write,
};

/// What a user's Middlewares do to the path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Keeps,
    /// One is defined where the operator cannot see, such as in a file.
    Unseen,
    Changes,
}

fn write(job: &Job, draft: &mut Draft) -> Result<(), String> {
    let listed = draft.annotations.remove(MIDDLEWARES).unwrap_or_default();
    let mut list: Vec<String> =
        listed.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect();
    let blind = job.view.blind_to(Kind::Middleware, job.site.key.namespace());
    let effect = match &blind {
        Some(_) if !list.is_empty() && can_trust(job) => {
            draft
                .warnings
                .push(format!("{MIDDLEWARES} is trusted to rewrite the path, because Middlewares cannot be read"));
            Effect::Changes
        }
        _ => list.iter().map(|name| effect_of(name, job.view, 0)).max().unwrap_or(Effect::Keeps),
    };
    let rewrite = match job.rewrite() {
        Rewrite::Ours(_) if effect == Effect::Changes && job.route.index.is_some() => {
            return Err(job.shared_rewrite(&format!("a Middleware in {MIDDLEWARES}")));
        }
        Rewrite::Ours(_) if effect == Effect::Changes => Rewrite::Theirs,
        other => other,
    };

    if job.site.redirect() == Some(true) && blind.is_some() {
        job.cannot_set("spec.tls.redirect", draft);
    } else if job.site.redirect() == Some(true) {
        let name = derived_name(job.site.key.name(), &[job.site.key.namespace(), "redirect"]);
        let redirect = add(job, draft, &name, json!({"redirectScheme": {"scheme": "https", "permanent": true}}));
        // After a rewrite, the redirect would show the rewritten path.
        list.insert(if effect == Effect::Keeps { list.len() } else { 0 }, redirect);
    }
    let is_segmented = job.site.rewrite && !job.route.mount.is_root() && !matches!(job.route.mount, Mount::Regex(_));
    draft.paths = match rewrite {
        Rewrite::Ours(target) => {
            if let Some(why) = blind {
                return Err(format!("Traefik rewrites through a Middleware, but {why}"));
            }
            for name in listed
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty() && effect_of(name, job.view, 0) == Effect::Unseen)
            {
                draft.warnings.push(format!(
                    "Middleware {name} cannot be found; create it or correct the name, or Traefik drops the route. \
                     If it is defined out of sight and rewrites the path, set rewrite: false"
                ));
            }
            let spec = rewriter(&job.route.mount, target, effect);
            list.push(add(job, draft, &route_name(job.site, job.route, "rewrite"), spec));
            segments(job, draft)?
        }
        Rewrite::None if job.route.path_type == Some(PathType::Exact) => segments(job, draft)?,
        Rewrite::None if job.route.path_type == Some(PathType::Prefix) && job.mount_above().is_some() => {
            segments(job, draft)?
        }
        // As text, `/s` would also match `/system`, which their Middleware may leave as it is.
        Rewrite::Theirs if is_segmented => segments(job, draft)?,
        Rewrite::None | Rewrite::Theirs => job.as_typed_plain(),
    };
    if !list.is_empty() {
        draft
            .annotations
            .insert(MIDDLEWARES.into(), if draft.middlewares.is_empty() { listed } else { list.join(",") });
    }
    if has_priority(job) && (is_segmented || !matches!((rewrite, job.route.path_type), (Rewrite::Theirs, None))) {
        draft.suggest(DOMAIN, "router.priority", priority(job));
    }
    if job.site.timeout_seconds.is_some() {
        job.cannot_set("spec.timeout", draft);
    }
    Ok(())
}

/// Whether a list that cannot be checked is taken to rewrite. Not by accident, and not once we have seen that it
/// does not: the Ingress would lose the only rewrite that it has.
fn can_trust(job: &Job) -> bool {
    let ours = route_name(job.site, job.route, "rewrite");
    let earlier =
        job.view.own(Kind::Ingress, &job.ingress_name).and_then(|ingress| ingress.meta.annotations.get(MIDDLEWARES));
    job.view.capabilities().served.versions(Kind::Middleware).next().is_some()
        && job.view.failing(Kind::Middleware).is_none()
        && earlier.is_none_or(|list| !list.contains(&ours))
}

/// Each form matches every path, so nothing gets through unrewritten, even while an edit is half applied.
fn rewriter(mount: &Mount, target: &str, earlier: Effect) -> Value {
    let mut strip = escape(mount.path().trim_end_matches('/'));
    if earlier == Effect::Unseen {
        // Should the unseen Middleware have rewritten the path already, it is not done twice.
        strip = format!("{}|{strip}", escape(target));
    } else if strip.is_empty() {
        return json!({"addPrefix": {"prefix": target}});
    }
    json!({"replacePathRegex": {"regex": format!("(?s)^(?:{strip})?(/.*)?$"), "replacement": format!("{target}${{1}}")}})
}

/// Adds a Middleware, and gives the name by which an Ingress refers to it.
fn add(job: &Job, draft: &mut Draft, name: &str, spec: Value) -> String {
    let mut middleware = Object::new(Kind::Middleware, job.site.key.sibling(name), Spec::Json(spec));
    middleware.meta.labels = job.site.labels.clone();
    let reference = format!("{}@kubernetescrd", collapse(&middleware.key.to_string()));
    draft.middlewares.push(middleware);
    reference
}

fn segments(job: &Job, draft: &mut Draft) -> Result<Paths, String> {
    let paths = job.segments()?;
    if job.view.capabilities().has_path_type() || job.route.mount.is_root() {
        return Ok(paths);
    }
    // Only Traefik 2 runs on a cluster this old, and it takes the same templates as 1.7.
    draft.suggest(DOMAIN, "router.pathmatcher", "Path");
    Ok(vec![(template(&job.route.mount), PathType::ImplementationSpecific)])
}

/// A plain mount as a whole-path template for Traefik 1.7 and 2.
pub fn template(mount: &Mount) -> String {
    match mount {
        Mount::Prefix(path) => format!("{path}{{rest:$|/.*}}"),
        other => other.path().into(),
    }
}

/// By default a router's priority is the length of its rule. That is right for a prefix on a named host, but
/// puts `Path(/api)` below `PathPrefix(/)`, and a wildcard host above a named one.
fn has_priority(job: &Job) -> bool {
    let untyped_bypass = job.route.target.is_none() && job.route.path_type.is_none();
    !(job.route.mount.is_root() || untyped_bypass) || job.hosts.iter().any(|host| host.is_any() || host.is_wildcard())
}

/// On a named host, the default priority of the mount as a prefix, so that it sorts among other people's
/// Ingresses and stays below an ACME solver. Wildcards come below all of those, and any host below them.
pub fn priority(job: &Job) -> usize {
    let mount = &job.route.mount;
    let path = mount.path().trim_end_matches('/');
    let exact = usize::from(matches!(mount, Mount::Exact(_)));
    let depth = 2 * path.matches('/').count() + exact;
    match job.hosts.first().filter(|host| !host.is_any()) {
        None => 1 + depth.min(14),
        Some(host) if host.is_wildcard() => 16 + depth.min(10 + host.as_str().len()),
        Some(host) => 26 + host.as_str().len() + path.len() + 1 + exact,
    }
}

/// `NAMESPACE-NAME@kubernetescrd` does not say where the namespace ends, so each dash is tried.
fn effect_of(reference: &str, view: &View, depth: u8) -> Effect {
    let Some(both) = reference.strip_suffix("@kubernetescrd") else { return Effect::Unseen };
    let keys = both.match_indices('-').map(|(at, _)| Key::new(&both[..at], &both[at + 1..]));
    keys.filter_map(|key| effect_at(&key, view, depth)).max().unwrap_or(Effect::Unseen)
}

fn effect_at(key: &Key, view: &View, depth: u8) -> Option<Effect> {
    const CHANGERS: [&str; 5] = ["addPrefix", "replacePath", "replacePathRegex", "stripPrefix", "stripPrefixRegex"];
    let middleware =
        [Kind::Middleware, Kind::FormerMiddleware].into_iter().find_map(|kind| view.get(kind, key).found())?;
    let spec = middleware.json();
    if CHANGERS.iter().any(|field| spec.get(field).is_some()) {
        return Some(Effect::Changes);
    }
    let link = |link: &Value| match text(&link["name"]) {
        _ if depth > 3 => Effect::Unseen,
        name if name.contains('@') => effect_of(name, view, depth + 1),
        name => {
            let key = Key::new(link["namespace"].as_str().unwrap_or(key.namespace()), name);
            effect_at(&key, view, depth + 1).unwrap_or(Effect::Unseen)
        }
    };
    Some(items(&spec["chain"]["middlewares"]).iter().map(link).max().unwrap_or(Effect::Keeps))
}
