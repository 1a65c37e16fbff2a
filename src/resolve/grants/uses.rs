//! What a team's spec needs grants for.

use crate::api::{Backend, Labels, annotation};
use crate::model::{Route, SpecUses, Team, Tls, Use, ValidSpec};
use crate::policy::Url;
use crate::served::Profiles;

impl Team {
    /// Lists what a spec needs grants for, beyond having each of its paths on each of its hosts: functions, Services,
    /// annotations, and any wider say over a host. Each comes with the field that asks for it, for a refusal to name.
    /// Nothing is judged here.
    ///
    /// Every field is named here, so that one that is added does not compile until it is clear what grant it needs.
    pub fn list_uses<'a>(&self, spec: &'a ValidSpec, profiles: Profiles) -> SpecUses<'a> {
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
            // None of these changes where a request goes. Proxies take no settings from labels.
            key: _,
            team: _,
            timeout_seconds: _,
            cluster_domain: _,
            has_newer_fields: _,
            labels: _,
            warnings: _,
            // These three can need a grant, as follows.
            annotations,
            rewrite,
            tls,
        } = spec;
        let mut everywhere = Vec::new();
        // Without the operator's rewrite, a request could reach any function.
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
            field_for_whole_hosts: setting_for_whole_hosts(annotations, tls.as_ref(), profiles),
            everywhere,
            routes,
        }
    }

    /// All that one route uses, each with the route's field that asks for it. Every field of a route is named, so that
    /// a new one does not compile until it is clear what grant it needs.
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
        // The route for `redirectFrom` answers by itself, and reaches no function.
        if !redirects {
            uses.push((
                "function".into(),
                use_of_backend(backend, target.as_deref()),
            ));
        }
        for variant in variants {
            let used = use_of_backend(&variant.route.backend, variant.route.target.as_deref());
            uses.push(("variants".into(), used));
        }
        for (field, url) in policy.urls_called() {
            if let Some(used) = self.use_of_gateway(url) {
                uses.push((format!("{field}.url"), used));
            }
        }
        // On some Gateways, a match on a method or a header takes requests from longer paths. So all that is under this
        // path has to be the team's.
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

    /// The function or other path of the OpenFaaS gateway that a policy's URL calls, such as a `forwardAuth` URL that
    /// ends in `/function/login.team-a`. That needs a grant, because some proxies show a stranger the answer. Gives
    /// `None` for a URL that does not call the gateway, which needs none.
    fn use_of_gateway(&self, url: &Url) -> Option<Use> {
        let path = url.path.split('?').next().unwrap_or_default();
        // The gateway has other names too, so its paths count on any host.
        if !is_path_of_function(path) && !self.is_name_of_gateway(&url.host) {
            return None;
        }
        // A path that is not sure to reach one function, such as `/system/functions`, is a use that no grant allows.
        match function_named_by(path) {
            Some(name) => Some(Use::Function(name.into())),
            None => Some(Use::GatewayPath(path.into())),
        }
    }

    /// Whether a host is the gateway's name in the cluster's DNS, in full or cut short after its namespace or later.
    /// For `gateway.openfaas.svc.cluster.local`, `gateway.openfaas` is, and `gateway.open` is not. Nor is a bare
    /// `gateway`, which names no namespace.
    fn is_name_of_gateway(&self, host: &str) -> bool {
        let Some(rest) = self.gateway_host.strip_prefix(host) else {
            return false;
        };
        host.contains('.') && (rest.is_empty() || rest.starts_with('.'))
    }
}

/// The name of the first annotation or field that is about the hosts as a whole, such as `cert-manager.io/issuer` or
/// `spec.tls.redirect`. It would affect other teams' routes there, so a grant for a path is not enough.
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

/// What a route needs permission to reach. `target` is the path that it is rewritten to, so `/function/shop.team-a` gives
/// the function `shop.team-a`. A route that bypasses the gateway has no target, and uses its back end's Service.
fn use_of_backend(backend: &Backend, target: Option<&str>) -> Use {
    match target.and_then(|path| path.rsplit('/').next()) {
        Some(function) => Use::Function(function.into()),
        None => Use::Service(backend.service.clone()),
    }
}

/// Whether a path is one at which the gateway serves functions. It is decoded first, so that `/%66unction/x` does not
/// get past the check.
fn is_path_of_function(path: &str) -> bool {
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    decoded.starts_with("/function/") || decoded.starts_with("/async-function/")
}

/// The function that a path is sure to reach, such as `login.team-a` for `/function/login.team-a/check`. With `..` or
/// an encoded character, it could reach another, so it gives `None`, as it does for any path outside `/function/`.
fn function_named_by(path: &str) -> Option<&str> {
    let rest = path.strip_prefix("/function/")?;
    if rest.contains("..") || rest.contains('%') {
        return None;
    }
    rest.split('/').next()
}
