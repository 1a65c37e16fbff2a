//! Whom a change to a grant wakes.

use serde_json::json;

use crate::api::Kind;
use crate::api::json::text;
use crate::cluster::Task;
use crate::tests::fake_cluster::{key, yaml};
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::platform;

#[test]
fn editing_a_grant_wakes_only_its_own_function_ingresses_even_one_that_backs_off() {
    let mut fake = platform(ENVOY);
    for number in 0..20 {
        fake.grant(
            &format!("t{number}"),
            &format!("namespaces: [t{number}], domains: [t{number}.test, api.test/t{number}]"),
        );
        fake.apply(
            &format!("t{number}/host"),
            &format!("{{domain: t{number}.test, function: f}}"),
        );
        fake.apply(
            &format!("t{number}/path"),
            &format!("{{domain: api.test, path: /t{number}, function: f}}"),
        );
    }
    fake.back_off("t7/host");
    fake.insert(
        Kind::DomainGrant,
        "/t7",
        json!({"spec": yaml("{namespaces: [t7], domains: [api.test/t7]}")}),
    );
    let due = Vec::from_iter(
        fake.take_due()
            .iter()
            .map(|subject| subject.key().name().to_owned()),
    );
    assert_eq!(due, ["t7", "host", "path"]);

    // A new status wakes only the grant's own task.
    let grant = fake.get(Kind::DomainGrant, "/t7");
    fake.insert(
        Kind::DomainGrant,
        "/t7",
        json!({"spec": grant["spec"], "status": {"observedGeneration": 2}}),
    );
    assert_eq!(
        fake.take_due(),
        [Task::Grant(key("/t7")).into()],
        "{} has only a new status",
        text(&grant["metadata"]["name"])
    );
}
