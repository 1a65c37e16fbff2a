//! Whether a team may have one thing. Nothing else decides that.

use super::{Asked, domains};
use crate::api::{Kind, is_label};
use crate::cluster::{Heading, Lookup, View};
use crate::model::{Field, Grant, Mount, Problem, Purpose, Reason, Use, fits, record};

pub enum Verdict {
    Granted,
    Refused(Problem),
    /// It is not given to a route that lacks it, nor taken from one that has it.
    Unsure(Problem),
}

pub(super) fn of(asked: &Asked, view: &View) -> Verdict {
    match asked {
        Asked::Mount("", _) | Asked::WholeHost("") => {
            refuse("no DomainGrant can give every host; set domain")
        }
        Asked::Mount(_, Mount::Regex(regex)) => refuse(format!(
            "{regex:?} is a regex, which could match beyond any DomainGrant; give a plain path"
        )),
        Asked::Mount(_, mount)
            if Mount::parse(mount.path(), None).is_err() || mount.plain_start() != mount.path() =>
        {
            refuse(format!(
                "some proxies take {mount} for a regex, which could match beyond any DomainGrant; give a plain path"
            ))
        }
        Asked::Mount(host, mount) => by_grants(view, || domains::of_mount(host, mount, view)),
        Asked::WholeHost(host) => by_grants(view, || domains::of_host(host, view)),
        Asked::Use(Use::Function(function)) => match function.split_once('.') {
            Some((_, namespace)) if is_label(namespace) => of_functions(namespace, view),
            _ => refuse(format!(
                "{function:?} is not NAME.NAMESPACE, so no DomainGrant covers it; write it that way"
            )),
        },
        Asked::Use(Use::Service(name)) => of_service(name, view),
        Asked::Use(Use::StandIn(name, host)) => of_stand_in(name, host, view),
        Asked::Use(Use::GatewayPath(path)) => refuse(format!(
            "no DomainGrant covers the gateway's {path}; ask a function, as /function/NAME.NAMESPACE"
        )),
        Asked::Use(Use::AllUnder(host, mount)) => {
            by_grants(view, || domains::of_all_under(host, mount, view))
        }
        Asked::Use(Use::Annotation(key)) => of_annotation(key, view),
        Asked::Use(Use::OwnRewrite) => refuse(
            "without our rewrite a route can reach any function, which no DomainGrant allows; remove rewrite: false",
        ),
    }
}

pub(super) fn refuse(message: impl Into<String>) -> Verdict {
    Verdict::Refused(Reason::NotAllowed.because(message))
}

/// A refusal, unless one of these grants has a mistake, and so may have been meant to give it.
pub(super) fn refuse_unless_mistaken<'a>(
    mut grants: impl Iterator<Item = &'a Grant>,
    message: String,
) -> Verdict {
    match grants.find(|grant| !grant.mistakes.is_empty()) {
        Some(Grant { name, .. }) => Verdict::Unsure(Reason::NotAllowed.because(format!(
            "{message}. DomainGrant {name} has a mistake, which its status names"
        ))),
        None => refuse(message),
    }
}

/// The grants that name the namespace.
pub(super) fn own_grants<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Grant> + use<'a> {
    view.grants(&Heading::GrantsTo(view.key.namespace().into()))
}

/// What was last seen of grants that cannot be read may have been taken away since, so it counts for nothing.
fn by_grants(view: &View, decide: impl FnOnce() -> Verdict) -> Verdict {
    match view.cannot_read(Kind::DomainGrant, "") {
        Some(why) => Verdict::Unsure(
            Reason::NotAllowed.because(format!("it needs a DomainGrant, but {why}")),
        ),
        None => decide(),
    }
}

/// Whether the team may publish the functions in a namespace.
pub fn of_functions(namespace: &str, view: &View) -> Verdict {
    let own = view.key.namespace();
    if namespace == own {
        return Verdict::Granted;
    }
    by_grants(view, || {
        match own_grants(view).any(|grant| grant.function_namespaces.contains(namespace)) {
            true => Verdict::Granted,
            false => refuse_unless_mistaken(
                own_grants(view),
                format!(
                    "the namespace {own} may not publish the functions in {namespace}; that needs a DomainGrant with \
                 namespaces: [{own}] and functionNamespaces: [{namespace}]"
                ),
            ),
        }
    })
}

fn of_annotation(key: &str, view: &View) -> Verdict {
    let (own, profiles) = (view.key.namespace(), view.profiles());
    if profiles.reroutes(key) {
        return refuse(format!(
            "{key} can send requests to another host, path or function, so no DomainGrant allows it; remove it"
        ));
    }
    // Of a proxy's annotation that it declares nothing about, nobody can say that it leads nowhere. It has to be meant.
    // The same goes for one that sends a login's request somewhere.
    let is_open = |purpose| {
        matches!(
            purpose,
            Purpose::Other | Purpose::MayGuard | Purpose::Policy(Field::ForwardAuth)
        )
    };
    let has_to_be_meant = profiles.purposes(key).any(is_open);
    let covers = |pattern: &String| {
        let names_it = pattern.split_once('/').is_some_and(|(_, name)| name != "*");
        fits(pattern, key) && (names_it || !has_to_be_meant)
    };
    by_grants(view, || {
        match own_grants(view)
            .flat_map(|grant| &grant.annotations)
            .any(covers)
        {
            true => Verdict::Granted,
            false => refuse_unless_mistaken(
                own_grants(view),
                format!(
                    "the namespace {own} may not set {key}; remove it, or ask for a DomainGrant with namespaces: [{own}] and \
                 annotations: [{key}]"
                ),
            ),
        }
    })
}

fn of_service(name: &str, view: &View) -> Verdict {
    let key = view.key.sibling(name);
    match view.get(Kind::Service, &key) {
        Lookup::Found(found) => match found.service() {
            Some(spec) if spec.selects_pods() => Verdict::Granted,
            spec => refuse(format!(
                "Service {key} {}, so it can lead out of its namespace, which no DomainGrant allows; bypass the gateway only \
                 to a Service that selects pods",
                if spec.is_some_and(|spec| spec.is_external_name()) {
                    "is of type ExternalName"
                } else {
                    "has no selector"
                }
            )),
        },
        // It could be created as one that leads out.
        Lookup::Missing => Verdict::Unsure(Reason::BackendNotFound.because(format!(
            "Service {key} does not exist; create it, or correct its name"
        ))),
        Lookup::Unknown(why) => Verdict::Unsure(Reason::NotAllowed.because(format!(
            "Service {key} has to be checked to stay in its namespace, but {why}"
        ))),
    }
}

/// The team may be able to edit Services, and some proxies read a rewrite off one.
fn of_stand_in(name: &str, host: &str, view: &View) -> Verdict {
    let Some(found) = view.get(Kind::Service, &view.key.sibling(name)).found() else {
        return Verdict::Granted;
    };
    let is_as_written = record::owner_of(&found).as_ref() == Some(view.key)
        && found.service().is_some_and(|spec| {
            spec.is_external_name() && spec.external_name.as_deref() == Some(host)
        })
        && found
            .meta
            .annotations
            .keys()
            .all(|key| view.profiles().purposes(key).next().is_none());
    if is_as_written {
        Verdict::Granted
    } else {
        refuse(format!("{found} no longer leads only to the gateway"))
    }
}
