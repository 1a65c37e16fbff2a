//! The one answer to whether something guards a route: an annotation, a list of filters, or all that an object has.

use std::collections::BTreeSet;

use super::{
    Check, FilterEffect, ParsedObject, Profile, Profiles, Purpose, Surroundings, Visibility,
};
use crate::api::{Kind, Labels, Object, Text, annotation};
use crate::policy::{Fields, Guarding};

/// The guards and limits that a route has.
#[derive(Default)]
pub struct InForce {
    pub checks: Vec<Check>,
    /// Something that the route refers to cannot be looked at, so it may have more.
    pub is_incomplete: bool,
}

/// Whether an annotation with this purpose guards. `filters` says the same of the filters that it may list.
pub fn with_purpose(purpose: Purpose, value: &str, filters: Guarding) -> Guarding {
    let value = value.trim();
    if is_off(value) {
        return Guarding::No;
    }
    match purpose {
        Purpose::Policy(field) => field.guards_with(value),
        Purpose::Guard => Guarding::Yes,
        Purpose::PrivateUnless(public)
            if annotation::items(value).any(|item| public.contains(&item)) =>
        {
            Guarding::No
        }
        Purpose::PrivateUnless(_) | Purpose::MayGuard => Guarding::Maybe,
        Purpose::Filters => filters,
        Purpose::Script(script) => script.guards(value),
        _ => Guarding::No,
    }
}

fn is_off(value: &str) -> bool {
    ["", "false", "off"]
        .iter()
        .any(|off| value.trim().eq_ignore_ascii_case(off))
}

/// Whether an annotation guards on one proxy. Filters are not looked at, so a list of them may guard.
pub fn on_proxy(proxy: &Profile, key: &str, value: &str) -> Guarding {
    proxy.purpose_of(key).map_or(Guarding::No, |purpose| {
        with_purpose(purpose, value, Guarding::Maybe)
    })
}

/// Whether an annotation guards on whichever proxy reads it, even one that the operator has no folder for.
pub fn on_any_proxy(profiles: Profiles, key: &str, value: &str, filters: Guarding) -> Guarding {
    let mut strongest = (profiles.guess_guard)(key, value);
    for purpose in profiles.purposes(key) {
        strongest = strongest.max(Some(with_purpose(purpose, value, filters)));
    }
    strongest.unwrap_or_default()
}

/// The checks that an object's annotations stand for on a proxy, apart from its filters.
pub fn of_annotations(object: &Object, proxy: &Profile) -> Vec<Check> {
    let mut checks = Vec::new();
    for (key, value) in &object.meta.annotations {
        match proxy.purpose_of(key) {
            None | Some(Purpose::Filters) => {}
            Some(Purpose::Policy(_)) if is_off(value) => {}
            // A limit of zero is no limit.
            Some(Purpose::Policy(field)) if !field.is_guard() && value.trim() == "0" => {}
            Some(Purpose::Policy(field)) => {
                let setting =
                    proxy.annotation_for(Purpose::NameOf(field), &object.meta.annotations);
                checks.push(Check::of_field(
                    field,
                    setting.map_or(value, |(_, name)| name).trim(),
                    key,
                ));
            }
            Some(purpose) => match with_purpose(purpose, value, Guarding::No) {
                Guarding::No => {}
                guards => checks.push(Check::other(guards, value, key)),
            },
        }
    }
    checks
}

/// The kinds of guard that one of our routes has. What cannot be looked at is taken to be as it was written.
pub fn kinds_in_force(route: &ParsedObject, around: &dyn Surroundings) -> Fields {
    let mut in_force = InForce::default();
    if let Some(proxy) = route.proxy.or_else(|| route.proxy_of_class(around)) {
        in_force.checks = of_annotations(route.object, proxy);
    }
    for proxy in route.possible_proxies() {
        (proxy.reader.guards_beside)(route, around, &mut in_force);
    }
    in_force
        .checks
        .retain(|check| check.guards == Guarding::Yes);

    let mut kinds = Fields::from_iter(in_force.checks.iter().filter_map(|check| check.field));
    // A proxy may have a policy's guard as a script, which says too little to tell its kind.
    if in_force.is_incomplete
        || in_force
            .checks
            .iter()
            .any(|check| is_our_script(check, route))
    {
        kinds.extend(&route.record.guards);
    }
    kinds
}

/// Whether a check comes from a script in an annotation that the operator wrote.
fn is_our_script(check: &Check, route: &ParsedObject) -> bool {
    let Some(proxy) = route.proxy else {
        return false;
    };
    route.record.annotations.contains(&check.source)
        && matches!(proxy.purpose_of(&check.source), Some(Purpose::Script(_)))
}

impl InForce {
    /// Adds what these filters do. A missing filter counts as unseen, as the proxy then serves nothing.
    pub fn add_filters(&mut self, effects: Vec<FilterEffect>) {
        for effect in effects {
            self.is_incomplete |= effect.visibility != Visibility::Seen;
            self.checks.extend(effect.checks);
        }
    }
}

/// The annotations of a FunctionIngress that guard on some proxy.
pub struct AskedGuards<'a>(Vec<(&'a String, &'a Text)>);

impl<'a> AskedGuards<'a> {
    /// Picks the guards out of some annotations. `filters` says whether the filters that they list guard.
    pub fn by(annotations: &'a Labels, profiles: Profiles, filters: Guarding) -> Self {
        let mut guards = Vec::new();
        for (key, value) in annotations {
            if on_any_proxy(profiles, key, value, filters) != Guarding::No {
                guards.push((key, value));
            }
        }
        Self(guards)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The key of the first asked guard, if `served` has none of them in force and no guard from a policy.
    pub fn missing_on(&self, served: &ParsedObject) -> Option<&'a String> {
        let has_one = self
            .0
            .iter()
            .any(|(key, asked)| is_in_force(key, asked, served));
        if has_one || !served.record.guards.is_empty() {
            return None;
        }
        self.0.first().map(|(key, _)| *key)
    }
}

/// Whether a route has the annotation `key`, with a value that guards on the route's proxy.
fn is_in_force(key: &str, asked: &str, served: &ParsedObject) -> bool {
    let Some(value) = served.object.meta.annotations.get(key) else {
        return false;
    };
    // An unknown controller may read anything.
    if served.proxy.is_none() && served.object.kind == Kind::Ingress {
        return true;
    }
    served
        .possible_proxies()
        .into_iter()
        .any(|proxy| match proxy.purpose_of(key) {
            // The asked value was found to guard already, and a script takes time to read.
            Some(Purpose::Script(_)) if value == asked => true,
            Some(Purpose::Filters) => lists_all(value, asked),
            _ => on_proxy(proxy, key, value) != Guarding::No,
        })
}

/// Whether a list of filters has every name that the `asked` list has.
fn lists_all(list: &str, asked: &str) -> bool {
    let listed = BTreeSet::from_iter(annotation::items(list));
    annotation::items(asked).all(|name| listed.contains(name))
}
