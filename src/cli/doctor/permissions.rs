//! Checks that the operator may do each thing that it would.

use futures::future::join_all;
use kube::Client;

use super::access_review::{ResourceAttributes, is_allowed};
use super::findings::Findings;
use super::needs::{Duties, Need};
use crate::api::Key;
use crate::kube::transport::words;

/// Checks the rights of the ServiceAccount, or else of the caller.
pub async fn check(
    client: &Client,
    duties: &Duties<'_>,
    account: Option<&Key>,
    findings: &mut Findings,
) {
    match account {
        Some(account) => findings.section(format_args!("Permissions of {account}")),
        None => findings.section("Permissions (yours; see --service-account)"),
    }
    let problems_before = findings.problems;
    for need in duties.needs() {
        match denied_verbs(client, &need, account).await {
            Ok(denied) if denied.is_empty() => {}
            Ok(denied) => findings.problem(describe_denial(&need, &denied)),
            Err(error) => {
                findings.note(format_args!("not checked: {}", words(&error)));
                return;
            }
        }
    }
    if findings.problems == problems_before {
        findings.ok("everything that the operator does is allowed");
    }
}

async fn denied_verbs(
    client: &Client,
    need: &Need,
    account: Option<&Key>,
) -> kube::Result<Vec<&'static str>> {
    let reviews = need
        .verbs
        .iter()
        .map(|verb| is_allowed(client, &need.attributes, verb, account));
    let mut denied = Vec::new();
    for (verb, allowed) in need.verbs.iter().zip(join_all(reviews).await) {
        if !allowed? {
            denied.push(*verb);
        }
    }
    Ok(denied)
}

fn describe_denial(need: &Need, denied: &[&str]) -> String {
    let ResourceAttributes {
        group,
        resource,
        namespace,
        ..
    } = &need.attributes;
    let role = match namespace {
        Some(namespace) => format!("a Role in {namespace}"),
        None => "a ClusterRole".into(),
    };
    let verbs = denied.join(", ");
    let purpose = need.purpose;
    format!(
        "cannot {verbs} {resource}, needed for {purpose}; grant that in {role}, for the API group {group:?}"
    )
}
