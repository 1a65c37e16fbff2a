//! What a route with a canary has to know of other FunctionIngresses' Ingresses.

use super::annotations::ANNOTATIONS;
use crate::api::{IngressBackend, Key};
use crate::model::Location;
use crate::served::{Mark, ParsedObject, Purpose};

/// Marks a Service that a route leads straight to. A canary of any other route to it would take those requests too.
pub fn leads_to(class: &str, service: &Key) -> Mark {
    Mark {
        topic: "leads to a Service",
        subject: format!("{class} {service}"),
    }
}

/// Marks a location where a FunctionIngress is a canary by its own annotations, and not through a variant.
pub fn is_canary_at(location: &Location) -> Mark {
    Mark {
        topic: "is a canary",
        subject: format!(
            "{} {}{}",
            location.entry_point, location.host, location.mount
        ),
    }
}

pub fn marks(ingress: &ParsedObject) -> Vec<Mark> {
    let annotations = &ingress.object.meta.annotations;
    if ANNOTATIONS.is_on(Purpose::TakesShare, annotations) {
        if ingress.record.follows.is_none() {
            return ingress.locations().iter().map(is_canary_at).collect();
        }
    } else if ingress.forwards()
        && ANNOTATIONS
            .annotation_for(Purpose::Rewrite, annotations)
            .is_none()
    {
        return service_marks(ingress);
    }
    Vec::new()
}

fn service_marks(ingress: &ParsedObject) -> Vec<Mark> {
    let Some(first_rule) = ingress.object.ingress().and_then(|spec| spec.rules.first()) else {
        return Vec::new();
    };
    let mut marks = Vec::new();
    for path in &first_rule.paths {
        if let IngressBackend::Service(backend) = &path.backend
            && !path.is_acme_challenge()
        {
            let service = ingress.object.key.sibling(&backend.service);
            marks.push(leads_to(ingress.class(), &service));
        }
    }
    marks
}
