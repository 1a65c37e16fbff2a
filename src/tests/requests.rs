//! Random mounts and requests, through a model of each controller that is written from its source.

use fastrand::Rng;
use regex_lite::Regex;
use serde_json::{Value, json};

use super::sim::{Sim, annotations};
use crate::capabilities::Kind;
use crate::object::{items, text};
use crate::outcome::Reason;

/// One path of one Ingress, or one rule of an HTTPRoute.
struct Entry {
    path: String,
    kind: String,
    annotations: Value,
    /// The Middleware's spec, or the rule's path modifier.
    extra: Value,
}

impl Entry {
    fn note(&self, name: &str) -> &str {
        let mut all = self.annotations.as_object().into_iter().flatten();
        all.find(|(key, _)| key.ends_with(&format!("/{name}"))).map_or("", |(_, value)| text(value))
    }

    fn matches_text(&self, request: &str) -> bool {
        if self.kind == "Exact" { request == self.path } else { request.starts_with(&self.path) }
    }

    fn matches_segments(&self, request: &str) -> bool {
        if self.kind == "Exact" { request == self.path } else { is_under(request, self.path.trim_end_matches('/')) }
    }

    fn specificity(&self) -> (bool, usize) {
        (self.kind == "Exact", self.path.len())
    }
}

fn is_under(request: &str, prefix: &str) -> bool {
    request.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

/// The whole path becomes the template if the pattern matches anywhere, as in nginx and HAProxy.
fn rewrite(pattern: &str, template: &str, request: &str) -> String {
    let mut rewritten = String::new();
    match regex(pattern).captures(request) {
        Some(found) => found.expand(&template.replace('\\', "$"), &mut rewritten),
        None => rewritten = request.into(),
    }
    rewritten
}

type Model = fn(&[Entry], &str) -> Option<String>;

fn most_specific<'a>(entries: &'a [Entry], matches: fn(&Entry, &str) -> bool, request: &str) -> Option<&'a Entry> {
    entries.iter().filter(|entry| matches(entry, request)).max_by_key(|entry| entry.specificity())
}

fn nginx(entries: &[Entry], request: &str) -> Option<String> {
    let matching = entries.iter().filter(|entry| regex(&format!("(?i)^{}", entry.path)).is_match(request));
    let entry = matching.max_by_key(|entry| (entry.path.len(), &entry.path))?;
    Some(rewrite(&entry.path, entry.note("rewrite-target"), request))
}

fn traefik(entries: &[Entry], request: &str) -> Option<String> {
    let priority =
        |entry: &&Entry| entry.note("router.priority").parse().unwrap_or(26 + "a.b".len() + entry.path.len());
    let spec = &entries.iter().filter(|entry| entry.matches_text(request)).max_by_key(priority)?.extra;
    Some(match &spec["replacePathRegex"] {
        Value::Null => format!("{}{request}", text(&spec["addPrefix"]["prefix"])),
        rule => regex(text(&rule["regex"])).replace_all(request, text(&rule["replacement"])).into(),
    })
}

fn traefik_1(entries: &[Entry], request: &str) -> Option<String> {
    let matches = |entry: &&Entry| match (entry.note("rule-type"), entry.path.split_once("{rest:")) {
        ("PathPrefix", _) => request.starts_with(&entry.path),
        (_, None) => request == entry.path,
        (_, Some((literal, rest))) => {
            regex(&format!("^{}({})$", regex_lite::escape(literal), rest.trim_end_matches('}'))).is_match(request)
        }
    };
    let entry = entries.iter().filter(matches).max_by_key(|entry| entry.note("priority").parse::<u32>().unwrap())?;
    let parts: Vec<_> = entry.note("request-modifier").split(':').map(str::trim).collect();
    Some(match (parts[0], parts[1].split_once(' ')) {
        ("AddPrefix", _) => format!("{}{request}", parts[1]),
        (_, None) => parts[1].into(),
        (_, Some((pattern, template))) => regex(pattern).replace_all(request, template).into(),
    })
}

fn f5(entries: &[Entry], request: &str) -> Option<String> {
    let entry = most_specific(entries, Entry::matches_text, request)?;
    assert_eq!(entries.iter().filter(|other| other.path == entry.path).count(), 1, "minions collide by path");
    Some(request.replacen(&entry.path, entry.note("rewrites").split_once("rewrite=")?.1, 1))
}

fn haproxy_tech(entries: &[Entry], request: &str) -> Option<String> {
    let (pattern, template) =
        most_specific(entries, Entry::matches_segments, request)?.note("path-rewrite").split_once(' ')?;
    Some(rewrite(pattern, template, request))
}

fn haproxy_ingress(entries: &[Entry], request: &str) -> Option<String> {
    let entry = most_specific(entries, Entry::matches_segments, request)?;
    let slash = if entry.path.ends_with('/') { "/" } else { "" };
    Some(rewrite(&format!("^{}(.*)$", entry.path), &format!("{}{slash}$1", entry.note("rewrite-target")), request))
}

fn skipper(entries: &[Entry], request: &str) -> Option<String> {
    let filter = most_specific(entries, Entry::matches_segments, request)?.note("skipper-filter");
    let [pattern, template]: [String; 2] =
        serde_json::from_str(&filter.replacen("modPath(", "[", 1).replace("\")", "\"]")).unwrap();
    Some(regex(&pattern).replace_all(request, template).into())
}

/// `join` gets the matched prefix, the replacement and the request.
fn gateway(entries: &[Entry], request: &str, join: fn(&str, &str, &str) -> String) -> Option<String> {
    let entry = most_specific(entries, Entry::matches_segments, request)?;
    let full = entry.extra["replaceFullPath"].as_str().map(String::from);
    Some(full.unwrap_or_else(|| join(&entry.path, text(&entry.extra["replacePrefixMatch"]), request)))
}

fn envoy(entries: &[Entry], request: &str) -> Option<String> {
    gateway(entries, request, |prefix, with, request| {
        request.replacen(prefix, with.strip_suffix('/').unwrap_or(with), 1)
    })
}

fn gateway_fabric(entries: &[Entry], request: &str) -> Option<String> {
    gateway(entries, request, |prefix, with, request| {
        rewrite(&format!("^{}(?:/(.*))?", prefix.trim_end_matches('/')), &format!("{with}$1"), request)
    })
}

fn kong(entries: &[Entry], request: &str) -> Option<String> {
    gateway(entries, request, |prefix, with, request| request.replacen(prefix.trim_end_matches('/'), with, 1))
}

fn entries(sim: &Sim) -> Vec<Entry> {
    let mut entries = Vec::new();
    let middlewares = sim.all(Kind::Middleware);
    for ingress in sim.all(Kind::Ingress) {
        let notes = annotations(&ingress);
        let extra = middlewares.iter().find(|found| notes.to_string().contains(text(&found["metadata"]["name"])));
        entries.extend(items(&ingress["spec"]["rules"][0]["http"]["paths"]).iter().map(|path| Entry {
            path: text(&path["path"]).into(),
            kind: text(&path["pathType"]).into(),
            annotations: notes.clone(),
            extra: extra.map(|found| found["spec"].clone()).unwrap_or_default(),
        }));
    }
    for route in sim.all(Kind::HttpRoute) {
        entries.extend(items(&route["spec"]["rules"]).iter().map(|rule| Entry {
            path: text(&rule["matches"][0]["path"]["value"]).into(),
            kind: text(&rule["matches"][0]["path"]["type"]).into(),
            annotations: Value::Null,
            extra: rule["filters"][0]["urlRewrite"]["path"].clone(),
        }));
    }
    entries
}

fn random_path(rng: &mut Rng, segments: &[&str], depth: usize) -> String {
    (0..rng.usize(0..=depth)).map(|_| format!("/{}", segments[rng.usize(..segments.len())])).collect()
}

/// Every request ends under the function of the longest mount that matches it, or matches nothing.
fn check(new_sim: impl Fn() -> Sim, fields: &Value, model: Model) {
    let mut rng = Rng::with_seed(2026);
    let mut matched = 0;
    for _ in 0..40 {
        let mut sim = new_sim();
        let mut mounts = Vec::new();
        for number in 0..rng.usize(1..7) {
            let (path, exact) = (random_path(&mut rng, &["a", "ab", "a.b", "function"], 2), rng.u8(0..4) == 0);
            let path = if exact && path.is_empty() { "/ping".into() } else { path };
            let mut spec = fields.clone();
            (spec["domain"], spec["function"]) = (json!("a.b"), json!(format!("f{number}")));
            spec["path"] = json!(if rng.bool() && !exact { format!("{path}/") } else { path.clone() });
            spec["pathType"] = json!(exact.then_some("Exact"));
            let name = format!("f{number}");
            sim.put(Kind::FunctionIngress, &name, json!({"spec": spec}));
            let outcome = sim.outcome(&name);
            assert!(outcome.reason >= Reason::RouteConflict, "{outcome}");
            mounts.extend((outcome.reason != Reason::RouteConflict).then_some((exact, path, name)));
        }
        let entries = entries(&sim);
        for _ in 0..30 {
            let mut request =
                random_path(&mut rng, &["a", "ab", "a.b", "axb", "abc", "function", "system", "f1", "ping"], 3);
            if request.is_empty() || rng.u8(0..4) == 0 {
                request.push('/');
            }
            let fits = mounts
                .iter()
                .filter(|(exact, path, _)| if *exact { request == *path } else { is_under(&request, path) });
            let expected = fits
                .max_by_key(|(exact, path, _)| (*exact, path.len()))
                .map(|(_, path, name)| (format!("/function/{name}"), &request[path.len()..]));
            let got = model(&entries, &request);
            let is_right = match (&expected, &got) {
                (Some((function, rest)), Some(got)) => {
                    *got == format!("{function}{rest}") || (rest.is_empty() && *got == format!("{function}/"))
                }
                (expected, got) => expected.is_none() && got.is_none(),
            };
            assert!(is_right, "{request} became {got:?}, not {expected:?}, under {mounts:?}");
            matched += usize::from(got.is_some());
        }
    }
    assert!(matched > 300, "only {matched} requests matched");
}

#[test]
fn on_every_ingress_controller_a_request_reaches_its_own_function_or_none() {
    let models: [(&str, Model); 6] = [
        ("k8s.io/ingress-nginx", nginx),
        ("traefik.io/ingress-controller", traefik),
        ("nginx.org/ingress-controller", f5),
        ("haproxy.org/ingress-controller", haproxy_tech),
        ("haproxy-ingress.github.io/controller", haproxy_ingress),
        ("zalando.org/skipper", skipper),
    ];
    for (controller, model) in models {
        check(|| Sim::with_controller(controller), &json!({}), model);
    }
    check(|| Sim::without_middlewares(17), &json!({"ingressType": "traefik"}), traefik_1);
}

#[test]
fn on_every_gateway_a_request_reaches_its_own_function_or_none() {
    let models: [(&str, Model); 4] = [
        ("gateway.envoyproxy.io/gatewayclass-controller", envoy),
        ("istio.io/gateway-controller", envoy),
        ("gateway.nginx.org/nginx-gateway-controller", gateway_fabric),
        ("konghq.com/kic-gateway-controller", kong),
    ];
    for (controller, model) in models {
        check(
            || super::gateway_api::with_gateway(controller, "{}"),
            &json!({"parentRefs": [{"name": "edge", "namespace": "infra"}]}),
            model,
        );
    }
}
