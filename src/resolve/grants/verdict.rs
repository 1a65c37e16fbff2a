//! Whether a team may have one thing. Nothing else decides that.

use super::{Asked, domains};
use crate::api::Kind;
use crate::cluster::{Heading, View};
use crate::model::{Denial, Grant, Mount, Use, record};
use crate::served::{Lookup, Purpose, fits};
use crate::values::is_label;

pub enum Verdict {
    Granted,
    Refused(Denial),
    /// It is not given to a route that lacks it, nor taken from one that has it.
    Unsure(Denial),
}

pub(super) fn of(asked: &Asked, view: &View) -> Verdict {
    match asked {
        Asked::Mount("", _) | Asked::WholeHost("") => Verdict::Refused(Denial::AnyHost),
        Asked::Mount(_, Mount::Regex(regex)) => Verdict::Refused(Denial::Regex {
            regex: regex.to_string(),
        }),
        Asked::Mount(_, mount)
            if Mount::parse(mount.path(), None).is_err() || mount.plain_start() != mount.path() =>
        {
            Verdict::Refused(Denial::LikeRegex {
                mount: mount.clone(),
            })
        }
        Asked::Mount(host, mount) => by_grants(view, || domains::of_mount(host, mount, view)),
        Asked::WholeHost(host) => by_grants(view, || domains::of_host(host, view)),
        Asked::Use(Use::Function(function)) => match function.split_once('.') {
            Some((_, namespace)) if is_label(namespace) => of_functions(namespace, view),
            _ => Verdict::Refused(Denial::FunctionWithoutNamespace {
                function: function.to_string(),
            }),
        },
        Asked::Use(Use::Service(name)) => of_service(name, view),
        Asked::Use(Use::StandIn(name, host)) => of_stand_in(name, host, view),
        Asked::Use(Use::GatewayPath(path)) => Verdict::Refused(Denial::GatewayPath {
            path: path.to_string(),
        }),
        Asked::Use(Use::AllUnder(host, mount)) => {
            by_grants(view, || domains::of_all_under(host, mount, view))
        }
        Asked::Use(Use::Annotation(key)) => of_annotation(key, view),
        Asked::Use(Use::OwnRewrite) => Verdict::Refused(Denial::OwnRewrite),
    }
}

/// A refusal, unless one of these grants has a mistake, and so may have been meant to give it.
pub(super) fn refuse_unless_mistaken<'a>(
    mut grants: impl Iterator<Item = &'a Grant>,
    denial: Denial,
) -> Verdict {
    match grants.find(|grant| !grant.mistakes.is_empty()) {
        Some(grant) => Verdict::Unsure(Denial::GrantHasMistake {
            denial: denial.into(),
            grant: grant.name.clone(),
        }),
        None => Verdict::Refused(denial),
    }
}

/// The grants that name the namespace.
pub(super) fn own_grants<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Grant> + use<'a> {
    view.grants(&Heading::GrantsTo(view.key.namespace().into()))
}

/// What was last seen of grants that cannot be read may have been taken away since, so it counts for nothing.
fn by_grants(view: &View, decide: impl FnOnce() -> Verdict) -> Verdict {
    match view.cannot_read(Kind::DomainGrant, "") {
        Some(why) => Verdict::Unsure(Denial::GrantsUnknown { why }),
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
                Denial::Functions {
                    team: own.to_string(),
                    namespace: namespace.to_string(),
                },
            ),
        }
    })
}

fn of_annotation(key: &str, view: &View) -> Verdict {
    let (own, profiles) = (view.key.namespace(), view.profiles());
    if profiles.reroutes(key) {
        return Verdict::Refused(Denial::ReroutingAnnotation {
            key: key.to_string(),
        });
    }
    // Of a proxy's annotation that it declares nothing about, nobody can say that it leads nowhere. It has to be meant.
    // The same goes for one that sends a login's request somewhere.
    let is_open = |purpose| match purpose {
        Purpose::Other | Purpose::MayGuard => true,
        Purpose::Policy(field) => field.calls_out(),
        _ => false,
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
                Denial::Annotation {
                    team: own.to_string(),
                    key: key.to_string(),
                },
            ),
        }
    })
}

fn of_service(name: &str, view: &View) -> Verdict {
    let key = view.key.sibling(name);
    match view.get(Kind::Service, &key) {
        Lookup::Found(found) => match found.service() {
            Some(spec) if spec.selects_pods() => Verdict::Granted,
            Some(spec) if spec.is_external_name() => {
                Verdict::Refused(Denial::ExternalName { service: key })
            }
            _ => Verdict::Refused(Denial::NoSelector { service: key }),
        },
        // It could be created as one that leads out.
        Lookup::Missing => Verdict::Unsure(Denial::NoService { service: key }),
        Lookup::Unknown(why) => Verdict::Unsure(Denial::ServiceUnknown { service: key, why }),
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
        Verdict::Refused(Denial::StandInChanged {
            object: found.to_string(),
        })
    }
}
