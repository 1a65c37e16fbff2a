//! What waits for what, under load. Times are on the simulator's clock, which only calls and timers move.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use super::connection::{Delays, HANGS, Network};
use super::models;
use super::server::Server;
use super::setup::Setup;
use super::world::{Tenancy, World};
use crate::api::json::to_json;
use crate::api::{Kind, Object};
use crate::model::Reason;
use crate::proxy::traefik::middleware::MiddlewareSpec;
use crate::tests::fake_cluster::{key, yaml};

const LATENCY: Duration = Duration::from_millis(100);
const SECOND: Duration = Duration::from_secs(1);
const GUARD: &str = "policy: {allowFrom: [10.0.0.0/8]}";

fn traefik() -> Setup {
    Setup::class("traefik", &models::TRAEFIK)
}

/// Creates or replaces a FunctionIngress on Traefik.
fn apply(server: &mut Server, name: &str, fields: &str) {
    let spec = yaml(&format!("{{ingressType: traefik, {fields}}}"));
    server.apply(Kind::FunctionIngress, &key(name), json!({"spec": spec}));
}

/// Creates or replaces many FunctionIngresses, each with a host of its own.
fn apply_many(server: &mut Server, namespace: &str, count: usize, fields: &str) {
    for number in 0..count {
        apply(
            server,
            &format!("{namespace}/f{number}"),
            &format!("domain: f{number}.{namespace}.test, {fields}"),
        );
    }
}

/// Grants a team the hosts under `TEAM.test`.
fn grant(server: &mut Server, team: &str) {
    let spec = json!({"namespaces": [team], "domains": [format!("*.{team}.test")]});
    server.apply(
        Kind::DomainGrant,
        &key(&format!("/{team}")),
        json!({"spec": spec}),
    );
}

/// Whether an object is the Middleware that applies [`GUARD`].
fn is_guard(object: &Object) -> bool {
    MiddlewareSpec::of(object).is_some_and(|spec| to_json(spec).to_string().contains("10.0.0.0/8"))
}

fn has_guard(server: &Server) -> bool {
    server.objects().any(is_guard)
}

fn ingresses_in(server: &Server, namespace: &str) -> usize {
    server
        .objects()
        .filter(|object| object.kind == Kind::Ingress && object.key.namespace() == namespace)
        .count()
}

/// How long a new guard took to be written, and then a new route.
#[derive(Debug)]
struct WriteTimes {
    guard: Duration,
    route: Duration,
}

/// Adds a guard and then a route, and times each.
async fn guard_and_publish(network: &Network) -> WriteTimes {
    network.change(|server| {
        apply(
            server,
            "served",
            &format!("domain: served.test, function: f, {GUARD}"),
        )
    });
    let guard = network.time_until(has_guard).await;
    network.change(|server| apply(server, "new", "domain: new.test, function: f"));
    let route = network
        .time_until(|server| server.get(Kind::Ingress, &key("new")).is_some())
        .await;
    WriteTimes { guard, route }
}

#[test]
fn a_namespace_whose_webhook_times_out_slows_no_other() {
    let setup = traefik();
    let mut world = World::new(&setup, Tenancy::NoTeams, None);
    world.deploy(&key(&format!("{HANGS}/gateway")));
    apply(
        &mut world.server,
        "served",
        "domain: served.test, function: f",
    );
    world.run();
    let usual = world
        .clone()
        .run_beside(Delays::Fixed(LATENCY), guard_and_publish);

    // At first the slots are full of new work, and later of retries.
    for head_start in [1, 35, 100] {
        let times = world
            .clone()
            .run_beside(Delays::Fixed(LATENCY), async |network| {
                network.change(|server| apply_many(server, HANGS, 64, "function: f"));
                sleep(head_start * SECOND).await;
                guard_and_publish(network).await
            });
        assert!(
            times.guard <= usual.guard + LATENCY && times.route <= usual.route + LATENCY,
            "{times:?} against {usual:?}"
        );
    }
}

#[test]
fn a_new_guard_goes_before_edits_that_are_waiting() {
    let setup = traefik();
    let mut world = World::new(&setup, Tenancy::NoTeams, None);
    apply_many(&mut world.server, "openfaas", 200, "function: old");
    apply(
        &mut world.server,
        "youngest",
        "domain: served.test, function: f",
    );
    world.run();
    let time = world.run_beside(Delays::Fixed(LATENCY), async |network| {
        network.change(|server| apply_many(server, "openfaas", 200, "function: new"));
        sleep(SECOND / 2).await;
        network.change(|server| {
            apply(
                server,
                "youngest",
                &format!("domain: served.test, function: f, {GUARD}"),
            )
        });
        network.time_until(has_guard).await
    });
    assert!(time <= 3 * LATENCY, "{time:?}");
}

/// Creates or replaces a set that gives each function a host of its own.
fn apply_set(server: &mut Server, fields: &str) {
    let spec = yaml(&format!(
        "{{domain: '{{function}}.test', ingressType: traefik, {fields}}}"
    ));
    server.apply(
        Kind::FunctionIngressSet,
        &key("all"),
        json!({"spec": {"template": {"spec": spec}}}),
    );
}

#[test]
fn a_guard_on_a_set_arrives_while_its_members_are_still_being_edited() {
    const FUNCTIONS: usize = 200;
    let setup = traefik();
    let mut world = World::new(&setup, Tenancy::NoTeams, None);
    for number in 0..FUNCTIONS {
        let spec =
            json!({"selector": {"faas_function": format!("f{number}")}, "ports": [{"port": 8080}]});
        world.server.apply(
            Kind::Service,
            &key(&format!("openfaas-fn/f{number}")),
            json!({"spec": spec}),
        );
    }
    apply_set(&mut world.server, "");
    world.run();
    assert_eq!(ingresses_in(&world.server, "openfaas"), FUNCTIONS);

    world.run_beside(Delays::Fixed(LATENCY), async |network| {
        network.change(|server| apply_set(server, GUARD));
        let time = network.time_until(has_guard).await;
        assert!(time <= 5 * LATENCY, "{time:?}");
    });
}

#[test]
fn after_a_restart_a_revocation_and_a_guard_go_before_edits_that_are_waiting() {
    let setup = traefik();
    let mut world = World::new(&setup, Tenancy::Teams, None);
    apply_many(&mut world.server, "openfaas", 200, "function: old");
    apply(
        &mut world.server,
        "youngest",
        "domain: served.test, function: f",
    );
    for team in ["early", "late"] {
        grant(&mut world.server, team);
        apply_many(&mut world.server, team, 1, "function: f");
    }
    world.run();
    assert_eq!(ingresses_in(&world.server, "early"), 1);

    world.restart();
    apply_many(&mut world.server, "openfaas", 200, "function: new");
    apply(
        &mut world.server,
        "youngest",
        &format!("domain: served.test, function: f, {GUARD}"),
    );
    world.server.remove(Kind::DomainGrant, &key("/early"));
    world.run_beside(Delays::Fixed(LATENCY), async |network| {
        // What changed while the operator was away goes first.
        let time = network
            .time_until(|server| has_guard(server) && ingresses_in(server, "early") == 0)
            .await;
        assert!(time <= 3 * LATENCY, "{time:?}");

        // So does a revocation that comes while the edits are being written.
        network.change(|server| server.remove(Kind::DomainGrant, &key("/late")));
        let time = network
            .time_until(|server| ingresses_in(server, "late") == 0)
            .await;
        assert!(time <= 3 * LATENCY, "{time:?}");
    });
}

#[test]
fn a_pass_whose_grant_is_deleted_stops_at_its_next_write() {
    let setup = traefik();
    let mut world = World::new(&setup, Tenancy::Teams, None);
    grant(&mut world.server, "team");
    let routes =
        Vec::from_iter((0..100).map(|number| format!("{{path: /r{number}, function: f{number}}}")));
    let hosts = "domain: a.team.test, aliases: [b.team.test, c.team.test, d.team.test]";
    apply(
        &mut world.server,
        "team/api",
        &format!("{hosts}, routes: [{}]", routes.join(", ")),
    );
    world.run_beside(Delays::Fixed(LATENCY), async |network| {
        network
            .time_until(|server| ingresses_in(server, "team") == 5)
            .await;
        network.change(|server| server.remove(Kind::DomainGrant, &key("/team")));
        network
            .time_until(|server| ingresses_in(server, "team") == 0)
            .await;
    });

    // One write is made while the watch brings the news, and another may be on its way by then.
    let created = world
        .server
        .log
        .iter()
        .filter(|write| write.description.starts_with("create Ingress"))
        .count();
    assert!(created <= 7, "{created}");
    world.run();
    assert_eq!(
        world.outcome(&key("team/api")).unwrap().reason,
        Reason::NotAllowed
    );
    assert_eq!(ingresses_in(&world.server, "team"), 0);
}

#[test]
fn the_older_gets_a_free_path_even_if_the_youngers_namespace_has_its_turn_first() {
    let setup = traefik();
    let mut world = World::new(&setup, Tenancy::NoTeams, Some(fastrand::Rng::with_seed(1)));
    world.deploy(&key("other/gateway"));
    apply_many(&mut world.server, "openfaas", 40, "function: f");
    apply(
        &mut world.server,
        "older",
        "domain: wanted.test, function: f",
    );
    apply(
        &mut world.server,
        "other/younger",
        &format!("domain: wanted.test, function: f, {GUARD}"),
    );
    world.run();
    let reasons = ["older", "other/younger"].map(|name| world.outcome(&key(name)).unwrap().reason);
    assert_eq!(reasons, [Reason::Reconciled, Reason::RouteConflict]);
}

/// A hundred routes, each to a function of its own.
fn routes(version: usize) -> String {
    let all = Vec::from_iter(
        (0..100).map(|number| format!("{{path: /r{number}, function: f{number}-{version}}}")),
    );
    format!("routes: [{}]", all.join(", "))
}

fn serves_lost_host(server: &Server) -> bool {
    for object in server.objects() {
        if object.kind == Kind::Ingress
            && object
                .hosts()
                .iter()
                .any(|host| host.as_str() == "a.lost.test")
        {
            return true;
        }
    }
    false
}

/// What a team changes in each of its edits.
#[derive(Clone, Copy, Debug)]
enum TeamEdit {
    /// New guards keep interrupting its passes.
    Guards,
    /// New functions keep its passes in a pause.
    Function,
}

/// Applies one version of the team's spec, on a host that it is granted.
fn edit_as_team(server: &mut Server, edit: TeamEdit, version: usize) {
    let fields = match edit {
        TeamEdit::Guards => format!(
            "policy: {{allowFrom: [10.0.0.{version}]}}, {}",
            routes(version)
        ),
        TeamEdit::Function => format!("function: f{version}"),
    };
    apply(
        server,
        "team/api",
        &format!("domain: a.team.test, {fields}"),
    );
}

#[test]
fn a_team_cannot_put_off_a_revocation_by_editing() {
    for edit in [TeamEdit::Guards, TeamEdit::Function] {
        let setup = traefik();
        let mut world = World::new(&setup, Tenancy::Teams, None);
        grant(&mut world.server, "team");
        let lost = json!({"spec": {"namespaces": ["team"], "domains": ["a.lost.test"]}});
        world.server.apply(Kind::DomainGrant, &key("/lost"), lost);
        apply(
            &mut world.server,
            "team/api",
            "domain: a.lost.test, function: f",
        );
        world.run();
        assert!(serves_lost_host(&world.server));

        world.server.remove(Kind::DomainGrant, &key("/lost"));
        edit_as_team(&mut world.server, edit, 0);
        world.run_beside(Delays::Fixed(LATENCY), async |network| {
            for version in 1..4 {
                sleep(SECOND).await;
                network.change(|server| edit_as_team(server, edit, version));
            }
            assert!(!serves_lost_host(&network.server.lock()), "{edit:?}");
        });
    }
}

#[test]
fn a_pass_that_hangs_holds_up_nobody_by_naming_their_path() {
    let setup = traefik();
    let mut world = World::new(&setup, Tenancy::NoTeams, None);
    world.deploy(&key(&format!("{HANGS}/gateway")));
    apply(
        &mut world.server,
        &format!("{HANGS}/older"),
        &format!("domain: hangs.test, {}", routes(0)),
    );
    world.run_beside(Delays::Fixed(LATENCY), async |network| {
        sleep(SECOND).await;
        for name in [format!("{HANGS}/older"), "younger".into()] {
            network.change(|server| apply(server, &name, "domain: wanted.test, function: f"));
        }
        let time = network
            .time_until(|server| ingresses_in(server, "openfaas") == 1)
            .await;
        assert!(time <= SECOND, "{time:?}");
    });
}
