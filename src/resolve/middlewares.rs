//! The Middlewares that a user lists, in the FunctionIngress or by hand on its Ingresses, and what each does.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::traefik::{self, Link, MiddlewareSpec};
use crate::api::{Key, Kind, Object};
use crate::cluster::{Heading, View};
use crate::model::{
    Middleware, MiddlewareEffect, Middlewares, Obstacle, PathRule, Problem, Reason, Record, Report,
    Sight, ValidSpec, record,
};
use crate::policy::{Field, Guards};
use crate::values::{collapse, is_derived_from};

/// In one list.
const MAX_LISTED: usize = 100;
/// Of chains within chains. Whatever is deeper counts as unseen.
const MAX_DEPTH: u8 = 16;
/// The longest name of a namespace, and of an object.
const MAX_LENGTHS: (usize, usize) = (63, 253);
const KINDS: [Kind; 2] = [Kind::Middleware, Kind::FormerMiddleware];

pub fn resolve(spec: &ValidSpec, view: &View) -> Result<Middlewares, Problem> {
    let mut walk = Walk {
        view,
        seen: BTreeMap::new(),
    };
    let mut look_up = |names: Vec<&str>, in_spec: &[&str]| {
        if names.len() > MAX_LISTED {
            return Err(Obstacle::TooManyListed {
                count: names.len(),
                limit: MAX_LISTED,
            });
        }
        let found = |name: &str| Middleware {
            name: name.into(),
            is_by_hand: !in_spec.contains(&name),
            effect: walk.named(name, 0),
        };
        Ok(Vec::from_iter(names.into_iter().map(found)))
    };
    let list = view.profiles().middleware_list(&spec.annotations);
    let in_spec = Vec::from_iter(
        list.into_iter()
            .flat_map(|(_, list)| traefik::references(list)),
    );
    let key = list.map_or("", |(key, _)| key);
    let listed = look_up(in_spec.clone(), &in_spec).map_err(|cause| Problem::ListTooLong {
        key: key.into(),
        ingress: None,
        obstacle: cause,
    })?;

    let (mut on_ingress, mut lists_ours) = (BTreeMap::new(), false);
    for ingress in view
        .own
        .iter()
        .filter(|object| object.kind == Kind::Ingress)
    {
        let Some((key, list)) = view.profiles().middleware_list(&ingress.meta.annotations) else {
            continue;
        };
        let (ours, theirs): (Vec<_>, Vec<_>) =
            traefik::references(list).partition(|name| is_ours(name, view.key));
        lists_ours |= !ours.is_empty();
        if let Some(names) = with_those_added_by_hand(theirs, &in_spec, ingress) {
            let refusal = |cause| Problem::ListTooLong {
                key: key.clone(),
                ingress: Some(ingress.key.clone()),
                obstacle: cause,
            };
            on_ingress.insert(
                ingress.key.name().into(),
                look_up(names, &in_spec).map_err(refusal)?,
            );
        }
    }

    let unavailable = view.cannot_read(Kind::Middleware, spec.key.namespace());
    // A list that cannot be checked is trusted to rewrite, but not by accident, and not once we have had to add a
    // Middleware to it: the Ingress would lose the only rewrite that it has.
    let are_trusted = unavailable.is_some()
        && view.capabilities().served.contains(&Kind::Middleware)
        && view.failing(Kind::Middleware).is_none()
        && !lists_ours;
    let are_former = view
        .capabilities()
        .api_version(Kind::Middleware)
        .is_some_and(|it| !it.starts_with(traefik::GROUP));
    Ok(Middlewares {
        listed,
        on_ingress,
        unavailable,
        are_trusted,
        are_former,
    })
}

/// What these Middlewares do together.
pub fn effect_of_all(references: &BTreeSet<String>, view: &View) -> MiddlewareEffect {
    let mut walk = Walk {
        view,
        seen: BTreeMap::new(),
    };
    references
        .iter()
        .take(2 * MAX_LISTED)
        .fold(MiddlewareEffect::default(), |all, name| {
            all.then(&walk.named(name, 0))
        })
}

/// Traefik drops a route while one of its Middlewares is missing. So a list that is sure to do that is written only where it harms nothing.
pub fn check_missing(
    middlewares: &Middlewares,
    class: &str,
    view: &View,
    report: &mut Report,
) -> Result<(), Problem> {
    let all = middlewares
        .listed
        .iter()
        .chain(middlewares.on_ingress.values().flatten());
    let Some(Middleware { name, effect, .. }) = all.max_by_key(|listed| listed.effect.sight) else {
        return Ok(());
    };
    let fix = match effect.sight {
        Sight::Seen | Sight::Unseen => return Ok(()),
        Sight::LikelyMissing => {
            "create it, correct the name, or let the operator watch the namespace that has it"
                .into()
        }
        Sight::Missing if name.contains('@') => "create it, or correct the name".into(),
        Sight::Missing => format!("write it as NAMESPACE-NAME{}", traefik::PROVIDER),
    };
    let problem = Problem::of_proxy(
        Reason::BackendNotFound,
        std::io::Error::other(format!(
            "Middleware {name}, or one that it chains, does not exist or chains itself, and Traefik drops a route that lists it; {fix}"
        )),
    );
    let lists_it = |object: &Object| {
        let list = view
            .profiles()
            .middleware_list(&object.meta.annotations)
            .filter(|_| object.class() == Some(class));
        list.is_some_and(|(_, list)| traefik::references(list).any(|listed| listed == name))
    };
    let is_served = view
        .own
        .iter()
        .any(|object| matches!(object.kind, Kind::Ingress | Kind::HttpRoute));
    if effect.sight == Sight::Missing && is_served && !view.own.iter().any(lists_it) {
        return Err(problem);
    }
    report.problems.push(problem);
    Ok(())
}

/// The user's part of an Ingress's list as it should be, if any of it was added by hand. Those stay first, unless they
/// were put among the spec's.
fn with_those_added_by_hand<'a>(
    mut now: Vec<&'a str>,
    in_spec: &[&'a str],
    ingress: &Object,
) -> Option<Vec<&'a str>> {
    let copied = Record::of(ingress).unwrap_or_default().middlewares;
    now.retain(|name| in_spec.contains(name) || !copied.iter().any(|copied| copied == name));
    let (from_spec, by_hand): (Vec<_>, Vec<_>) =
        now.iter().partition(|name| in_spec.contains(name));
    (!by_hand.is_empty()).then(|| {
        if from_spec == in_spec {
            now
        } else {
            [&by_hand, in_spec].concat()
        }
    })
}

fn is_ours(reference: &str, owner: &Key) -> bool {
    let name = reference
        .strip_prefix(&collapse(owner.namespace()))
        .and_then(|rest| rest.strip_prefix('-'));
    name.and_then(|name| name.strip_suffix(traefik::PROVIDER))
        .is_some_and(|name| is_derived_from(name, owner.name()))
}

/// Follows chains, looking at each Middleware once.
struct Walk<'a> {
    view: &'a View<'a>,
    /// `None` where there is no such Middleware.
    seen: BTreeMap<Key, Option<MiddlewareEffect>>,
}

impl Walk<'_> {
    /// `NAMESPACE-NAME` does not say where the namespace ends, so each dash that could be that place is tried.
    fn named(&mut self, reference: &str, depth: u8) -> MiddlewareEffect {
        let Some(both) = reference.strip_suffix(traefik::PROVIDER) else {
            // With no provider, it is looked for among the Ingress provider's own, and that has none.
            return MiddlewareEffect::hidden(if reference.contains('@') {
                Sight::Unseen
            } else {
                Sight::Missing
            });
        };
        let dashes = both
            .match_indices('-')
            .map(|(at, _)| at)
            .take_while(|at| *at <= MAX_LENGTHS.0);
        let keys = dashes
            .filter(|at| both.len() - at - 1 <= MAX_LENGTHS.1)
            .map(|at| Key::new(&both[..at], &both[at + 1..]));
        let keys: Vec<_> = keys
            .chain(
                self.view
                    .find(&Heading::Collapsed(reference.into()))
                    .cloned(),
            )
            .collect();
        if let Some(effect) = keys.iter().find_map(|key| self.at(key.clone(), depth)) {
            return effect;
        }
        // `openfaas-fn-login` is far more likely to be in `openfaas-fn` than in `openfaas`.
        let is_in_sight =
            |key: &Key| self.can_see(key.namespace()) && !key.name().starts_with("fn-");
        MiddlewareEffect::hidden(match keys.iter().filter(|key| is_in_sight(key)).count() {
            0 => Sight::Unseen,
            all if all == keys.len() => Sight::Missing,
            _ => Sight::LikelyMissing,
        })
    }

    fn at(&mut self, key: Key, depth: u8) -> Option<MiddlewareEffect> {
        if let Some(effect) = self.seen.get(&key) {
            return effect.clone();
        }
        let found = KINDS
            .into_iter()
            .find_map(|kind| self.view.get(kind, &key).found());
        // One of ours goes by its outline instead, which shows whether its guard has been removed.
        if let Some(found) = &found
            && found.unreadable.is_some()
            && record::owner_of(found).is_none()
        {
            return Some(MiddlewareEffect::hidden(Sight::Unseen));
        }
        self.seen.insert(
            key.clone(),
            found
                .as_ref()
                .map(|_| MiddlewareEffect::hidden(Sight::Missing)),
        );
        let spec = found.as_ref()?.middleware()?;
        let links = spec.chain.iter().flat_map(|chain| &chain.middlewares);
        let effect = links.fold(effect_of(spec), |all, link| {
            all.then(&self.linked(link, key.namespace(), depth + 1))
        });
        self.seen.insert(key, Some(effect.clone()));
        Some(effect)
    }

    fn linked(&mut self, link: &Link, namespace: &str, depth: u8) -> MiddlewareEffect {
        let namespace = link.namespace.as_deref().unwrap_or(namespace);
        if depth > MAX_DEPTH {
            MiddlewareEffect::hidden(Sight::Unseen)
        } else if link.name.contains('@') {
            self.named(&link.name, depth)
        } else {
            let otherwise = if self.can_see(namespace) {
                Sight::Missing
            } else {
                Sight::Unseen
            };
            self.at(Key::new(namespace, &link.name), depth)
                .unwrap_or(MiddlewareEffect::hidden(otherwise))
        }
    }

    fn can_see(&self, namespace: &str) -> bool {
        let is_used =
            |kind| kind == Kind::Middleware || self.view.capabilities().api_version(kind).is_some();
        self.view.namespaces().is_watched(namespace)
            && KINDS
                .into_iter()
                .all(|kind| !is_used(kind) || self.view.cannot_read(kind, namespace).is_none())
    }
}

/// What a Middleware does, apart from those that it chains.
fn effect_of(spec: &MiddlewareSpec) -> MiddlewareEffect {
    let guards = |kind: &String| match kind.as_str() {
        traefik::DIGEST_AUTH => Guards::Yes,
        kind if traefik::HARMLESS.contains(&kind) => Guards::No,
        _ => Guards::Maybe,
    };
    let path_rules = [
        spec.add_prefix
            .as_ref()
            .map(|add| PathRule::add_prefix(&add.prefix)),
        spec.replace_path
            .as_ref()
            .map(|replace| PathRule::set("", &replace.path)),
        spec.replace_path_regex
            .as_ref()
            .map(|replace| PathRule::replace(&replace.regex, &replace.replacement)),
        spec.strip_prefix.as_ref().map(|strip| {
            PathRule::strip(strip.prefixes.iter().map(|text| regex_lite::escape(text)))
        }),
        spec.strip_prefix_regex
            .as_ref()
            .map(|strip| PathRule::strip(strip.regex.clone())),
    ];
    let has = |field: &Field| match field {
        Field::AllowFrom => spec.ip_allow_list.is_some() || spec.ip_white_list.is_some(),
        Field::RateLimit => spec.rate_limit.is_some(),
        Field::Cors => spec
            .headers
            .as_ref()
            .is_some_and(|it| !it.access_control_allow_origin_list.is_empty()),
        Field::BasicAuth => spec.basic_auth.is_some(),
        Field::ForwardAuth => spec.forward_auth.is_some(),
        Field::MaxBodySize => spec
            .buffering
            .as_ref()
            .is_some_and(|it| it.max_request_body_bytes > 0),
    };
    let fields: BTreeSet<_> = Field::ALL.into_iter().filter(has).collect();
    let known = fields
        .iter()
        .any(|field| field.is_guard())
        .then_some(Guards::Yes);
    let guards = spec
        .other
        .keys()
        .map(guards)
        .chain(known)
        .max()
        .unwrap_or_default();
    MiddlewareEffect {
        sight: Sight::Seen,
        guards,
        fields,
        path_rules: path_rules.into_iter().flatten().collect(),
    }
}
