//! The other ingress controllers.

use super::path::{self, Test};
use super::router::Router;
use super::{Entry, Journey, Request, Surroundings, nginx};
use crate::api::{Object, PathType};
use crate::model::Purpose;
use crate::policy::{Field, Guards};

pub static ALL: [Router; 4] = [F5, HAPROXY_TECH, HAPROXY_INGRESS, SKIPPER];

const F5: Router = Router {
    name: "f5",
    has_deep_wildcards: true,
    redirects_with_tls: true,
    screen: nginx::refuse_climbing,
    prepare: Router::CLEANS_ALL,
    load: load_f5,
    pass: |entry, request, journey| {
        let names_service = |name: &str| {
            entry
                .services
                .iter()
                .any(|(key, _)| name.trim() == format!("serviceName={}", key.name()))
        };
        let mut rules = entry
            .annotation("rewrites")
            .into_iter()
            .flat_map(|all| all.split(';'));
        if let Some((_, target)) = rules.find_map(|rule| {
            rule.split_once("rewrite=")
                .filter(|(name, _)| names_service(name))
        }) {
            journey.path = journey.path.replacen(entry.path, target.trim(), 1);
        } else {
            journey.path = request.path.clone();
        }
    },
    follows: &["rewrites"],
    ..Router::INGRESS
};

/// The oldest Ingress that is no minion has the host. Minions are served only if that one is a master.
fn load_f5<'a>(entries: &mut [Entry<'a>], routes: &[&'a Object], _: &Surroundings<'a>) {
    let Some(first) = entries.first().cloned() else {
        return;
    };
    let role = |object| {
        Entry {
            object,
            ..first.clone()
        }
        .annotation("mergeable-ingress-type")
    };
    let has_host = |object: &&Object| {
        object
            .ingress()
            .is_some_and(|spec| spec.rules.iter().any(|it| it.host == first.host))
    };
    let owners = routes
        .iter()
        .copied()
        .filter(has_host)
        .filter(|object| role(object) != Some("minion"));
    let owner = owners.min_by_key(|object| object.meta.created);
    for entry in entries.iter_mut() {
        if entry.path_type != Some(PathType::Exact) {
            entry.test = Test::Text(entry.path.into());
        }
        match owner {
            None => entry.leave_out("it is a minion, and its host has no master"),
            Some(master)
                if role(master) == Some("master") && role(entry.object) == Some("minion") =>
            {
                entry.master = Some(master)
            }
            Some(owner) if owner.key == entry.object.key && role(owner) != Some("master") => {}
            Some(owner) => entry.leave_out(format!("F5 NGINX gives the whole host to {owner}")),
        }
    }
    // Minions' paths are compared as text, and the oldest has each.
    let loaded = Vec::from_iter(
        entries
            .iter()
            .filter(|it| it.left_out.is_none())
            .map(|it| (it.path, it.object)),
    );
    for entry in entries {
        let is_older = |(path, other): &&(_, &Object)| {
            *path == entry.path && other.meta.created < entry.object.meta.created
        };
        if let Some((_, other)) = loaded.iter().find(is_older) {
            entry.leave_out(format!("{other} is older, and has the same path"));
        }
    }
}

const HAPROXY_TECH: Router = Router {
    name: "haproxy",
    redirects_with_tls: true,
    shares_certificates: false,
    guards_before_redirect: true,
    pass: |entry, _, journey| {
        pass_haproxy_snippet(entry, journey);
        for rule in entry
            .annotation("path-rewrite")
            .into_iter()
            .flat_map(str::lines)
        {
            let (pattern, template) = rule.trim().split_once(' ').unwrap_or(("(.*)", rule));
            journey.rewrite(path::set_whole(pattern, template, &journey.path));
        }
    },
    follows: &["path-rewrite", "backend-config-snippet"],
    ..Router::INGRESS
};

/// Lines that only repeat the rewrite and the allow-list of the front end change nothing.
fn pass_haproxy_snippet(entry: &Entry, journey: &mut Journey) {
    let is_snippet = |(key, _): &(&String, _)| key.ends_with("/backend-config-snippet");
    let Some((key, snippet)) = entry.object.meta.annotations.iter().find(is_snippet) else {
        return;
    };
    let Some(purpose) = entry.profile.purpose_of(key) else {
        return;
    };
    let rules = Vec::from_iter(
        entry
            .annotation("path-rewrite")
            .into_iter()
            .flat_map(str::lines),
    );
    let is_repeat = |line: &str| match line.strip_prefix("http-request replace-path ") {
        Some(rule) => rules
            .iter()
            .any(|own| rule == own.trim() || rule.strip_prefix("(.*) ") == Some(own.trim())),
        None if line.ends_with(" ingress_operator_allowed") => {
            entry.annotation("allow-list").is_some()
        }
        None => line == "http-request set-path %[var(txn.path)]" && !rules.is_empty(),
    };
    for line in snippet.lines().filter(|line| !is_repeat(line)) {
        if purpose.rewrites(line) {
            journey.doubts.push(format!(
                "{key} may change the path, and is not followed here"
            ));
        } else if purpose.guards(line) != Guards::No {
            journey.meet(None, line, key);
        }
    }
}

const HAPROXY_INGRESS: Router = Router {
    name: "haproxy-ingress",
    falls_through: true,
    redirects_with_tls: true,
    load: |entries, _, _| {
        for entry in entries {
            rank_typed_first(entry);
            rank_closer_host_first(entry);
            if entry.path_type == Some(PathType::Prefix) && entry.host.starts_with('*') {
                entry.test = Test::Text(entry.path.into());
            }
        }
    },
    // As releases before 0.14.12 do it: later ones put back any trailing slash, where the target has none.
    pass: |entry, _, journey| {
        if let Some(target) = entry.annotation("rewrite-target") {
            let slash = if entry.path == "/" { "/" } else { "" };
            journey.path = journey
                .path
                .replacen(entry.path, &format!("{target}{slash}"), 1);
        }
    },
    follows: &["rewrite-target"],
    ..Router::INGRESS
};

const SKIPPER: Router = Router {
    name: "skipper",
    prepare: Router::CLEANS_ALL,
    passes_on_as_sent: true,
    load: |entries, _, _| {
        for entry in entries {
            rank_typed_first(entry);
            if entry.path_type.is_none() {
                entry.test = Test::Regex(format!("^{}", entry.path));
            }
        }
    },
    pass: pass_skipper,
    follows: &["skipper-filter"],
    ..Router::INGRESS
};

/// A path with no type comes after every Prefix.
fn rank_typed_first(entry: &mut Entry) {
    entry.rank.0[0] += i64::from(entry.path_type.is_some());
}

/// A wildcard gets only what the named host has no path for, and any host only what is left after that.
fn rank_closer_host_first(entry: &mut Entry) {
    const ABOVE_EVERY_PATH: i64 = 10;
    if !entry.host.is_empty() {
        entry.rank.0[0] += ABOVE_EVERY_PATH;
    }
    if !entry.host.starts_with('*') && !entry.host.is_empty() {
        entry.rank.0[0] += ABOVE_EVERY_PATH;
    }
}

fn pass_skipper(entry: &Entry, _: &Request, journey: &mut Journey) {
    let is_chain = |(key, _): &(&String, _)| key.ends_with("/skipper-filter");
    let Some((key, chain)) = entry.object.meta.annotations.iter().find(is_chain) else {
        return;
    };
    for filter in chain.split("->").map(str::trim) {
        let (name, arguments) = filter
            .strip_suffix(')')
            .and_then(|call| call.split_once('('))
            .unwrap_or((filter, ""));
        let arguments: Vec<String> =
            serde_json::from_str(&format!("[{arguments}]")).unwrap_or_default();
        let guards = |purpose: Purpose| purpose.guards(filter) != Guards::No;
        match (name, &arguments[..]) {
            ("modPath", [pattern, template]) => {
                // It sees the decoded path, which has not been cleaned.
                let decoded = path::decode_with_slashes(&journey.path);
                journey.rewrite(path::replace_all(pattern, template, &decoded))
            }
            ("setPath", [whole]) => journey.path = whole.clone(),
            ("modPath" | "setPath", _) => journey.rewrite(None),
            ("webhook", [url, ..]) => journey.meet(Some(Field::ForwardAuth), url, key),
            _ if entry.profile.purpose_of(key).is_some_and(guards) => {
                journey.meet(None, filter, key)
            }
            _ => {}
        }
    }
}
