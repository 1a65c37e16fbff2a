//! What the tests of several proxies share: one spec, and a check of the Ingress that it becomes.

use crate::tests::fake_cluster::{FakeCluster, annotations, paths, yaml};

pub const F5: &str = "nginx.org/ingress-controller";

/// A spec that needs a rewrite, a timeout and a redirect to HTTPS, and has a dot in its path.
pub const FULL: &str = "{domain: a.b, function: fn, path: /v1.0/users, timeout: 2m, \
    tls: {enabled: true, redirect: true}}";

/// Applies a spec as `api`, and checks that it is Ready with exactly these paths and annotations.
#[track_caller]
pub fn assert_written(
    fake: &mut FakeCluster,
    spec: &str,
    expected_paths: &[&str],
    expected_annotations: &str,
) {
    fake.apply("api", spec);
    fake.assert_ready("api");
    assert_eq!(paths(&fake.ingress("api")), expected_paths);
    assert_eq!(
        annotations(&fake.ingress("api")),
        yaml(expected_annotations)
    );
}
