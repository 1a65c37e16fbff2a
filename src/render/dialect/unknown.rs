//! Any other controller. Without a rewrite a domain would serve the whole gateway, so there is no such route.

use super::{Dialect, Draft, Job, Rewrite};
use crate::capabilities::Kind;

pub static DIALECT: Dialect =
    Dialect { name: "unknown", controllers: &[], class: None, rewrite_keys: None, splits_hosts: |_| false, write };

fn write(job: &Job, draft: &mut Draft) -> Result<(), String> {
    if let Rewrite::Ours(target) = job.rewrite() {
        let class = match &job.class.controller {
            Some(controller) => format!("class {} (controller {controller})", job.class.name),
            None => format!("class {}, whose IngressClass is missing or out of sight", job.class.name),
        };
        return Err(format!(
            "no rewrite is known for {class}; check ingressType and its IngressClass, set bypassGateway: true, \
             or rewrite to {target}/ with your own annotations and set rewrite: false"
        ));
    }
    draft.paths = job.as_typed();
    if job.class.controller.is_none() && job.view.blind_to(Kind::IngressClass, "").is_none() {
        draft.warnings.push(format!("no IngressClass is called {}; check that a controller serves it", job.class.name));
    }
    if job.site.timeout_seconds.is_some() {
        job.cannot_set("spec.timeout", draft);
    }
    if job.site.redirect().is_some() {
        job.cannot_set("spec.tls.redirect", draft);
    }
    Ok(())
}
