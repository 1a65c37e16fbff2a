//! What becomes of existing routes when teams are switched on.

use super::helpers::served_locations;
use crate::api::Kind;
use crate::model::Reason;
use crate::tests::fake_cluster::{FakeCluster, yaml};
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::{platform, proxy_objects};

#[test]
fn switching_teams_on_moves_what_is_granted_and_withdraws_the_rest() {
    let mut before = FakeCluster::new();
    for team in ["pay", "other"] {
        before.apply(
            &format!("{team}/api"),
            &format!("{{domain: {team}.test, function: f}}"),
        );
    }
    let mut fake = platform(ENVOY);
    for object in proxy_objects(&before) {
        fake.cluster.put(object, 0);
    }
    fake.settle();
    assert_eq!(
        [
            fake.request_nginx("pay.test", "/x"),
            fake.request_nginx("other.test", "/x")
        ],
        ["/function/f.pay/x", "[Nowhere]"]
    );
}

#[test]
fn switching_teams_on_keeps_a_granted_route_that_cannot_be_moved() {
    let mut fake = platform(ENVOY);
    fake.put(
        Kind::IngressClass,
        "/f5",
        yaml("spec: {controller: nginx.org/ingress-controller}"),
    );

    // The route is written while teams are off.
    let gateway = fake.settings.gateway_namespace.take();
    fake.apply(
        "pay/api",
        "{domain: pay.test, function: f, ingressType: f5}",
    );
    fake.settings.gateway_namespace = gateway;
    fake.cluster.schedule.wake_all();
    fake.settle();
    fake.assert_outcome(
        "pay/api",
        Reason::Unsupported,
        "Served meanwhile: pay.test/",
    );
    fake.remove(Kind::DomainGrant, "/pay");
    assert_eq!(served_locations(&fake, "pay/api"), [] as [&str; 0]);
}
