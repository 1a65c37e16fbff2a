//! What becomes of routes while a grant has a mistake or cannot be read.

use super::helpers::{NGINX, served_locations, with_grants};
use crate::api::Kind;
use crate::cluster::{ListFailure, View};
use crate::model::Reason;
use crate::tests::fake_cluster::key;
use crate::{proxy, status};

#[test]
fn while_grants_cannot_be_read_a_team_keeps_what_it_has_and_gets_no_more() {
    for failure in [
        ListFailure::Forbidden("forbidden".into()),
        ListFailure::Failing("down".into()),
    ] {
        let mut fake = with_grants();
        let spec = "{domain: pay.test, function: f.shared, tls: {enabled: true}}";
        fake.apply_annotated(
            "pay/api",
            "{external-dns.alpha.kubernetes.io/ttl: '60'}",
            spec,
        );
        let before = fake.cluster.owned_by(&key("pay/api"));
        fake.cluster
            .set_list_failure(&(Kind::DomainGrant, None), Some(failure));
        // As after a restart.
        fake.cluster.sweep(&(Kind::DomainGrant, None), None);
        fake.apply("pay/new", "{domain: x.pay.test, function: f}");
        fake.assert_outcome(
            "pay/new",
            Reason::NotAllowed,
            "it needs a DomainGrant, but ",
        );
        fake.assert_ready("pay/api");
        assert_eq!(fake.cluster.owned_by(&key("pay/api")), before);
        assert_eq!(fake.cluster.owned_by(&key("pay/new")), []);
    }
}

#[test]
fn a_mistake_in_a_grant_shows_in_its_status_and_withdraws_nothing() {
    for (spec, words) in [
        (
            "namespaces: [pay], domains: ['https://pay.test']",
            "spec.domains[0]: \"https://pay.test\" is a URL",
        ),
        (
            "namespaces: [pay], domains: ['pay.test,b.test']",
            "is a list",
        ),
        ("namespaces: [pay], domains: ['pay.test:443']", "has a port"),
        (
            "namespaces: [pay], domains: ['*']",
            "no grant can give every host",
        ),
        (
            "namespaces: [pay], domains: ['pay.test/(a|b)']",
            "has a regex",
        ),
        (
            "namespaces: [pay_], domains: [pay.test]",
            "spec.namespaces[0]",
        ),
        (
            "namespaces: [pay], domains: [pay.test], annotations: ['*/ttl']",
            "is not an annotation's key",
        ),
        (
            &format!(
                "namespaces: [pay], domains: [pay.test], annotations: [{NGINX}/server-snippet]"
            ),
            "cannot be granted",
        ),
    ] {
        let mut fake = with_grants();
        fake.apply("pay/api", "{domain: pay.test, function: f}");
        fake.grant("pay", spec);
        let name = key("/pay");
        let outcome = status::outcome_of_grant(
            View::for_task(&fake.cluster, &name).grant(&name).unwrap(),
            proxy::profiles(),
        );
        assert!(
            outcome.reason == Reason::InvalidSpec && outcome.message.contains(words),
            "{outcome}"
        );
        assert_eq!(served_locations(&fake, "pay/api"), ["pay.test/"], "{spec}");
    }
}

#[test]
fn a_mistake_in_a_grant_does_not_keep_its_host_from_being_given_to_another() {
    let mut fake = with_grants();
    fake.apply("pay/api", "{domain: pay.test, function: f}");
    fake.grant("pay", "namespaces: [pay], domains: ['https://pay.test']");
    fake.grant("next", "namespaces: [next], domains: [pay.test]");
    assert_eq!(served_locations(&fake, "pay/api"), [] as [&str; 0]);
}

#[test]
fn a_mistake_in_another_teams_grant_keeps_no_route_unless_it_is_about_namespaces() {
    for (wide, left) in [
        ("namespaces: [wide], annotations: ['*/ttl']", 0),
        ("namespaces: [wide, 'p ay']", 1),
    ] {
        let mut fake = with_grants();
        fake.apply("pay/api", "{domain: pay.test, function: f}");
        fake.grant("wide", &format!("domains: ['*.test'], {wide}"));
        fake.remove(Kind::DomainGrant, "/pay");
        assert_eq!(served_locations(&fake, "pay/api").len(), left, "{wide}");
        let warnings = fake.report("pay/api").warning_texts();
        let about_the_mistake = warnings
            .iter()
            .filter(|warning| warning.contains("has a mistake"));
        assert_eq!(about_the_mistake.count(), left);
    }
}
