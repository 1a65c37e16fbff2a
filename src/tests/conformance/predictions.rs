//! Each proxy's model in `served/` has to say of the recorded objects what the real proxy answered.

use std::net::IpAddr;

use ipnet::IpNet;

use super::report::{Answer, Line, Sent};
use super::runs::{RUNS, Run, decode_applied, decode_manifest};
use crate::api::Object;
use crate::policy::PolicyField;
use crate::proxy::profiles;
use crate::served::{Check, End, Entrance, Journey, Listed, Request};

/// What a model can say of a request.
#[derive(Debug, PartialEq)]
enum Prediction {
    /// A Service, and the path that it gets.
    Reaches(String, String),
    Redirect(String),
    Status(u16),
    /// Any refusal but a 404.
    Error,
    Preflight,
}

#[test]
fn each_model_predicts_what_its_proxy_answered() {
    let mut wrong = Vec::new();
    for run in RUNS.iter() {
        let mut count = 0;
        for (case, lines) in &run.cases {
            count += check_exchanges(run, case, lines, &mut wrong);
        }
        assert!(count > 150, "{} has only {count} exchanges", run.name);
    }
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}

/// Adds to `wrong` each exchange of a case that the model does not predict. Returns how many exchanges it checked.
fn check_exchanges(run: &Run, case: &str, lines: &[Line], wrong: &mut Vec<String>) -> usize {
    let mut count = 0;
    let mut given = Vec::from_iter(run.shared.iter().filter_map(decode_applied));
    let mut written = Vec::new();
    for line in lines {
        match line {
            Line::Applied(manifest) => {
                if let Some(object) = decode_applied(manifest) {
                    given.push(object);
                }
            }
            Line::Written(manifests) => {
                written = manifests.iter().filter_map(decode_manifest).collect()
            }
            // No model knows what is in a Secret, or whether it exists.
            Line::Exchange(..) if case.ends_with("no-secret") => {}
            Line::Exchange(sent, answer) => {
                count += 1;
                let objects = Vec::from_iter(given.iter().chain(&written));
                let predictions = predict(run, &objects, sent);
                if !predictions
                    .iter()
                    .any(|prediction| prediction.is_met_by(answer))
                {
                    wrong.push(format!(
                        "{} {case}: {sent} got {}, and not {predictions:?}",
                        run.name,
                        answer.brief()
                    ));
                }
            }
            Line::Setting(_) | Line::Case(_) | Line::Deleted { .. } => {}
        }
    }
    count
}

/// Returns every answer that the model allows for a request. There are several where routes tie, where a weight shares
/// requests out, and where a rate may be used up.
fn predict(run: &Run, objects: &[&Object], sent: &Sent) -> Vec<Prediction> {
    let (path, query) = sent.path.split_once('?').unwrap_or((&sent.path, ""));
    let request = Request {
        method: sent.method.clone(),
        query: query.into(),
        headers: sent.headers.clone().into_iter().collect(),
        ..Request::get(sent.https, &sent.host.to_lowercase(), path)
    };
    let around = Listed::new(objects.iter().copied(), &[]);
    let entrances = Entrance::all(objects, profiles(), &run.capabilities());
    let Some(entrance) = entrances.first() else {
        return vec![Prediction::Status(404), Prediction::Status(0)];
    };
    let mut served = entrance.served(Some(&request), &around);
    if is_of_twin(run) {
        served = entrance.twin(&request, &around).unwrap().1;
    }
    if let Some(journey) = served.turned_away(&request) {
        return follow(&journey, sent, run);
    }
    let mut winners = served.table.contest(&request, &around).winners;
    if served.table.reader.oldest_wins {
        winners.truncate(1);
    }
    let mut predictions = Vec::new();
    for winner in &winners {
        for (_, journey) in served.journeys(winner, &request) {
            predictions.extend(follow(&journey, sent, run));
        }
    }
    if winners.is_empty() {
        match served.unmatched(&request) {
            Some(journey) => predictions.extend(follow(&journey, sent, run)),
            None => predictions.push(Prediction::Status(404)),
        }
        if sent.https {
            // With no certificate for the host, there may be nothing to connect to.
            predictions.push(Prediction::Status(0));
        }
    }
    predictions
}

/// Whether a run's proxy is not the usual one for its class, but the one that `explain` names beside it.
fn is_of_twin(run: &Run) -> bool {
    run.name == "traefik-3.7-for-ingress-nginx" || run.name.starts_with("traefik-2")
}

/// Returns the answers that a request may get from a journey's checks, or at its end.
fn follow(journey: &Journey, sent: &Sent, run: &Run) -> Vec<Prediction> {
    let mut predictions = Vec::new();
    for check in &journey.checks {
        if check.field == Some(PolicyField::RateLimit) {
            predictions.extend([Prediction::Status(429), Prediction::Status(503)]);
        }
        if let Some(answer) = answer_of(check, sent, run.setting.client.parse().unwrap()) {
            predictions.push(answer);
            return predictions;
        }
    }
    predictions.push(match &journey.end {
        // A team's routes name a Service of their own that stands for the gateway.
        End::Service(service) => Prediction::Reaches(
            service.name().split('-').next().unwrap().into(),
            journey.path.clone(),
        ),
        End::Redirect(to) => Prediction::Redirect(to.clone()),
        End::NotFound => Prediction::Status(404),
        End::NoBackend | End::MissingService(_) | End::BadRequest => Prediction::Error,
    });
    predictions
}

/// Returns what a check answers in the function's place, given the cases' one password and their login service.
fn answer_of(check: &Check, sent: &Sent, client: IpAddr) -> Option<Prediction> {
    let header = |name: &str| sent.headers.get(name).map_or("", String::as_str);
    let has_client = |range: &str| range.parse::<IpNet>().unwrap().contains(&client);
    match check.field? {
        PolicyField::AllowFrom if !check.setting.split(',').any(has_client) => {
            Some(Prediction::Status(403))
        }
        PolicyField::Cors if !header("access-control-request-method").is_empty() => {
            Some(Prediction::Preflight)
        }
        PolicyField::BasicAuth if header("authorization") != "Basic YTpzZWNyZXQ=" => {
            Some(Prediction::Status(401))
        }
        PolicyField::ForwardAuth
            if header("cookie").is_empty() && check.setting.ends_with("redirect") =>
        {
            Some(Prediction::Error)
        }
        PolicyField::ForwardAuth if header("cookie").is_empty() => Some(Prediction::Status(401)),
        PolicyField::MaxBodySize if sent.body_size > check.setting.parse().unwrap() => {
            Some(Prediction::Status(413))
        }
        _ => None,
    }
}

impl Prediction {
    fn is_met_by(&self, answer: &Answer) -> bool {
        match (self, answer.calls.first()) {
            (Self::Reaches(service, path), Some(call)) => {
                call.service == *service && call.path.split('?').next() == Some(path)
            }
            (Self::Reaches(..), None) | (_, Some(_)) => false,
            (Self::Redirect(to), None) => answer.headers.get("location") == Some(&without_port(to)),
            // With no location for a path, F5 NGINX looks for a file, and so refuses most methods.
            (Self::Status(404), None) => matches!(answer.status, 404 | 405),
            (Self::Status(status), None) => answer.status == *status,
            (Self::Error, None) => !matches!(answer.status, 200..=299 | 404),
            (Self::Preflight, None) => matches!(answer.status, 200 | 204),
        }
    }
}

/// Removes the port from a URL, since a recording leaves the proxy's own port out.
fn without_port(url: &str) -> String {
    regex_lite::Regex::new(r":\d+/")
        .unwrap()
        .replace(url, "/")
        .into_owned()
}
