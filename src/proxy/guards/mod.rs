//! What becomes of annotations on a proxy that does not read them. One that guards is never dropped, and the user is
//! told of any other.

mod by_hand;
mod destination;

use self::destination::ForeignAnnotation;
use crate::model::{Obstacle, Report, Warning};
use crate::policy::Guarding;
use crate::resolve::Resolved;

pub use by_hand::check_new_ingresses;
pub use destination::RouteDestination;

/// The most annotations to warn of one by one, since each warning is an Event.
const MAX_WARNINGS: usize = 20;

/// Refuses routes that would lose a guard at their destination, and warns of whatever else does nothing there.
pub fn check(destination: &RouteDestination, report: &mut Report) -> Result<(), Obstacle> {
    let Resolved { spec, filters, .. } = destination.resolved;
    let has_guard = destination.spec_has_guard();
    let mut warnings = Vec::new();
    for (key, value) in &spec.annotations {
        let Some(foreign) = destination.as_foreign(key, value, &filters.listed) else {
            continue;
        };
        let here = destination.guarding_here(key, value, &filters.listed);
        let is_guard_lost =
            foreign.guarding != Guarding::No && matches!(here, None | Some(Guarding::No));
        if is_guard_lost && !has_guard {
            return Err(Obstacle::GuardLost {
                key: key.clone(),
                proxy: foreign.proxy,
                place: destination.place(),
                remedy: destination.remedy(foreign.field),
            });
        }
        if here.is_none() {
            warnings.push(does_nothing(key, &foreign, destination));
        } else if foreign.guarding != Guarding::No && destination.is_a_guess(key) {
            warnings.push(Warning::GuardOnlyIfServedBy {
                key: key.to_string(),
                place: destination.place(),
                proxy: foreign.proxy,
            });
        }
    }
    if !has_guard {
        by_hand::check_moves(destination)?;
    }
    if warnings.len() > MAX_WARNINGS {
        let more = warnings.len() - MAX_WARNINGS;
        warnings.truncate(MAX_WARNINGS);
        warnings.push(Warning::MoreForOtherProxies {
            more,
            place: destination.place(),
        });
    }
    for warning in warnings {
        report.warn(warning);
    }
    Ok(())
}

/// The warning that an annotation is for another proxy, with the field to use instead if there is one.
fn does_nothing(key: &str, foreign: &ForeignAnnotation, destination: &RouteDestination) -> Warning {
    let key = key.to_string();
    let proxy = foreign.proxy;
    let place = destination.place();
    match foreign.field {
        Some(field) => Warning::ForAnotherProxyWithField {
            key,
            proxy,
            place,
            field,
        },
        None => Warning::ForAnotherProxy { key, proxy, place },
    }
}
