//! One seed's story: random edits to three FunctionIngresses, each followed by a trial.

use std::collections::HashSet;
use std::sync::Arc;

use fastrand::Rng;
use serde_json::json;

use super::models::Request;
use super::promises::Promises;
use super::reluctance::Reluctance;
use super::scenario::{self, Spec};
use super::setup::Setup;
use super::trial::Trial;
use super::waivers::Waiver;
use super::world::{Tenancy, World};
use crate::api::json::to_json;
use crate::api::{Key, Kind, Object};
use crate::model::Record;

const NAMES: [&str; 3] = ["one", "two", "three"];
const EDITS: usize = 10;

pub struct Story<'a> {
    setup: &'a Setup,
    requests: &'a [Request],
    rng: Rng,
    has_policies: bool,
    has_reluctant_gateway: bool,
    world: World<'a>,
    promises: Promises,
    /// What has happened so far, for a failure's message.
    text: String,
}

impl<'a> Story<'a> {
    /// Chooses the story's ingredients by its seed. Any four seeds in a row have each ingredient at least once.
    pub fn new(setup: &'a Setup, requests: &'a [Request], seed: u64) -> Self {
        // The runtime's backoffs take their random numbers from the thread.
        fastrand::seed(seed);
        let mut rng = Rng::with_seed(seed);
        let possible_team = NAMES[rng.usize(..2)];
        let team = if seed.is_multiple_of(3) {
            Some(possible_team)
        } else {
            None
        };
        let delays = if seed % 2 == 1 {
            Some(rng.fork())
        } else {
            None
        };
        let tenancy = match team {
            Some(_) => Tenancy::Teams,
            None => Tenancy::NoTeams,
        };
        let mut story = Self {
            setup,
            requests,
            has_policies: seed % 4 >= 2 || seed % 8 == 1,
            has_reluctant_gateway: setup.gateway.is_some() && seed % 3 != 1,
            world: World::new(setup, tenancy, delays),
            promises: Promises::new(setup, team),
            text: format!("SIMULATOR_SEEDS={seed}..{}, after these edits:", seed + 1),
            rng,
        };
        if team.is_some() {
            story.apply_grant();
        }
        if let Some((class, _)) = setup.classes.first()
            && seed % 3 == 2
            && setup.kubernetes >= 22
        {
            let (ingress, request) = scenario::foreign_ingress(&mut story.rng, class);
            story.text += &format!("\n  someone else's Ingress: {ingress}");
            story
                .world
                .server
                .apply(Kind::Ingress, &Key::new("openfaas", "theirs"), ingress);
            story.promises.foreign = Some(request);
        }
        story
    }

    /// Makes and checks each edit, and gives the number of writes that they took.
    pub fn tell(mut self) -> usize {
        let mut writes = 0;
        for _ in 0..EDITS {
            let server = &mut self.world.server;
            server.refused = None;
            server.reluctance = Reluctance::None;
            server.log.clear();
            self.world.wait_for_retries();
            let before = self.world.server.served();
            let name = match self.promises.team {
                Some(team) if self.promises.latest.contains_key(team) && self.rng.u8(0..5) == 0 => {
                    self.toggle_grant();
                    team
                }
                _ => self.edit(),
            };
            self.run_trial(name, &before);
            writes += self.world.server.log.len();
            if let Some(refused) = &self.world.server.refused {
                self.text += &format!("\n    cut short, as this was refused: {refused}");
            }
        }
        writes
    }

    /// Creates, edits or deletes one FunctionIngress, and gives its name.
    fn edit(&mut self) -> &'static str {
        let rng = &mut self.rng;
        let setup = self.setup;
        // The first gets most of the edits, so that its history grows long.
        let name = match rng.usize(..5) {
            0..=2 => NAMES[0],
            3 => NAMES[1],
            _ => NAMES[2],
        };
        let key = self.promises.key_of(name);
        let mut spec = match self.promises.latest.get(name).cloned().flatten() {
            Some(_) if rng.u8(0..12) == 0 => {
                self.text += &format!("\n  {key} is deleted");
                self.world.server.delete_with_objects(&key);
                self.promises.add(name, None);
                return name;
            }
            Some(mut spec) => {
                spec.edit(rng, setup);
                spec
            }
            None => Spec::random(rng, setup, self.promises.team == Some(name)),
        };
        if self.has_policies {
            spec.edit_policy(rng, setup);
        }
        if setup.has_variants {
            spec.edit_variants(rng);
        }
        for service in spec.services() {
            self.world.deploy(&key.sibling(service));
        }
        let manifest = to_json(spec.manifest(setup));
        self.text += &format!("\n  {key}: {manifest}");
        self.world
            .server
            .apply(Kind::FunctionIngress, &key, manifest);
        if self.has_reluctant_gateway && spec.has_parent && self.rng.u8(0..3) == 0 {
            self.make_gateway_refuse(&key);
        }
        self.promises.add(name, Some(spec));
        name
    }

    /// Has the Gateway refuse a FunctionIngress's first routes, or any new policy if it has routes already.
    fn make_gateway_refuse(&mut self, edited: &Key) {
        let server = &mut self.world.server;
        let has_routes = server
            .owned_by(edited)
            .any(|object| object.kind == Kind::HttpRoute);
        server.reluctance = if has_routes {
            let newest = server.objects().map(|object| object.meta.created).max();
            Reluctance::PoliciesAfter(newest.unwrap())
        } else {
            Reluctance::RoutesOf(edited.clone())
        };
        self.text += &format!("\n    the Gateway refuses: {:?}", server.reluctance);
    }

    fn toggle_grant(&mut self) {
        self.promises.toggle_grant();
        if self.promises.is_revoked {
            self.text += "\n  the team's grant is deleted";
            self.world
                .server
                .remove(Kind::DomainGrant, &Key::new("", "team"));
        } else {
            self.text += "\n  the team's grant is back";
            self.apply_grant();
        }
    }

    fn apply_grant(&mut self) {
        let spec = json!({"namespaces": ["team"], "domains": scenario::HOSTS});
        self.world.server.apply(
            Kind::DomainGrant,
            &Key::new("", "team"),
            json!({"spec": spec}),
        );
    }

    /// Checks the user's change to `name`, and goes on from where that ends. `before` is what was served before it.
    fn run_trial(&mut self, name: &'static str, before: &[Arc<Object>]) {
        let mut trial = Trial {
            setup: self.setup,
            requests: self.requests,
            story: self.text.clone(),
            name,
            promises: self.promises.clone(),
            at_first: Vec::new(),
            checked: HashSet::new(),
            interruption: None,
        };
        let mut served = self.world.server.served();
        trial.at_first = trial.answers(&served);
        if self.promises.latest[name].is_none() && Waiver::DeletionHasNoOrder.applies() {
            for object in before {
                if is_master_of(object, name) {
                    served.push(object.clone());
                }
            }
            trial.allow_answers_of(&served);
        } else if self.promises.is_revoked
            && self.promises.team == Some(name)
            && Waiver::RevokedMasterGoesAtOnce.applies()
        {
            served.retain(|object| !is_master_of(object, name));
            trial.allow_answers_of(&served);
        }
        (self.world, self.promises) = trial.run(&self.world, &mut self.rng);
    }
}

/// Whether an object is an F5 master that the FunctionIngress `name` owns.
fn is_master_of(object: &Object, name: &str) -> bool {
    let Some(record) = Record::of(object) else {
        return false;
    };
    record.host_rank.is_some() && record.owner.as_deref() == Some(name)
}
