//! A spec's `parentRefs`: the Gateways, or single listeners, that its HTTPRoutes attach to.

use super::error::{FieldMistake, InField, Result, check_count};
use crate::api::Key;
use crate::api::function_ingress::{FunctionIngressSpec, ParentRef};
use crate::api::gateway::MAX_PARENTS;
use crate::model::Parent;
use crate::values::{dns_label, dns_name, given};

/// Gives each parent once. `key` is that of the FunctionIngress.
pub fn parse(spec: &FunctionIngressSpec, key: &Key) -> Result<Vec<Parent>> {
    let references = spec.parent_refs.as_deref().unwrap_or_default();
    check_count("spec.parentRefs", references.len(), MAX_PARENTS)?;
    let mut parents = Vec::new();
    for (index, reference) in references.iter().enumerate() {
        let parent = parse_one(reference, key.namespace())
            .map_err(|mistake| mistake.within(&format!("spec.parentRefs[{index}]")))?;
        if !parents.contains(&parent) {
            parents.push(parent);
        }
    }
    drop_covered_listeners(&mut parents);
    Ok(parents)
}

fn parse_one(typed: &ParentRef, own_namespace: &str) -> Result<Parent, FieldMistake> {
    let namespace = given(&typed.namespace).unwrap_or(own_namespace);
    let namespace = dns_label(namespace).in_field("namespace")?;
    let name = dns_name(&typed.name).in_field("name")?;
    let section = match given(&typed.section_name) {
        Some(section) => Some(dns_name(section).in_field("sectionName")?),
        None => None,
    };
    Ok(Parent {
        gateway: Key::new(&namespace, &name),
        section,
    })
}

/// Gateway API refuses a Gateway that is named both whole and by listener. The whole covers the listener, so it stays.
fn drop_covered_listeners(parents: &mut Vec<Parent>) {
    let mut whole_gateways = Vec::new();
    for parent in parents.iter() {
        if parent.section.is_none() {
            whole_gateways.push(parent.gateway.clone());
        }
    }
    parents.retain(|parent| parent.section.is_none() || !whole_gateways.contains(&parent.gateway));
}
