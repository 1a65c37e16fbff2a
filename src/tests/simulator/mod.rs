//! Seeded random edits on every proxy, with requests routed after each single write.
//!
//! Each edit is run as it comes; then with its k-th write refused for good, for every k; then with the operator
//! restarted before that write. `SIMULATOR_SEEDS=FROM..TO` chooses the seeds, as `hack/simulate` does for a longer run.
//!
//! The simulator runs the operator's real main loop, with its watches and timers, against an API server in memory, and
//! looks at every moment of an edit. `FakeCluster` has no server and no main loop: it calls the pipeline on the cache,
//! for tests that look at what one chosen spec comes to.

mod connection;
mod gateway;
mod guards;
pub mod models;
mod promises;
mod refusals;
mod reluctance;
mod scenario;
mod server;
mod setup;
mod story;
mod trial;
mod variants;
mod waiting;
mod waivers;
mod world;

use std::collections::BTreeSet;

use self::setup::Setup;
use self::story::Story;
use crate::proxy::profiles;

/// The seeds that `SIMULATOR_SEEDS` names, or else the usual ones.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(chosen) = std::env::var("SIMULATOR_SEEDS") else {
        return usual;
    };
    let (from, to) = chosen.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

/// Tells a story for each seed. Each setup has seeds of its own, so that the quick run sees as many stories as it can.
fn check(setup: &Setup, number: u64) {
    let seeds = seeds(4 * number..4 * number + 4);
    let mut requests = scenario::requests(setup);
    if setup.has_variants {
        requests = requests
            .iter()
            .flat_map(variants::with_each_method_and_header)
            .collect();
    }
    let mut writes = 0;
    for seed in seeds.clone() {
        writes += Story::new(setup, &requests, seed).tell();
    }
    assert!(writes >= seeds.count(), "only {writes} writes");
}

/// Makes a test of each setup. A setup's place in the list decides its seeds.
macro_rules! setups {
    ($($test:ident: $setup:expr,)*) => {
        const TESTS: &[&str] = &[$(stringify!($test)),*];

        #[test]
        fn every_proxy_is_simulated() {
            let simulated: BTreeSet<_> = [$($setup),*].iter().flat_map(Setup::models).map(|model| model.name).collect();
            assert_eq!(simulated, profiles().known.iter().map(|profile| profile.name).collect());
        }

        $(#[test]
        fn $test() {
            check(&$setup, TESTS.iter().position(|name| *name == stringify!($test)).unwrap() as u64);
        })*
    };
}

setups! {
    the_promises_hold_on_nginx: Setup::class("nginx", &models::NGINX),
    the_promises_hold_on_traefik: Setup::class("traefik", &models::TRAEFIK),
    the_promises_hold_on_traefik_without_path_types: Setup { kubernetes: 17, ..Setup::class("traefik", &models::TRAEFIK) },
    the_promises_hold_on_traefik_1: Setup { kubernetes: 20, ..Setup::class("traefik", &models::TRAEFIK_1) },
    the_promises_hold_on_f5: Setup::class("f5", &models::F5),
    the_promises_hold_on_haproxy_tech: Setup::class("haproxy", &models::HAPROXY_TECH),
    the_promises_hold_on_haproxy_ingress: Setup::class("haproxy", &models::HAPROXY_INGRESS),
    the_promises_hold_on_skipper: Setup::class("skipper", &models::SKIPPER),
    the_promises_hold_on_envoy_gateway: Setup::gateway(&models::ENVOY_GATEWAY),
    the_promises_hold_on_istio: Setup::gateway(&models::ISTIO),
    the_promises_hold_on_cilium: Setup::gateway(&models::CILIUM),
    the_promises_hold_on_nginx_gateway_fabric: Setup::gateway(&models::NGINX_GATEWAY_FABRIC),
    the_promises_hold_on_kong: Setup::gateway(&models::KONG),
    the_promises_hold_on_traefiks_gateway: Setup::gateway(&models::TRAEFIK_GATEWAY),
    the_promises_hold_while_routes_move_between_proxies: Setup {
        classes: vec![("nginx", &models::NGINX), ("traefik", &models::TRAEFIK)],
        ..Setup::gateway(&models::ENVOY_GATEWAY)
    },
    the_promises_hold_for_canaries_on_nginx: Setup::class("nginx", &models::NGINX).with_variants(),
    the_promises_hold_for_variants_on_envoy_gateway: Setup::gateway(&models::ENVOY_GATEWAY).with_variants(),
    the_promises_hold_for_variants_on_kong: Setup::gateway(&models::KONG).with_variants(),
    the_promises_hold_for_variants_on_traefiks_gateway: Setup::gateway(&models::TRAEFIK_GATEWAY).with_variants(),
}
