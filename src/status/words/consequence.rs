//! The words for what a problem means for requests. They follow the problem's own.

use std::collections::BTreeSet;

use super::lists::list;
use crate::model::{Consequence, Place, Reason};

/// The most items that are named of a long list, so that the message stays readable.
const MAX_NAMED: usize = 5;

/// Puts a consequence into words. `reason` is that of the problem that it follows from.
pub fn describe(consequence: &Consequence, reason: Reason) -> String {
    match consequence {
        Consequence::EditWouldOpen {
            shorter,
            longer,
            guard,
        } => format!(
            "None of the edit is applied until this is fixed, because {shorter} would get the \
             requests for {longer} without {guard}"
        ),
        Consequence::NotWritten(mounts) => format!(
            "Not written until this is fixed, so that no request goes astray: {}",
            list(mounts)
        ),
        Consequence::StillServed(mounts) => format!("Still served until then: {}", list(mounts)),
        Consequence::ServedMeanwhile { served, .. } if served.is_empty() => {
            "Nothing is served meanwhile".into()
        }
        Consequence::ServedMeanwhile {
            served,
            is_class_unserved,
        } => {
            let verb = match reason {
                // The route is there, and answers with an error.
                Reason::BackendNotFound => "Routed",
                _ if *is_class_unserved => "Written, and perhaps not served,",
                _ => "Served",
            };
            let places = served
                .iter()
                .map(|(place, addresses)| on_place(addresses, place));
            format!(
                "{verb} meanwhile: {}",
                Vec::from_iter(places).join(", and ")
            )
        }
        Consequence::NotServedUnguarded(mounts) => {
            let more = if mounts.len() > MAX_NAMED {
                " and more"
            } else {
                ""
            };
            format!(
                "Not served without the guards of its policy: {}{more}",
                list(mounts.iter().take(MAX_NAMED))
            )
        }
        Consequence::Open { guard, place } => {
            format!("It is open now on {place}, where {guard} is not in force")
        }
    }
}

fn on_place(addresses: &BTreeSet<String>, place: &Place) -> String {
    let named = list(addresses.iter().take(MAX_NAMED));
    match addresses.len().saturating_sub(MAX_NAMED) {
        0 => format!("{named} on {place}"),
        more => format!("{named} and {more} more on {place}"),
    }
}
