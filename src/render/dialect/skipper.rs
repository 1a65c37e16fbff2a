//! Skipper. It routes on the cleaned path but filters see the raw one, so the rewrite has to match any path.

use regex_lite::Regex;
use serde_json::json;

use super::{Dialect, Draft, Job, Rewrite};
use crate::model::{Mount, escape};

const DOMAIN: &str = "zalando.org";
const FILTER: &str = "zalando.org/skipper-filter";

pub static DIALECT: Dialect = Dialect {
    name: "skipper",
    controllers: &["zalando.org/skipper"],
    class: Some("skipper"),
    rewrite_keys: Some(&[FILTER]),
    splits_hosts: |_| false,
    write,
};

fn write(job: &Job, draft: &mut Draft) -> Result<(), String> {
    let mount = &job.route.mount;
    if job.hosts.iter().any(|host| host.is_wildcard()) {
        return Err("Skipper has no wildcard hosts; list the hosts in aliases".into());
    }
    if mount.path().contains("/:") {
        return Err("Skipper takes a segment that starts with a colon for a wildcard; choose another path".into());
    }
    let mut filters = Vec::from_iter(job.site.timeout_seconds.map(|seconds| format!("backendTimeout(\"{seconds}s\")")));
    let theirs = draft.annotations.get(FILTER).map(|chain| chain.trim().to_owned()).filter(|chain| !chain.is_empty());
    filters.extend(theirs.clone());
    draft.paths = match job.rewrite() {
        Rewrite::Ours(target) => {
            if theirs.is_some_and(|chain| !is_filter_chain(&chain)) {
                return Err(format!(
                    "{FILTER} is not a chain of filters, so Skipper would skip the rewrite with it; mend it"
                ));
            }
            let (regex, replacement) = match mount {
                Mount::Regex(regex) => (format!("(?s)^(?:{regex})?.*$"), format!("{target}/${{1}}")),
                plain => (
                    format!("(?s)^(?:{})?(/.*)?$", escape(plain.path().trim_end_matches('/'))),
                    format!("{target}${{1}}"),
                ),
            };
            job.check_capture(draft);
            // Skipper's strings are escaped as JSON's are.
            filters.push(format!("modPath({}, {})", json!(regex), json!(replacement)));
            job.native().unwrap_or_else(|_| job.as_typed())
        }
        Rewrite::None if job.mount_above().is_some() => job.native()?,
        Rewrite::None | Rewrite::Theirs => job.as_typed(),
    };
    if !filters.is_empty() {
        draft.annotations.insert(FILTER.into(), filters.join(" -> "));
    }
    if matches!(mount, Mount::Exact(_)) {
        // It would otherwise tie with a Prefix of the same path.
        draft.suggest(DOMAIN, "skipper-predicate", "Weight(1)");
    }
    if let Some(redirect) = job.site.redirect() {
        draft.suggest(DOMAIN, "skipper-ingress-redirect", redirect);
    }
    Ok(())
}

fn is_filter_chain(text: &str) -> bool {
    let argument = r#"\s*(-?[0-9.]+|"(\\.|[^"\\])*"|`[^`]*`|/(\\.|[^/\\])+/)\s*"#;
    let filter = format!(r"\s*[A-Za-z_]\w*\s*\((\s*|{argument}(,{argument})*)\)\s*");
    Regex::new(&format!("^{filter}(->{filter})*$")).is_ok_and(|chain| chain.is_match(text))
}
