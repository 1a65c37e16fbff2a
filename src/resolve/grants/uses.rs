//! What a team's spec needs grants for.

use crate::api::{Backend, Labels, annotation};
use crate::model::{Route, SpecUses, Team, Tls, Use, ValidSpec};
use crate::policy::Url;
use crate::served::Profiles;

impl Team {
    /// All that a spec uses, each with the field that asks for it.
    ///
    /// Every field is named here, so that one that is added does not compile until it is clear what grant it needs.
    pub fn uses<'a>(&self, spec: &'a ValidSpec, profiles: Profiles) -> SpecUses<'a> {
        let ValidSpec {
            // Each route is checked against the grants on each of its hosts.
            host: _,
            aliases: _,
            redirect_from: _,
            routes: _,
            redirect_route: _,
            // A Gateway says for itself which namespaces may attach. No grant is about classes.
            class: _,
            overruled_class: _,
            parents: _,
            // These lead nowhere.
            key: _,
            team: _,
            timeout_seconds: _,
            cluster_domain: _,
            has_newer_fields: _,
            labels: _,
            warnings: _,
            annotations,
            rewrite,
            tls,
        } = spec;
        let mut everywhere = Vec::new();
        if !rewrite {
            everywhere.push(("spec.rewrite", Use::OwnRewrite));
        }
        for key in annotations.keys() {
            everywhere.push(("metadata.annotations", Use::Annotation(key.clone())));
        }
        let mut routes = Vec::new();
        for route in spec.all_routes() {
            routes.push((route, self.uses_of_route(route, spec)));
        }
        SpecUses {
            whole_hosts: setting_for_whole_hosts(annotations, tls.as_ref(), profiles),
            everywhere,
            routes,
        }
    }

    /// All that one route uses, each with the route's field that asks for it. Every field is named here too.
    fn uses_of_route(&self, route: &Route, spec: &ValidSpec) -> Vec<(String, Use)> {
        let Route {
            index: _,
            mount,
            path: _,
            path_type: _,
            is_misspelt: _,
            backend,
            target,
            policy,
            redirects,
            methods: _,
            variants,
        } = route;
        let mut uses = Vec::new();
        if !redirects {
            uses.push(("function".into(), destination(backend, target.as_deref())));
        }
        for variant in variants {
            let used = destination(&variant.route.backend, variant.route.target.as_deref());
            uses.push(("variants".into(), used));
        }
        for (field, url) in policy.urls_called() {
            if let Some(used) = self.use_of_gateway(url) {
                uses.push((format!("{field}.url"), used));
            }
        }
        if route.has_conditions() {
            for host in spec.hosts() {
                uses.push((
                    "path".into(),
                    Use::AllUnder(host.as_str().into(), mount.clone()),
                ));
            }
        }
        uses
    }

    /// The function or other path of the gateway that a policy's URL calls, if it calls the gateway at all. That needs
    /// a grant, because some proxies show a stranger the answer.
    fn use_of_gateway(&self, url: &Url) -> Option<Use> {
        let path = url.path.split('?').next().unwrap_or_default();
        // The gateway has other names too, so its paths count on any host.
        if !is_path_of_function(path) && !self.is_name_of_gateway(&url.host) {
            return None;
        }
        match function_named_by(path) {
            Some(name) => Some(Use::Function(name.into())),
            None => Some(Use::GatewayPath(path.into())),
        }
    }

    /// Whether a host is the gateway's name in the cluster's DNS, in full or cut short after its namespace or later.
    fn is_name_of_gateway(&self, host: &str) -> bool {
        let Some(rest) = self.gateway_host.strip_prefix(host) else {
            return false;
        };
        host.contains('.') && (rest.is_empty() || rest.starts_with('.'))
    }
}

/// The first annotation or field that is about the hosts as a whole, and not only about the routes on them.
fn setting_for_whole_hosts<'a>(
    annotations: &'a Labels,
    tls: Option<&Tls>,
    profiles: Profiles,
) -> Option<&'a str> {
    for key in annotations.keys() {
        if annotation::FOR_CERTIFICATES.contains(&key.as_str()) || profiles.may_affect_host(key) {
            return Some(key);
        }
    }
    tls?.field_for_whole_host()
}

/// The function that `target` ends in, or the back end's Service for a route that bypasses the gateway.
fn destination(backend: &Backend, target: Option<&str>) -> Use {
    match target.and_then(|path| path.rsplit('/').next()) {
        Some(function) => Use::Function(function.into()),
        None => Use::Service(backend.service.clone()),
    }
}

/// Whether a path, once it is decoded, is one at which the gateway serves functions.
fn is_path_of_function(path: &str) -> bool {
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    decoded.starts_with("/function/") || decoded.starts_with("/async-function/")
}

/// The function that a path is sure to reach. With `..` or an encoded character, it could reach another.
fn function_named_by(path: &str) -> Option<&str> {
    let rest = path.strip_prefix("/function/")?;
    if rest.contains("..") || rest.contains('%') {
        return None;
    }
    rest.split('/').next()
}
