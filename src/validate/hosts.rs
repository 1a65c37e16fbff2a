//! The hosts besides the domain: `aliases` and `redirectFrom`.

use super::error::{InField, Result, check_count, invalid};
use crate::api::function_ingress::{FunctionIngressSpec, MAX_ALIASES};
use crate::model::Mistake;
use crate::values::Host;

pub fn aliases(spec: &FunctionIngressSpec, domain: &Host) -> Result<Vec<Host>> {
    let typed = spec.aliases.as_deref().unwrap_or_default();
    further_hosts(typed, "spec.aliases", domain)
}

pub fn redirect_from(
    spec: &FunctionIngressSpec,
    domain: &Host,
    aliases: &[Host],
) -> Result<Vec<Host>> {
    const FIELD: &str = "spec.redirectFrom";
    let typed = spec.redirect_from.as_deref().unwrap_or_default();
    let hosts = further_hosts(typed, FIELD, domain)?;
    // `hosts` leaves out the domain, which has to be refused here, so this goes by what was typed.
    for typed_host in typed {
        if let Ok(from) = Host::parse(typed_host) {
            check_redirect(&from, domain, aliases).or_invalid(FIELD)?;
        }
    }
    Ok(hosts)
}

fn check_redirect(from: &Host, domain: &Host, aliases: &[Host]) -> Result<(), Mistake> {
    if domain.is_wildcard() {
        return Err(Mistake::RedirectToWildcard {
            domain: domain.clone(),
        });
    }
    for served in aliases.iter().chain([domain]) {
        if from.covers(served) {
            return Err(Mistake::RedirectsServedHost {
                from: from.clone(),
                served: served.clone(),
            });
        }
    }
    Ok(())
}

/// Parses a list of hosts. The result has each host once, and leaves out the domain itself.
fn further_hosts(typed: &[String], field: &str, domain: &Host) -> Result<Vec<Host>> {
    check_count(field, typed.len(), MAX_ALIASES)?;
    let mut hosts = Vec::new();
    for (index, host) in typed.iter().enumerate() {
        let field = format!("{field}[{index}]");
        let host = Host::parse(host).or_invalid(&field)?;
        if host.is_any() || domain.is_any() {
            return Err(invalid(&field, Mistake::AnyHostAmongOthers));
        }
        if host != *domain && !hosts.contains(&host) {
            hosts.push(host);
        }
    }
    Ok(hosts)
}
