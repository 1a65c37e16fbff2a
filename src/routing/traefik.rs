//! Traefik. It tries its routers in order of priority, whatever their hosts, and by default that is the length of the rule.

use super::entry::Part;
use super::path::{self, Test};
use super::router::Router;
use super::{End, Entry, Journey, Request, gateways, middlewares};
use crate::api::{PathType, traefik};

const TRAEFIK: Router = Router {
    falls_through: true,
    oldest_wins: false,
    prepare: Router::CLEANS,
    ..Router::INGRESS
};

pub static INGRESS: Router = Router {
    twin: Some(&OLDER_INGRESS),
    ..ON_INGRESSES
};

/// It neither cleans a path nor passes on the one that it has decoded.
static OLDER_INGRESS: Router = Router {
    name: "Traefik from before 2.11.24 or 3.3.6",
    prepare: path::decode_with_slashes,
    passes_on_as_sent: true,
    ..ON_INGRESSES
};

const ON_INGRESSES: Router = Router {
    name: "traefik",
    load: |entries, _, around| {
        for entry in entries {
            let matcher = match entry.path_type {
                Some(PathType::Exact) => "Path",
                Some(_) => "PathPrefix",
                None => entry
                    .annotation("router.pathmatcher")
                    .unwrap_or("PathPrefix"),
            };
            entry.test = test(matcher, entry.path);
            let priority = entry
                .annotation("router.priority")
                .and_then(|text| text.parse().ok())
                .filter(|it| *it != 0);
            entry
                .rank_by(priority.unwrap_or_else(|| {
                    rule_length(entry, &format!("{matcher}({:?})", entry.path))
                }));
            let listed = entry
                .annotation("router.middlewares")
                .into_iter()
                .flat_map(traefik::references);
            middlewares::load(entry, listed.map(String::from).collect(), around);
            if entry.is_default && !entry.host.is_empty() {
                entry.leave_out(
                    "Traefik uses a default back end only from an Ingress with no rules",
                );
            }
            if let Some((service, _)) = entry
                .services
                .iter()
                .find(|(service, _)| around.lacks_service(service))
            {
                entry.leave_out(format!(
                    "Traefik ignores it, because Service {service} does not exist"
                ));
            }
            if let Some(((service, _), port)) = entry
                .services
                .first()
                .zip(entry.port)
                .filter(|((key, _), port)| around.lacks_port(key, port))
            {
                entry.leave_out(format!(
                    "Traefik ignores it, because Service {service} has no port {port}"
                ));
            }
        }
    },
    // The entry points are known only by the names that its chart gives them.
    only_scheme: |entry| match entry.annotation("router.entrypoints") {
        _ if entry.is_on("router.tls") => Some("https"),
        Some("websecure") => Some("https"),
        Some("web") => Some("http"),
        _ => None,
    },
    pass: |entry, request, journey| {
        let listed = entry
            .annotation("router.middlewares")
            .into_iter()
            .flat_map(traefik::references);
        middlewares::pass(entry, listed.map(String::from).collect(), request, journey);
        if path::has_broken_escape(&journey.path) && !path::has_broken_escape(&request.path) {
            journey.end = End::BadRequest;
        }
    },
    ..TRAEFIK
};

pub static VERSION_1: Router = Router {
    name: "traefik1",
    falls_through: true,
    prepare: path::decode_with_slashes,
    passes_on_as_sent: true,
    load: |entries, _, _| {
        for entry in entries {
            entry.test = test("PathPrefix", entry.path);
            let default = (16 + entry.host.len() + entry.path.len()) as i64;
            entry.rank_by(
                entry
                    .annotation("priority")
                    .and_then(|text| text.parse().ok())
                    .unwrap_or(default),
            );
        }
    },
    pass: pass_version_1,
    follows: &["request-modifier"],
    ..Router::INGRESS
};

pub static GATEWAY: Router = Router {
    name: "traefik-gateway",
    has_deep_wildcards: true,
    load: |entries, _, around| {
        for entry in entries {
            if entry.path_type.is_none() {
                entry.test = Test::Regex(entry.path.into());
            }
            entry.rank_by(gateway_priority(entry));
            middlewares::load(entry, extensions(entry), around);
        }
    },
    pass: |entry, request, journey| {
        middlewares::pass(entry, extensions(entry), request, journey);
        gateways::pass(entry, request, journey, |prefix, with, rest| {
            // It joins the decoded path, and cleans the result.
            let decoded = percent_encoding::percent_decode_str(rest)
                .decode_utf8_lossy()
                .replace('%', "%25")
                .replace('?', "%3F")
                .replace('#', "%23");
            let joined = path::clean(&format!(
                "{with}/{}",
                decoded.strip_prefix(prefix).unwrap_or(&decoded)
            ));
            format!(
                "{}{}",
                joined.trim_end_matches('/'),
                if decoded.ends_with('/') || joined == "/" {
                    "/"
                } else {
                    ""
                }
            )
        });
    },
    ..TRAEFIK
};

/// Before version 3, `Path` and `PathPrefix` take templates such as `/a{rest:$|/.*}`.
fn test(matcher: &str, path: &str) -> Test {
    let template = path
        .strip_suffix('}')
        .and_then(|path| path.split_once('{'))
        .filter(|_| matcher != "PathRegexp");
    match (
        template.and_then(|(start, variable)| Some((start, variable.split_once(':')?.1))),
        matcher,
    ) {
        (Some((start, regex)), _) => {
            let end = if matcher == "Path" { "$" } else { "" };
            Test::Regex(format!("^{}(?:{regex}){end}", regex_lite::escape(start)))
        }
        (None, "Path") => Test::Exact(path.into()),
        (None, "PathRegexp") => Test::Regex(path.into()),
        (None, _) => Test::Text(path.into()),
    }
}

/// `of_path` is the part of the rule for the path.
pub fn rule_length(entry: &Entry, of_path: &str) -> i64 {
    let host = (!entry.host.is_empty()).then(|| format!("Host({:?})", entry.host));
    let parts = host
        .into_iter()
        .chain((!entry.path.is_empty()).then(|| of_path.into()));
    Vec::from_iter(parts).join(" && ").len() as i64
}

fn gateway_priority(entry: &Entry) -> i64 {
    let Some(spec) = entry.object.http_route() else {
        return 0;
    };
    let path = match entry.path_type {
        Some(PathType::Exact) => 100_000,
        Some(_) if entry.path == "/" => 1,
        _ => 10_000 + 100 * entry.path.len(),
    };
    let conditions = entry
        .conditions()
        .into_iter()
        .map(|condition| match condition.part {
            Part::Method => 1000,
            Part::Header(_) => 100,
            Part::Query(_) => 10,
        });
    let host = spec
        .hostnames
        .iter()
        .map(String::len)
        .max()
        .unwrap_or_default();
    (path + conditions.sum::<usize>() + host + spec.rules.len() - entry.rule_index) as i64
}

fn extensions(entry: &Entry) -> Vec<String> {
    let references = entry
        .rule
        .iter()
        .flat_map(|rule| &rule.filters)
        .filter_map(|filter| filter.extension_ref.as_ref());
    references
        .map(|reference| traefik::reference_to(&entry.object.key.sibling(&reference.name)))
        .collect()
}

fn pass_version_1(entry: &Entry, request: &Request, journey: &mut Journey) {
    if let Some((regex, to)) = entry
        .annotation("redirect-regex")
        .zip(entry.annotation("redirect-replacement"))
    {
        let url = request.url_on(request.scheme(), &request.host);
        if let Some(to) = path::replace_all(regex, to, &url).filter(|to| *to != url) {
            journey.end = End::Redirect(to);
        }
    }
    let Some(modifier) = entry.annotation("request-modifier") else {
        return;
    };
    if modifier.starts_with("ReplacePathRegex") {
        // It rewrites the decoded path, and then cannot make a URL of one that has a control character.
        journey.path = path::decode_with_slashes(&journey.path);
        if journey.path.contains(char::is_control) {
            journey.end = End::BadRequest;
        }
    }
    let path = &journey.path;
    journey.rewrite(
        match modifier
            .split_once(':')
            .map(|(kind, rest)| (kind, rest.trim()))
        {
            Some(("AddPrefix", prefix)) => Some(format!("{prefix}{path}")),
            Some(("ReplacePath", whole)) => Some(whole.into()),
            Some(("ReplacePathRegex", rule)) => rule
                .split_once(' ')
                .and_then(|(from, to)| path::replace_all(from, to, path)),
            _ => None,
        },
    );
}
