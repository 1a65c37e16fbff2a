//! Works out what becomes of a request on each proxy that has a route for its host.

use std::sync::Arc;

use super::finding::{CheckMet, LosingRoute, RequestTrace, TrafficShare};
use crate::api::{Key, Object};
use crate::cli::live::{LiveRoutes, RequestDestination};
use crate::model::record;
use crate::served::{
    Contest, End, Entrance, Entry, Journey, Loss, Request, RoutingModel, Surroundings,
};

/// Follows a request through each class and Gateway. The findings in which a FunctionIngress gets it come first.
pub fn follow(
    request: &Request,
    live: &LiveRoutes,
    entrances: &[Entrance],
    around: &dyn Surroundings,
) -> Vec<RequestTrace> {
    let tracer = Tracer { request, live };
    let mut findings = Vec::new();
    for entrance in entrances {
        let finding = tracer.through_entrance(entrance, around);
        if finding.route.is_some() || !finding.lost.is_empty() {
            findings.push(finding);
        }
    }
    findings.sort_by_key(|finding| (finding.function_ingress.is_none(), finding.route.is_none()));
    findings
}

/// Follows one request through one cluster's objects.
struct Tracer<'a> {
    request: &'a Request,
    live: &'a LiveRoutes,
}

impl Tracer<'_> {
    fn through_entrance(&self, entrance: &Entrance, around: &dyn Surroundings) -> RequestTrace {
        let served = entrance.served(Some(self.request), around);
        let mut finding = self.through_controller(entrance.profile.title, &served);
        finding.proxy = Some(entrance.name.clone());
        for (route, why) in entrance.unserved(self.request) {
            finding.lost.push(lost(route.to_string(), route, why));
        }
        finding.lost.sort_by_key(|lost| lost.is_elsewhere);
        if let Some((title, served)) = entrance.twin(self.request, around) {
            let twin = self.through_controller(title, &served);
            if !twin.has_same_outcome(&finding) {
                finding.on_other_controller = Some(Box::new(twin));
            }
        }
        if !entrance.is_known && finding.route.is_some() {
            let doubt =
                "its controller is not known, so annotations that guard or rewrite were not read";
            finding.doubts.push(doubt.into());
        }
        finding
    }

    fn through_controller(&self, controller: &'static str, served: &RoutingModel) -> RequestTrace {
        let contest = served.table.contest(self.request, served.around);
        let mut finding = RequestTrace {
            controller: Some(controller),
            ..RequestTrace::default()
        };
        let has_host = !contest.winners.is_empty() || !contest.losers.is_empty();
        if has_host && let Some(journey) = served.turned_away(self.request) {
            finding.route = Some("the proxy itself, before it looks for a route".into());
            self.add_journey(&mut finding, journey, None);
            return finding;
        }
        self.add_ties(&mut finding, &contest, served);
        self.add_losers(&mut finding, &contest);
        if let Some(winner) = contest.winners.first() {
            self.add_winner(&mut finding, winner, served);
        } else if let Some(journey) = served.unmatched(self.request) {
            self.add_journey(&mut finding, journey, None);
        }
        finding
    }

    /// Notes the other routes that match just as well as the winner.
    fn add_ties(&self, finding: &mut RequestTrace, contest: &Contest, served: &RoutingModel) {
        let oldest_wins = served.table.reader.oldest_wins;
        for entry in &contest.winners {
            if !oldest_wins {
                finding.ties.push(function_ingress_of(&entry.object));
            }
            if is_in_winning_object(entry, &contest.winners) {
                continue;
            }
            let route = self.name_of(entry);
            if oldest_wins {
                let why = "it matches just as well, and the older route wins".into();
                finding.lost.push(LosingRoute {
                    has_matched: true,
                    ..lost(route, &entry.object, why)
                });
            } else {
                finding.doubts.push(format!(
                    "{route} matches just as well, and the proxy may pick either"
                ));
            }
        }
    }

    fn add_losers(&self, finding: &mut RequestTrace, contest: &Contest) {
        for (entry, loss) in &contest.losers {
            let is_elsewhere = *loss == Loss::Path;
            if is_elsewhere && is_in_winning_object(entry, &contest.winners) {
                continue;
            }
            let route = self.name_of(entry);
            let why = why_lost(entry, loss);
            if *loss == Loss::Unreadable {
                finding.doubts.push(format!("{route} may get it: {why}"));
            } else {
                finding.lost.push(LosingRoute {
                    is_elsewhere,
                    has_matched: *loss == Loss::Outranked,
                    ..lost(route, &entry.object, why)
                });
            }
        }
    }

    fn add_winner(&self, finding: &mut RequestTrace, winner: &Entry, served: &RoutingModel) {
        let owner = record::owner_of(&winner.object);
        finding.route = Some(self.name_of(winner));
        finding.function_ingress = owner.as_ref().map(Key::to_string);

        let mut journeys = served.journeys(winner, self.request).into_iter();
        if let Some((percent, largest)) = journeys.next() {
            self.add_journey(finding, largest, owner.as_ref());
            if percent < 100 {
                finding.shares.push(share(percent, finding));
            }
        }
        for (percent, journey) in journeys {
            let mut smaller = RequestTrace::default();
            self.add_journey(&mut smaller, journey, owner.as_ref());
            add_smaller_share(finding, percent, smaller);
        }
        if owner.is_some() {
            finding.secrets = finding.login_secrets(&winner.object.key);
        }
    }

    /// Notes what the request meets, and where it ends. `owner` is the FunctionIngress whose route it takes.
    fn add_journey(&self, finding: &mut RequestTrace, journey: Journey, owner: Option<&Key>) {
        finding.doubts.extend(journey.doubts);
        for check in journey.checks {
            if check.may_guard() {
                finding.guards.push(check.name().into());
            }
            finding.steps.push(CheckMet {
                name: check.name().into(),
                setting: check.setting,
                source: check.source,
            });
        }
        match journey.end {
            End::Service(service) => self.add_destination(finding, &service, journey.path, owner),
            End::Redirect(location) => finding.redirect = Some(location),
            End::NotFound => {}
            End::BadRequest => finding
                .problems
                .push("the proxy refuses a path that is spelt like this".into()),
            End::NoBackend => finding
                .problems
                .push("the route has no Service, so the proxy answers with an error".into()),
            End::MissingService(key) => {
                finding.problems.push(format!(
                    "Service {key} does not exist, so the proxy answers with an error"
                ));
            }
        }
    }

    fn add_destination(
        &self,
        finding: &mut RequestTrace,
        service: &Key,
        path: String,
        owner: Option<&Key>,
    ) {
        let real_service = self.live.service_behind(service);
        finding.service = Some(real_service.to_string());
        if self.live.needs_pods(&real_service) {
            finding.pods_of.push(real_service);
        }
        let destination = self.live.destination(service, &path);
        finding.function = destination.function().map(String::from);
        match destination {
            RequestDestination::GatewayPage => {
                finding
                    .problems
                    .push("it gets to the gateway's own pages, and not to a function".into());
            }
            RequestDestination::Service(_) => finding.function_path = Some(path.clone()),
            RequestDestination::Function {
                name,
                path,
                is_async,
            } => {
                finding.function_path = Some(path);
                if is_async && self.request.method != "POST" {
                    let problem =
                        "the route is async, and the gateway answers 405 to any method but POST";
                    finding.problems.push(problem.into());
                }
                if let Some(owner) = owner
                    && let Some(name) = self.undeployed_name(&name, owner)
                {
                    finding.problems.push(format!(
                        "the function {name} is not deployed; deploy it, or correct its name"
                    ));
                }
            }
        }
        finding.path = Some(path);
    }

    /// Gives the NAME of a function, written as NAME or NAME.NAMESPACE, if its FunctionIngress reports it missing.
    fn undeployed_name<'n>(&self, function: &'n str, owner: &Key) -> Option<&'n str> {
        let (name, namespace) = match function.split_once('.') {
            Some((name, namespace)) => (name, Some(namespace)),
            None => (function, None),
        };
        for missing in &self.live.reports.get(owner)?.functions.as_ref()?.missing {
            if missing.name() == name
                && namespace.is_none_or(|namespace| namespace == missing.namespace())
            {
                return Some(name);
            }
        }
        None
    }

    fn name_of(&self, entry: &Entry) -> String {
        let host = entry.host_for(&self.request.host);
        format!("{host}{} in {}", entry.describe(), entry.object)
    }
}

/// Adds what was found for one of the smaller shares to the finding, which is about the largest.
fn add_smaller_share(finding: &mut RequestTrace, percent: i64, smaller: RequestTrace) {
    if percent < 100 {
        finding.shares.push(share(percent, &smaller));
    }
    for problem in smaller.problems {
        finding
            .problems
            .push(format!("for {percent}% of such requests, {problem}"));
    }
    for service in smaller.pods_of {
        if !finding.pods_of.contains(&service) {
            finding.pods_of.push(service);
        }
    }
}

fn share(percent: i64, finding: &RequestTrace) -> TrafficShare {
    TrafficShare {
        percent,
        function: finding.function.clone(),
        path: finding.path.clone(),
    }
}

fn lost(route: String, object: &Object, why: String) -> LosingRoute {
    LosingRoute {
        route,
        why,
        is_elsewhere: false,
        has_matched: false,
        function_ingress: function_ingress_of(object),
    }
}

fn function_ingress_of(route: &Object) -> Option<String> {
    record::owner_of(route).as_ref().map(Key::to_string)
}

fn is_in_winning_object(entry: &Entry, winners: &[Arc<Entry>]) -> bool {
    winners
        .first()
        .is_some_and(|winner| winner.object.key == entry.object.key)
}

fn why_lost(entry: &Entry, loss: &Loss) -> String {
    match loss {
        Loss::Path => format!("the path is not {}", entry.test),
        Loss::Unreadable => format!("it cannot be told here whether the path is {}", entry.test),
        Loss::Condition(place) => format!("the request does not have {}", entry.conditions[*place]),
        Loss::LeftOut => entry.left_out.clone().unwrap_or_default(),
        Loss::OnlyScheme(scheme) => format!("it is served only over {}", scheme.to_uppercase()),
        Loss::CloserHost(host) => {
            format!("the proxy looks only at the routes of {host}, which is more specific")
        }
        Loss::Outranked => "it matches too, but the proxy tries it later".into(),
    }
}
