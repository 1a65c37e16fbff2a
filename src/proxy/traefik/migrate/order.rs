//! Whether a Middleware can become a field, although one that came after it in the list will then run first.

use crate::api::json::to_json;
use crate::proxy::migration::SpecSetting;
use crate::proxy::traefik::middleware::{DIGEST_AUTH, MiddlewareSpec};

/// Refuses settings that would work otherwise once the Middleware `later` runs before them. If what `later` does is not
/// known, they get a note instead.
pub fn let_overtake(
    later: &str,
    spec: Option<&MiddlewareSpec>,
    settings: &mut Vec<SpecSetting>,
) -> Result<(), String> {
    if let Some(spec) = spec
        && spec.chain.is_none()
        && !spec.other.contains_key("plugin")
    {
        if settings
            .iter()
            .any(|setting| has_to_run_before(setting, spec))
        {
            return Err(format!(
                "it has to run before {later}, and a policy runs after the list"
            ));
        }
    } else if !settings.iter().any(is_note) {
        let note = format!("{later} now runs before it; check that this does no harm");
        settings.push(SpecSetting::Note(note));
    }
    Ok(())
}

fn is_note(setting: &SpecSetting) -> bool {
    matches!(setting, SpecSetting::Note(_))
}

fn has_to_run_before(setting: &SpecSetting, later: &MiddlewareSpec) -> bool {
    match setting {
        SpecSetting::Policy(policy) => {
            let is_login = policy.basic_auth.is_some() || policy.forward_auth.is_some();
            let comes_before_logins = policy.cors.is_some() || policy.rate_limit.is_some();
            (is_login && sets_request_headers(later))
                || (policy.forward_auth.is_some() && changes_path(later))
                || (comes_before_logins && asks_to_log_in(later))
        }
        SpecSetting::RedirectToHttps(_) => asks_to_log_in(later),
        _ => false,
    }
}

fn sets_request_headers(spec: &MiddlewareSpec) -> bool {
    match &spec.headers {
        Some(headers) => headers.other.contains_key("customRequestHeaders"),
        None => false,
    }
}

fn changes_path(spec: &MiddlewareSpec) -> bool {
    let json = to_json(spec);
    let Some(kinds) = json.as_object() else {
        return false;
    };
    kinds
        .keys()
        .any(|kind| kind.contains("Prefix") || kind.contains("Path"))
}

fn asks_to_log_in(spec: &MiddlewareSpec) -> bool {
    spec.basic_auth.is_some() || spec.forward_auth.is_some() || spec.other.contains_key(DIGEST_AUTH)
}
