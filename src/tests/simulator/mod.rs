//! Seeded random edits on every proxy, with requests routed after each single write.
//!
//! Each edit is run as it comes; then with its k-th write refused for good, for every k; then with the operator
//! restarted before that write. `SIMULATOR_SEEDS=FROM..TO` chooses the seeds, as `hack/simulate` does for a longer run.

mod guards;
pub mod models;
mod promises;
mod scenario;
mod server;
mod variants;

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;

use self::models::{Answer, Model, Request};
use self::promises::Promises;
use self::scenario::Spec;
use self::server::{Interruption, Server};
use crate::api::{Kind, Object, annotation};
use crate::kube::Served;
use crate::model::{Location, Meaning, Reason, Record};
use crate::proxy::profiles;

const NAMES: [&str; 3] = ["one", "two", "three"];
const EDITS: usize = 10;

/// The proxies in a cluster.
pub struct Setup {
    classes: Vec<(&'static str, &'static Model)>,
    gateway: Option<&'static Model>,
    /// The minor version.
    kubernetes: u64,
    /// Routes get methods and variants.
    has_variants: bool,
}

impl Setup {
    fn class(name: &'static str, model: &'static Model) -> Self {
        Self {
            classes: vec![(name, model)],
            gateway: None,
            kubernetes: 34,
            has_variants: false,
        }
    }

    fn gateway(model: &'static Model) -> Self {
        Self {
            classes: Vec::new(),
            gateway: Some(model),
            kubernetes: 34,
            has_variants: false,
        }
    }

    fn with_variants(self) -> Self {
        Self {
            has_variants: true,
            ..self
        }
    }

    fn models(&self) -> impl Iterator<Item = &'static Model> {
        self.classes
            .iter()
            .map(|(_, model)| *model)
            .chain(self.gateway)
    }

    fn served(&self) -> Served {
        let mut served = Served::assumed(self.kubernetes);
        served.kinds.retain(|(kind, _)| {
            *kind != Kind::Middleware || self.models().all(|model| model.name != "traefik1")
        });
        served
    }

    fn serve(&self, objects: &[&Object], request: &Request) -> Vec<Answer> {
        let class = self
            .classes
            .iter()
            .find(|(class, _)| *class == request.entry_point);
        class
            .map(|(_, model)| *model)
            .or(self.gateway)
            .unwrap()
            .serve(objects, request)
    }
}

/// One edit, and what has to hold while it is carried out.
struct Trial<'a> {
    setup: &'a Setup,
    requests: &'a [Request],
    /// What a failure is told with.
    story: String,
    name: &'static str,
    promises: Promises,
    /// What requests got once the user had made the edit. After a deletion that can be anything.
    at_first: Vec<Vec<Answer>>,
    /// The states that have been found right.
    checked: HashSet<String>,
}

impl<'a> Trial<'a> {
    fn answers(&self, objects: &[Object]) -> Vec<Vec<Answer>> {
        let objects: Vec<_> = objects.iter().collect();
        self.requests
            .iter()
            .map(|request| self.setup.serve(&objects, request))
            .collect()
    }

    #[track_caller]
    fn require(&self, holds: bool, server: &Server, complaint: impl FnOnce() -> String) {
        let writes = || Vec::from_iter(server.log.iter().map(|(write, _)| &**write)).join("\n  ");
        assert!(
            holds,
            "{}\n{}\nwrites:\n  {}\noutcomes: {:#?}",
            complaint(),
            self.story,
            writes(),
            server.outcomes
        );
    }

    /// Every request keeps to the promises after every write, and no route that lasts is ever out of reach.
    fn check_writes(&mut self, server: &Server, how: Option<Interruption>, ends_ready: bool) {
        for (number, (write, objects)) in server.log.iter().enumerate() {
            let state = objects
                .iter()
                .map(|it| (&it.key, &it.spec, &it.meta.annotations, it.meta.created));
            if !self.checked.insert(
                serde_json::to_string(&Vec::from_iter(
                    state.map(|it| (it.0.name(), it.1, it.2, it.3)),
                ))
                .unwrap(),
            ) {
                continue;
            }
            let all = self.answers(objects);
            for ((request, answers), at_first) in self.requests.iter().zip(&all).zip(&self.at_first)
            {
                for answer in answers.iter().filter(|answer| !at_first.contains(answer)) {
                    let is_allowed = self.promises.allow(request, answer)
                        || self
                            .promises
                            .without_neighbours_canaries(self.name)
                            .allow(request, answer);
                    self.require(is_allowed, server, || {
                        format!("with {how:?}, after write {number} ({write}), {request:?} gets {answer:?}, and at first {at_first:?}")
                    });
                }
            }
            for route in self
                .promises
                .lasting(self.name)
                .into_iter()
                .filter(|_| ends_ready)
            {
                let reaches = |answer: &Answer| matches!(answer, Answer::Reached { service, path, .. } if *service == route.function || path.contains(&route.function));
                let is_reached = |all: &[Vec<Answer>]| all.iter().flatten().any(reaches);
                self.require(is_reached(&all) || !is_reached(&self.at_first), server, || {
                    format!("with {how:?}, after write {number} ({write}), nothing reaches {route:?}")
                });
            }
        }
    }

    /// When the operator has done what it can, nothing is served without its guards, unless it may not be deleted.
    fn check_closed(&self, server: &Server, how: Option<Interruption>) {
        if self.promises.may_withdraw.is_empty() || server.refuses_a_delete() {
            return;
        }
        let objects = Vec::from_iter(server.objects.values().cloned());
        for (request, answers) in self.requests.iter().zip(self.answers(&objects)) {
            self.require(
                !answers
                    .iter()
                    .any(|answer| self.promises.is_open(request, answer)),
                server,
                || format!("with {how:?}, {request:?} is left open, and gets {answers:?}"),
            );
        }
    }

    /// Once nothing is refused, what is Ready is served exactly as its spec says, and nothing more is written.
    fn check_settled(&self, server: &Server, how: Option<Interruption>) -> Promises {
        let mut promises = self.promises.clone();
        let is_ready = |name: &str| {
            server
                .outcomes
                .get(name)
                .is_none_or(|outcome| outcome.reason == Reason::Reconciled)
        };
        promises
            .specs
            .iter_mut()
            .filter(|(name, _)| is_ready(name))
            .for_each(|(_, specs)| drop(specs.drain(..specs.len() - 1)));
        promises.may_withdraw.retain(|name| !is_ready(name));
        self.check_closed(server, how);
        let objects: Vec<_> = server.objects.values().cloned().collect();
        let all_are_ready = NAMES.into_iter().all(is_ready);
        for ((request, answers), at_first) in self
            .requests
            .iter()
            .zip(self.answers(&objects))
            .zip(&self.at_first)
        {
            let is_right = |answer| {
                promises.allow(request, answer) || (!all_are_ready && at_first.contains(answer))
            };
            self.require(answers.iter().all(is_right), server, || {
                format!("with {how:?}, in the end {request:?} gets {answers:?}")
            });
        }
        let is_stuck = server.outcomes.values().any(|outcome| {
            outcome.reason == Reason::WriteFailed || outcome.message.starts_with("no order")
        });
        // Two edits that are both under way can each need the other to go first. Both then say so, and stay as they are.
        let is_held_up = server
            .outcomes
            .keys()
            .any(|name| server.held_up.contains(name));
        self.require(!is_stuck || is_held_up, server, || {
            format!("with {how:?}, it does not complete")
        });
        let records = || objects.iter().filter_map(Record::of);
        let is_left_over = records()
            .any(|record| record.temporary && record.owner.as_deref().is_some_and(is_ready));
        self.require(!is_left_over, server, || {
            format!("with {how:?}, a temporary object is left")
        });
        let asks = |object: &&Object| {
            (object.kind == Kind::Certificate && Record::of(object).is_some())
                || (object.kind == Kind::Ingress
                    && annotation::asks_for_certificate(&object.meta.annotations))
        };
        let askers = objects.iter().filter(asks).count();
        let is_needed = records().any(|record| record.secret.is_some());
        self.require(
            !all_are_ready || askers == usize::from(is_needed),
            server,
            || format!("with {how:?}, {askers} ask for the certificate"),
        );

        let mut again = server.clone();
        again.restart();
        again.run();
        // Neighbours make room for a plan that is held up, and a restart forgets it until its next pass.
        self.require(
            again.log.len() == server.log.len() || is_stuck || is_held_up,
            &again,
            || format!("with {how:?}, a restart writes more"),
        );
        promises
    }

    /// After a bad edit, the locations that were served still are. Only the top-level route's path may have moved.
    fn check_bad_edit(&self, before: &Server, after: &Server) {
        let Some(outcome) = after
            .outcomes
            .get(self.name)
            .filter(|_| self.setup.models().count() == 1)
        else {
            return;
        };
        let is_bad = matches!(outcome.reason, Reason::InvalidSpec | Reason::Unsupported)
            || outcome.message.contains(" already has ");
        if is_bad && !self.promises.may_withdraw.contains(self.name) {
            let mounts = |object: &Object| Record::of(object).map(|record| record.mounts);
            let has_moved = |old: &Object| {
                old.kind == Kind::Ingress
                    && after
                        .objects
                        .get(&old.id())
                        .is_some_and(|new| mounts(new) != mounts(old))
            };
            let own = |server: &Server| -> BTreeSet<Location> {
                let is_own = |object: &&Object| {
                    object
                        .controller()
                        .is_some_and(|owner| owner.name == self.name)
                };
                let objects = server
                    .objects
                    .values()
                    .filter(is_own)
                    .filter(|object| !has_moved(object));
                objects
                    .flat_map(|object| Meaning::of(object, profiles()).locations())
                    .collect()
            };
            self.require(own(before).is_subset(&own(after)), after, || {
                "a bad edit takes a route down".into()
            });
        }
    }

    /// Gives the server and the promises to go on with, which now and then are those of an edit that was cut short.
    fn run(mut self, edited: &Server<'a>, rng: &mut Rng) -> (Server<'a>, Promises) {
        let mut whole = edited.clone();
        whole.run();
        let ends_ready = whole
            .outcomes
            .get(self.name)
            .is_some_and(|outcome| outcome.reason == Reason::Reconciled);
        if whole
            .outcomes
            .get(self.name)
            .is_some_and(|outcome| outcome.reason == Reason::Unsupported)
        {
            self.promises.allow_for_unsupported_routes(self.name);
        }
        self.check_writes(&whole, None, ends_ready);
        self.check_bad_edit(edited, &whole);
        let writes = whole.log.len();
        let promises = self.check_settled(&whole, None);
        let mut next = (whole, promises);

        let cut_short_at = rng.usize(..=4 * writes);
        for how in (0..writes).flat_map(|at| [Interruption::Refuse(at), Interruption::Restart(at)])
        {
            let mut server = edited.clone();
            server.interruption = Some(how);
            server.run();
            if let Interruption::Refuse(at) = how {
                self.check_closed(&server, Some(how));
                self.retry_while_refused(&mut server, how);
                self.check_closed(&server, Some(how));
                if at == cut_short_at {
                    next = (server.clone(), self.promises.clone());
                }
                server.stop_refusing();
            }
            // After a restart, a webhook can refuse half of a swap until the other half's wishes are known again.
            if matches!(how, Interruption::Refuse(_)) || server.has_failed_write() {
                server.retry();
                server.run();
            }
            self.check_writes(&server, Some(how), ends_ready);
            self.check_settled(&server, Some(how));
        }
        next
    }

    /// A write that is refused for good is tried again and again, with and without a restart. Soon nothing else is written.
    fn retry_while_refused(&self, server: &mut Server, how: Interruption) {
        for restarts in [false, true] {
            if restarts {
                server.restart();
            }
            let quiet = (0..8).find(|_| {
                let count = server.log.len();
                server.retry();
                server.run();
                server.log.len() == count
            });
            self.require(quiet.is_some(), server, || {
                format!("with {how:?}, each retry writes something")
            });
        }
    }
}

fn simulate(setup: &Setup, seed: u64, requests: &[Request]) -> usize {
    let mut rng = Rng::with_seed(seed);
    let (mut server, mut promises) = (Server::new(setup), Promises::default());
    // It has random numbers of its own, so that a seed's other edits are the same with it and without.
    let mut policies = (seed % 3 == 1 || seed % 6 == 2).then(|| Rng::with_seed(!seed));
    let mut variants = setup
        .has_variants
        .then(|| Rng::with_seed(seed.rotate_left(32)));
    promises.guards_attach = setup
        .gateway
        .is_some_and(|model| model.name == "envoy-gateway");
    server.concurrency = if seed.is_multiple_of(2) {
        1
    } else {
        NAMES.len()
    };
    if let Some((class, _)) = setup
        .classes
        .first()
        .filter(|_| seed % 3 == 2 && setup.kubernetes >= 22)
    {
        let (ingress, request) = scenario::foreign_ingress(&mut rng, class);
        server.apply(Kind::Ingress, "theirs", ingress);
        promises.foreign = Some(request);
    }
    let mut specs: [Option<Spec>; 3] = Default::default();
    let mut story = format!("SIMULATOR_SEEDS={seed}..{}, after these edits:", seed + 1);
    let mut states = 0;
    for _ in 0..EDITS {
        // The first gets most of the edits, so that its history grows long.
        let number = rng.usize(..5).saturating_sub(2);
        let (name, spec) = (NAMES[number], &mut specs[number]);
        match spec {
            Some(_) if rng.u8(0..12) == 0 => *spec = None,
            Some(spec) => spec.edit(&mut rng, setup),
            None => *spec = Some(Spec::random(&mut rng, setup)),
        }
        spec.iter_mut()
            .zip(&mut policies)
            .for_each(|(spec, rng)| spec.edit_policy(rng));
        spec.iter_mut()
            .zip(&mut variants)
            .for_each(|(spec, rng)| spec.edit_variants(rng));
        let manifest = spec.as_ref().map(|spec| spec.manifest(setup));
        story += &format!("\n  {name}: {}", crate::api::json::to_json(&manifest));
        server.stop_refusing();
        server.retry();
        server.log.clear();
        promises.add(name, spec.clone());
        let is_its_master = |object: &&Object| {
            Record::of(object)
                .is_some_and(|it| it.master.is_some() && it.owner.as_deref() == Some(name))
        };
        let masters = Vec::from_iter(
            server
                .objects
                .values()
                .filter(is_its_master)
                .filter(|_| spec.is_none())
                .cloned(),
        );
        match manifest {
            Some(manifest) => server.apply(Kind::FunctionIngress, name, manifest),
            None => server.collect(name),
        }
        let mut trial = Trial {
            setup,
            requests,
            story: story.clone(),
            name,
            promises,
            at_first: Vec::new(),
            checked: HashSet::new(),
        };
        let objects = Vec::from_iter(server.objects.values().cloned());
        trial.at_first = trial.answers(&objects);
        // Objects are collected in any order, so its masters may be the last.
        let with_masters = trial.answers(&[objects, masters].concat());
        trial
            .at_first
            .iter_mut()
            .zip(with_masters)
            .for_each(|(answers, more)| answers.extend(more));
        (server, promises) = trial.run(&server, &mut rng);
        states += server.log.len();
        if server.has_failed_write() {
            story += &format!(
                "\n    cut short after {:?}",
                Vec::from_iter(server.log.iter().map(|(write, _)| write))
            );
        }
    }
    states
}

pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(chosen) = std::env::var("SIMULATOR_SEEDS") else {
        return usual;
    };
    chosen
        .split_once("..")
        .map(|(from, to)| from.parse().unwrap()..to.parse().unwrap())
        .unwrap()
}

/// Each setup has seeds of its own, so that the quick run sees as many stories as it can.
fn check(setup: &Setup, number: u64) {
    let (seeds, requests) = (seeds(3 * number..3 * number + 3), scenario::requests(setup));
    let requests = if setup.has_variants {
        requests.iter().flat_map(variants::and_its_like).collect()
    } else {
        requests
    };
    let writes: usize = seeds
        .clone()
        .map(|seed| simulate(setup, seed, &requests))
        .sum();
    assert!(writes >= seeds.count(), "only {writes} writes");
}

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
