//! What a request meets once an entry has it, and where it ends.

use super::router::Router;
use super::{Entry, Request, Surroundings, middlewares, path};
use crate::api::{Key, Object};
use crate::model::{Purpose, acceptance};
use crate::policy::{Field, Guards};

pub struct Journey {
    pub steps: Vec<Step>,
    /// As the back end gets it.
    pub path: String,
    pub end: End,
    /// What was met and not understood.
    pub doubts: Vec<String>,
}

/// A guard or a limit.
pub struct Step {
    /// `None` for a guard that a policy has no field for.
    pub field: Option<Field>,
    pub setting: String,
    /// The annotation or the object.
    pub source: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Service(Key),
    Redirect(String),
    NoBackend,
    MissingService(Key),
    /// The proxy refuses the path as it is spelt.
    BadRequest,
    /// No route has the path.
    NotFound,
}

impl Step {
    pub fn is_guard(&self) -> bool {
        self.field.is_none_or(Field::is_guard)
    }

    pub fn name(&self) -> &str {
        self.field.map_or(&self.source, |field| field.name())
    }
}

impl Journey {
    pub(super) fn of(
        entry: &Entry,
        request: &Request,
        router: &Router,
        around: &Surroundings,
        inherited: &[&Object],
    ) -> Self {
        let end = match entry.services.first().map(|(service, _)| service.clone()) {
            Some(service) if around.lacks_service(&service) => End::MissingService(service),
            service => service.map_or(End::NoBackend, End::Service),
        };
        let mut journey = Self {
            steps: Vec::new(),
            path: if router.passes_on_as_sent {
                request.path.clone()
            } else {
                (router.prepare)(&request.path)
            },
            end,
            doubts: Vec::new(),
        };
        if !request.is_https && redirects_to_https(entry, router) {
            if router.guards_before_redirect {
                journey.meet_annotations(entry, router);
            }
            journey.end = End::Redirect(request.url_on("https", &request.host));
            return journey;
        }
        journey.meet_annotations(entry, router);
        if entry.rule.is_some() {
            let own = around.policies.get(&entry.object.key).into_iter().flatten();
            for policy in own {
                match acceptance::silent_listener_set(policy, entry.object) {
                    Some(set) if request.is_https => journey.doubts.push(format!(
                        "ListenerSet {set} has not accepted {policy}, which is taken not to apply"
                    )),
                    _ => journey.meet_policy(policy),
                }
            }
            for policy in inherited {
                journey.meet_policy(policy);
            }
        }
        journey.steps.sort_by_key(|step| {
            router
                .order
                .iter()
                .position(|field| Some(*field) == step.field)
        });
        (router.pass)(entry, request, &mut journey);
        if let names @ [_, ..] = &entry.backend_middlewares[..] {
            let mut last = Entry {
                middlewares: Vec::new(),
                ..entry.clone()
            };
            middlewares::load(&mut last, names.into(), around);
            middlewares::pass(&last, names.into(), request, &mut journey);
        }
        journey.path = path::encode(&journey.path);
        journey
    }

    pub(super) fn meet(
        &mut self,
        field: Option<Field>,
        setting: impl Into<String>,
        source: impl ToString,
    ) {
        self.steps.push(Step {
            field,
            setting: setting.into(),
            source: source.to_string(),
        });
    }

    /// `None` is a rewrite that could not be read.
    pub(super) fn rewrite(&mut self, path: Option<String>) {
        match path {
            Some(path) => self.path = path,
            None => self
                .doubts
                .push("its rewrite cannot be read here, so another path may arrive".into()),
        }
    }

    fn meet_annotations(&mut self, entry: &Entry, router: &Router) {
        for (key, value) in &entry.object.meta.annotations {
            let Some(purpose) = entry.profile.purpose_of(key) else {
                continue;
            };
            let is_followed = key
                .rsplit('/')
                .next()
                .is_some_and(|name| router.follows.contains(&name));
            match purpose {
                Purpose::Policy(Field::BasicAuth) => self.meet(
                    Some(Field::BasicAuth),
                    entry.annotation("auth-secret").unwrap_or(value),
                    key,
                ),
                Purpose::Policy(field) if !["", "false", "off", "0"].contains(&value.trim()) => {
                    self.meet(Some(field), value, key)
                }
                Purpose::Redirect => self.end = End::Redirect(value.into()),
                Purpose::Middlewares => {}
                _ if purpose.guards(value) != Guards::No && !is_followed => {
                    self.meet(None, value, key)
                }
                _ => {}
            }
            if purpose.rewrites(value) && !is_followed {
                self.doubts.push(format!(
                    "{key} may change the path, and is not followed here"
                ));
            }
        }
    }

    /// A setting that has been met already takes the place of this policy's.
    fn meet_policy(&mut self, policy: &Object) {
        let Some(spec) = policy.attached() else {
            return;
        };
        if matches!(acceptance::verdict_on_policy(policy), Some(Err(_))) {
            return self.doubts.push(format!(
                "the Gateway refused {policy}, and may answer with an error"
            ));
        }
        let rules = spec
            .authorization
            .as_ref()
            .map(|authorization| authorization.rules.iter());
        let ranges = rules.map(|rules| {
            Vec::from_iter(rules.flat_map(|rule| rule.principal.client_cidrs.clone()))
        });
        let all = [
            (Field::AllowFrom, ranges.map(|ranges| ranges.join(","))),
            (
                Field::RateLimit,
                spec.rate_limit.as_ref().map(|_| String::new()),
            ),
            (
                Field::Cors,
                spec.cors.as_ref().map(|cors| cors.allow_origins.join(",")),
            ),
            (
                Field::BasicAuth,
                spec.basic_auth.as_ref().map(|auth| auth.users.name.clone()),
            ),
            (
                Field::ForwardAuth,
                spec.ext_auth
                    .as_ref()
                    .map(|auth| auth.http.path_override.clone()),
            ),
            (
                Field::MaxBodySize,
                spec.request_buffer
                    .as_ref()
                    .map(|buffer| buffer.limit.clone()),
            ),
        ];
        for (field, setting) in all {
            if let Some(setting) = setting
                && self.steps.iter().all(|step| step.field != Some(field))
            {
                self.meet(Some(field), setting, policy);
            }
        }
    }
}

fn redirects_to_https(entry: &Entry, router: &Router) -> bool {
    let has_certificate = entry.has_certificate;
    let is_for_it = |(key, _): &(&String, _)| {
        entry.profile.purpose_of(key) == Some(Purpose::SameAs("spec.tls.redirect"))
    };
    let mut settings = entry
        .master
        .unwrap_or(entry.object)
        .meta
        .annotations
        .iter()
        .filter(is_for_it)
        .peekable();
    // Plain `ssl-redirect` waits for a certificate, where that is what redirects by default.
    let counts = |key: &str| {
        has_certificate || !router.redirects_with_tls || !key.ends_with("/ssl-redirect")
    };
    match settings.peek() {
        Some(_) => {
            settings.any(|(key, value)| !value.trim().eq_ignore_ascii_case("false") && counts(key))
        }
        None => router.redirects_with_tls && has_certificate,
    }
}
