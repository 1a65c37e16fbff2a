//! The one answer to whether something guards a route: an annotation, a list of filters, or all that an object has.

use std::collections::BTreeSet;

use super::{ParsedObject, Profile, Profiles, Purpose, Surroundings, Visibility};
use crate::api::{Kind, Labels, Object, Text, annotation};
use crate::policy::{Field, Fields, Guarding};

/// A guard or a limit that a request meets.
#[derive(Clone)]
pub struct Check {
    /// `None` for a guard that a policy has no field for.
    pub field: Option<Field>,
    pub guards: Guarding,
    pub setting: String,
    /// The annotation or the object.
    pub source: String,
}

/// The guards and limits that a route has.
#[derive(Default)]
pub struct InForce {
    pub steps: Vec<Check>,
    /// Something that the route refers to cannot be looked at, so it may have more.
    pub is_incomplete: bool,
}

impl Check {
    pub fn of_field(field: Field, setting: impl Into<String>, source: impl ToString) -> Self {
        let setting = setting.into();
        Self {
            field: Some(field),
            guards: field.guards_with(&setting),
            setting,
            source: source.to_string(),
        }
    }

    pub fn other(guards: Guarding, setting: impl Into<String>, source: impl ToString) -> Self {
        Self {
            field: None,
            guards,
            setting: setting.into(),
            source: source.to_string(),
        }
    }

    pub fn may_guard(&self) -> bool {
        self.guards != Guarding::No
    }

    /// Whether it is known to let most strangers in, as a list of every IPv4 address does.
    pub fn is_open_to_strangers(&self) -> bool {
        self.field.is_some() && self.guards != Guarding::Yes
    }

    pub fn name(&self) -> &str {
        self.field.map_or(&self.source, |field| field.name())
    }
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

/// The same on one proxy, with no look at any filters.
pub fn on_proxy(proxy: &Profile, key: &str, value: &str) -> Guarding {
    proxy.purpose_of(key).map_or(Guarding::No, |purpose| {
        with_purpose(purpose, value, Guarding::Maybe)
    })
}

/// The same on whichever proxy reads the annotation, even one that the operator has no folder for.
pub fn on_any_proxy(profiles: Profiles, key: &str, value: &str, filters: Guarding) -> Guarding {
    let declared = profiles
        .purposes(key)
        .map(|purpose| with_purpose(purpose, value, filters));
    declared
        .chain((profiles.guess_guard)(key, value))
        .max()
        .unwrap_or_default()
}

/// The steps that an object's annotations stand for on a proxy, apart from its filters.
pub fn of_annotations(object: &Object, proxy: &Profile) -> Vec<Check> {
    let mut steps = Vec::new();
    for (key, value) in &object.meta.annotations {
        match proxy.purpose_of(key) {
            None | Some(Purpose::Filters) => {}
            Some(Purpose::Policy(_)) if is_off(value) => {}
            // A limit of zero is no limit.
            Some(Purpose::Policy(field)) if !field.is_guard() && value.trim() == "0" => {}
            Some(Purpose::Policy(field)) => {
                let setting = proxy.find(Purpose::NameOf(field), &object.meta.annotations);
                steps.push(Check::of_field(
                    field,
                    setting.map_or(value, |(_, name)| name).trim(),
                    key,
                ));
            }
            Some(purpose) => match with_purpose(purpose, value, Guarding::No) {
                Guarding::No => {}
                guards => steps.push(Check::other(guards, value, key)),
            },
        }
    }
    steps
}

/// The kinds of guard that one of our routes has. What cannot be looked at is taken to be as it was written.
pub fn kinds_in_force(route: &ParsedObject, around: &dyn Surroundings) -> Fields {
    let mut in_force = InForce::default();
    if let Some(proxy) = route.proxy.or_else(|| route.proxy_of_class(around)) {
        in_force.steps = of_annotations(route.object, proxy);
    }
    for proxy in route.possible_proxies() {
        (proxy.reader.guards_beside)(route, around, &mut in_force);
    }
    let sure = in_force
        .steps
        .iter()
        .filter(|step| step.guards == Guarding::Yes);
    let mut kinds = Fields::from_iter(sure.filter_map(|step| step.field));
    // A proxy may have a policy's guard as a script, which says too little to tell its kind.
    let is_our_script = |step: &Check| {
        step.guards == Guarding::Yes
            && route.record.annotations.contains(&step.source)
            && matches!(
                route.proxy.and_then(|proxy| proxy.purpose_of(&step.source)),
                Some(Purpose::Script(_))
            )
    };
    if in_force.is_incomplete || in_force.steps.iter().any(is_our_script) {
        kinds.extend(&route.record.guards);
    }
    kinds
}

impl InForce {
    /// Adds what these filters do. One that is missing counts as unseen, as the proxy then serves nothing.
    pub fn add_filters(&mut self, effects: Vec<super::FilterEffect>) {
        for effect in effects {
            self.is_incomplete |= effect.visibility != Visibility::Seen;
            self.steps.extend(effect.steps);
        }
    }
}

/// Those of a FunctionIngress's annotations that guard on some proxy.
pub struct AskedGuards<'a>(Vec<(&'a String, &'a Text)>);

impl<'a> AskedGuards<'a> {
    pub fn by(annotations: &'a Labels, profiles: Profiles, filters: Guarding) -> Self {
        let is_guard = |(key, value): &(&String, &Text)| {
            on_any_proxy(profiles, key, value, filters) != Guarding::No
        };
        Self(annotations.iter().filter(is_guard).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first of them, if `served` has none in force.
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

fn is_in_force(key: &str, asked: &str, served: &ParsedObject) -> bool {
    let Some(value) = served.object.meta.annotations.get(key) else {
        return false;
    };
    let reads_it = |proxy: &Profile| match proxy.purpose_of(key) {
        // It was found to guard already, and a script takes time to read.
        Some(Purpose::Script(_)) if value == asked => true,
        Some(Purpose::Filters) => {
            let listed = BTreeSet::from_iter(annotation::items(value));
            annotation::items(asked).all(|name| listed.contains(name))
        }
        _ => on_proxy(proxy, key, value) != Guarding::No,
    };
    // An unknown controller may read anything.
    (served.proxy.is_none() && served.object.kind == Kind::Ingress)
        || served.possible_proxies().into_iter().any(reads_it)
}
