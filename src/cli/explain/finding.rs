//! What becomes of a request on each proxy that has a route for its host.

use serde::Serialize;

use crate::api::{Key, Object};
use crate::cli::live::{Destination, Live};
use crate::model::record;
use crate::policy::Field;
use crate::served::{
    Contest, End, Entrance, Entry, Journey, Loss, Request, RoutingModel, Surroundings,
};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// The class or the Gateway.
    pub proxy: Option<String>,
    pub controller: Option<&'static str>,
    pub function_ingress: Option<String>,
    pub route: Option<String>,
    /// The names of the steps that can keep a caller out.
    pub guards: Vec<String>,
    pub steps: Vec<Step>,
    pub redirect: Option<String>,
    pub service: Option<String>,
    /// As the Service gets it.
    pub path: Option<String>,
    pub function: Option<String>,
    pub function_path: Option<String>,
    /// Where requests are shared out by weight. The fields above are about the largest share.
    pub shares: Vec<Share>,
    pub problems: Vec<String>,
    /// What this cannot be sure of.
    pub doubts: Vec<String>,
    pub lost: Vec<Lost>,
    /// Where another controller can serve the same class, and would do otherwise.
    pub on_other_controller: Option<Box<Finding>>,
    /// The Services that need pods for this to work.
    #[serde(skip)]
    pub pods_of: Vec<Key>,
    /// The Secrets that its logins need.
    #[serde(skip)]
    pub secrets: Vec<Key>,
    /// The FunctionIngress, if any, of each route that the proxy may pick.
    #[serde(skip)]
    pub ties: Vec<Option<String>>,
}

#[derive(Serialize)]
pub struct Step {
    pub name: String,
    pub setting: String,
    pub source: String,
}

#[derive(Serialize)]
pub struct Share {
    pub percent: i64,
    pub function: Option<String>,
    pub path: Option<String>,
}

#[derive(Serialize)]
pub struct Lost {
    pub route: String,
    pub why: String,
    /// It is for some other path, and so is unlikely to be what the reader is looking for.
    #[serde(skip)]
    pub is_elsewhere: bool,
    /// It would get the request, but for the winner.
    #[serde(skip)]
    pub has_matched: bool,
    #[serde(skip)]
    pub function_ingress: Option<String>,
}

impl Lost {
    fn new(route: String, object: &Object, why: String) -> Self {
        let function_ingress = record::owner_of(object).map(|owner| owner.to_string());
        Self {
            route,
            why,
            is_elsewhere: false,
            has_matched: false,
            function_ingress,
        }
    }
}

/// Those where a FunctionIngress gets the request come first.
pub fn follow(
    request: &Request,
    live: &Live,
    entrances: &[Entrance],
    around: &dyn Surroundings,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entrance in entrances {
        let served = entrance.served(Some(request), around);
        let mut finding = Finding::of(&served, request, live, entrance.profile.title);
        let unserved = entrance.unserved(request).into_iter();
        finding
            .lost
            .extend(unserved.map(|(route, why)| Lost::new(route.to_string(), route, why)));
        finding.lost.sort_by_key(|lost| lost.is_elsewhere);
        let twin = entrance
            .twin(request, around)
            .map(|(title, served)| Finding::of(&served, request, live, title));
        finding.on_other_controller = twin
            .filter(|twin| twin.outcome() != finding.outcome())
            .map(Box::new);
        if !entrance.is_known && finding.route.is_some() {
            finding.doubts.push(
                "its controller is not known, so annotations that guard or rewrite were not read"
                    .into(),
            );
        }
        if finding.route.is_some() || !finding.lost.is_empty() {
            findings.push(Finding {
                proxy: Some(entrance.name.clone()),
                ..finding
            });
        }
    }
    findings.sort_by_key(|finding| (finding.function_ingress.is_none(), finding.route.is_none()));
    findings
}

fn name_of(entry: &Entry, request: &Request) -> String {
    format!(
        "{}{} in {}",
        entry.host_for(&request.host),
        entry.describe(),
        entry.object
    )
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

impl Finding {
    fn of(served: &RoutingModel, request: &Request, live: &Live, controller: &'static str) -> Self {
        let Contest { winners, losers } = served.table.contest(request, served.around);
        let mut finding = Self {
            controller: Some(controller),
            ..Self::default()
        };
        let has_host = !winners.is_empty() || !losers.is_empty();
        if has_host && let Some(journey) = served.turned_away(request) {
            finding.route = Some("the proxy itself, before it looks for a route".into());
            finding.travel(journey, None, request, live);
            return finding;
        }
        let is_winners = |entry: &Entry| {
            winners
                .first()
                .is_some_and(|winner| winner.object.key == entry.object.key)
        };
        for entry in winners.iter().filter(|entry| !is_winners(entry)) {
            if served.table.reader.oldest_wins {
                let why = "it matches just as well, and the older route wins".into();
                finding.lost.push(Lost {
                    has_matched: true,
                    ..Lost::new(name_of(entry, request), &entry.object, why)
                });
            } else {
                finding.doubts.push(format!(
                    "{} matches just as well, and the proxy may pick either",
                    name_of(entry, request)
                ));
            }
        }
        let tied = winners.iter().filter(|_| !served.table.reader.oldest_wins);
        finding.ties = tied
            .map(|entry| record::owner_of(&entry.object).map(|owner| owner.to_string()))
            .collect();
        for (entry, loss) in &losers {
            let is_elsewhere = *loss == Loss::Path;
            let why = why_lost(entry, loss);
            match loss {
                Loss::Unreadable => finding
                    .doubts
                    .push(format!("{} may get it: {why}", name_of(entry, request))),
                _ if is_elsewhere && is_winners(entry) => {}
                _ => finding.lost.push(Lost {
                    is_elsewhere,
                    has_matched: matches!(loss, Loss::Outranked),
                    ..Lost::new(name_of(entry, request), &entry.object, why)
                }),
            }
        }
        if let Some(winner) = winners.first() {
            finding.route = Some(name_of(winner, request));
            let owner = record::owner_of(&winner.object);
            finding.function_ingress = owner.as_ref().map(Key::to_string);
            for (place, (percent, journey)) in
                served.journeys(winner, request).into_iter().enumerate()
            {
                let mut other = Self::default();
                let share = if place == 0 { &mut finding } else { &mut other };
                share.travel(journey, owner.as_ref(), request, live);
                let (function, path) = (share.function.clone(), share.path.clone());
                finding.shares.extend((percent < 100).then_some(Share {
                    percent,
                    function,
                    path,
                }));
                finding.problems.extend(
                    other
                        .problems
                        .into_iter()
                        .map(|it| format!("for {percent}% of such requests, {it}")),
                );
                finding.pods_of.extend(
                    other
                        .pods_of
                        .into_iter()
                        .filter(|it| !finding.pods_of.contains(it))
                        .collect::<Vec<_>>(),
                );
            }
            let logins = finding
                .steps
                .iter()
                .filter(|step| step.name == Field::BasicAuth.name() && !step.setting.contains('/'));
            finding.secrets = logins
                .filter(|_| owner.is_some())
                .map(|step| winner.object.key.sibling(&step.setting))
                .collect();
        } else if let Some(journey) = served.unmatched(request) {
            finding.travel(journey, None, request, live);
        }
        finding
    }

    fn travel(
        &mut self,
        Journey {
            steps,
            path,
            end,
            doubts,
            ..
        }: Journey,
        owner: Option<&Key>,
        request: &Request,
        live: &Live,
    ) {
        self.doubts.extend(doubts);
        self.guards = steps
            .iter()
            .filter(|step| step.may_guard())
            .map(|step| step.name().into())
            .collect();
        self.steps = steps
            .into_iter()
            .map(|it| Step {
                name: it.name().into(),
                setting: it.setting,
                source: it.source,
            })
            .collect();
        let service = &match end {
            End::Service(service) => service,
            End::Redirect(to) => return self.redirect = Some(to),
            End::NotFound => return,
            End::BadRequest => {
                return self
                    .problems
                    .push("the proxy refuses a path that is spelt like this".into());
            }
            End::NoBackend => {
                return self
                    .problems
                    .push("the route has no Service, so the proxy answers with an error".into());
            }
            End::MissingService(key) => {
                return self.problems.push(format!(
                    "Service {key} does not exist, so the proxy answers with an error"
                ));
            }
        };
        self.pods_of
            .extend(Some(live.behind(service)).filter(|key| live.needs_pods(key)));
        let destination = live.destination(service, &path);
        self.service = Some(live.behind(service).to_string());
        self.function = destination.function().map(String::from);
        match destination {
            Destination::GatewayPage => self
                .problems
                .push("it gets to the gateway's own pages, and not to a function".into()),
            Destination::Service(_) => self.function_path = Some(path.clone()),
            Destination::Function {
                name,
                path,
                is_async,
            } => {
                self.function_path = Some(path);
                if is_async && request.method != "POST" {
                    self.problems.push(
                        "the route is async, and the gateway answers 405 to any method but POST"
                            .into(),
                    );
                }
                let (name, namespace) = name
                    .split_once('.')
                    .map_or((&*name, None), |(name, of)| (name, Some(of)));
                let mut missing = owner
                    .and_then(|owner| live.reports.get(owner)?.functions.as_ref())
                    .into_iter()
                    .flat_map(|it| &it.missing);
                if missing.any(|key| {
                    key.name() == name && namespace.is_none_or(|of| of == key.namespace())
                }) {
                    self.problems.push(format!(
                        "the function {name} is not deployed; deploy it, or correct its name"
                    ));
                }
            }
        }
        self.path = Some(path);
    }

    fn outcome(&self) -> impl PartialEq {
        (
            &self.function_ingress,
            &self.service,
            &self.path,
            &self.redirect,
            &self.guards,
        )
    }
}
