//! What a team's spec needs grants for.

use super::Use;
use crate::api::{Backend, annotation};
use crate::model::{Route, SpecUses, Team};
use crate::policy::Url;
use crate::resolve::ValidSpec;
use crate::served::Profiles;

impl Team {
    /// A proxy can be made to call the gateway, and some show a stranger the answer.
    fn called_by(&self, url: &Url) -> Option<Use> {
        let path = url.path.split('?').next().unwrap_or_default();
        let rest = self
            .gateway_host
            .strip_prefix(&url.host)
            .filter(|_| url.host.contains('.'));
        // The gateway has other names too, so its paths count on any host.
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let is_its_path = ["/function/", "/async-function/"]
            .iter()
            .any(|start| decoded.starts_with(start));
        if !is_its_path && !rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
            return None;
        }
        let function = path
            .strip_prefix("/function/")
            .filter(|rest| !rest.contains("..") && !rest.contains('%'));
        Some(match function.and_then(|rest| rest.split('/').next()) {
            Some(name) => Use::Function(name.into()),
            None => Use::GatewayPath(path.into()),
        })
    }

    /// Every field is named here, so that one that is added does not compile until it is clear what grant it needs.
    pub fn uses<'a>(&self, spec: &'a ValidSpec, profiles: Profiles) -> SpecUses<'a> {
        let ValidSpec {
            // Each route is held against the grants on each of its hosts.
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
        let is_for_host = |key: &&String| {
            annotation::FOR_CERTIFICATES.contains(&&***key) || profiles.may_affect_host(key)
        };
        let whole_hosts = (annotations.keys().find(is_for_host).map(String::as_str))
            .or(tls.as_ref().and_then(|tls| tls.field_for_whole_host()));
        let everywhere = (!rewrite)
            .then_some(("spec.rewrite", Use::OwnRewrite))
            .into_iter();
        let annotations = annotations
            .keys()
            .map(|key| ("metadata.annotations", Use::Annotation(key.clone())));
        let routes = spec
            .all_routes()
            .map(|route| (route, self.uses_of(route, spec)))
            .collect();
        SpecUses {
            whole_hosts,
            everywhere: everywhere.chain(annotations).collect(),
            routes,
        }
    }

    fn uses_of(&self, route: &Route, spec: &ValidSpec) -> Vec<(String, Use)> {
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
        let destination = |backend: &Backend, target: &Option<String>| match target
            .as_ref()
            .and_then(|it| it.rsplit('/').next())
        {
            Some(function) => Use::Function(function.into()),
            None => Use::Service(backend.service.clone()),
        };
        let own = (!redirects).then(|| ("function", destination(backend, target)));
        let variants = variants
            .iter()
            .map(|it| ("variants", destination(&it.route.backend, &it.route.target)));
        let called = policy
            .urls_called()
            .filter_map(|(field, url)| Some((format!("{field}.url"), self.called_by(url)?)));
        let hosts = spec.hosts().filter(|_| route.has_conditions());
        let below = hosts.map(|host| ("path", Use::AllUnder(host.as_str().into(), mount.clone())));
        let named = |(field, used): (&str, Use)| (field.to_owned(), used);
        own.into_iter()
            .chain(variants)
            .map(named)
            .chain(called)
            .chain(below.map(named))
            .collect()
    }
}
