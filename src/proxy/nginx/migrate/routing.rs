//! The annotations for timeouts, redirects and rewrites.

use super::user_annotations::{SettingsOrWhyNot, UserAnnotations};
use crate::proxy::migration::SpecSetting;

const DEFAULT_TIMEOUT_SECONDS: u64 = 60;

/// The field `timeout` sets both of nginx's timeouts. The one for sending only limits a pause in the request's body, so
/// it can follow the one for reading.
pub fn timeout(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    let seconds = annotations
        .number("proxy-read-timeout")?
        .or(annotations.spec.timeout_seconds)
        .unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    match annotations.number("proxy-send-timeout")? {
        Some(send) if send != seconds => Err(format!(
            "timeout is one time, and these are {seconds}s and {send}s"
        )),
        _ => Ok(vec![SpecSetting::Timeout { seconds }]),
    }
}

pub fn redirect_to_https(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    let is_forced = annotations.is_true("force-ssl-redirect");
    if annotations.spec.tls.is_some() {
        let redirects = is_forced || !annotations.is_false("ssl-redirect");
        Ok(vec![SpecSetting::RedirectToHttps(redirects)])
    } else if is_forced {
        Err("tls.redirect needs tls.enabled, and here TLS ends before the proxy".into())
    } else if annotations.is_leaving_nginx {
        Ok(Vec::new())
    } else {
        Err("tls.redirect needs tls.enabled".into())
    }
}

pub fn redirect_from(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    if !annotations.is_true("from-to-www-redirect") {
        return Ok(Vec::new());
    }
    if !annotations.spec.aliases.is_empty() {
        return Err("it redirects to each alias too, and redirectFrom only to domain".into());
    }
    let domain = annotations.spec.host.as_str();
    let other_host = match domain.strip_prefix("www.") {
        Some(bare) => bare.into(),
        None => format!("www.{domain}"),
    };
    Ok(vec![SpecSetting::RedirectFrom(other_host)])
}

pub fn redirect_to_one_url(_: &UserAnnotations) -> SettingsOrWhyNot {
    Err("it sends every request to one URL; to keep the path, use redirectFrom on that host's FunctionIngress".into())
}

/// A `rewrite-target` that only repeats the operator's own is not needed.
pub fn rewrite(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    let spec = annotations.spec;
    let mut ours = None;
    if let Some(route) = spec.routes.first()
        && route.index.is_none()
        && let Some(target) = &route.target
    {
        ours = Some(format!("{target}/$1"));
    }
    if spec.rewrite && ours.as_deref() == annotations.get("rewrite-target") {
        return Ok(Vec::new());
    }
    Err("it is a rewrite of your own; say it with function, path and async, if it can be".into())
}

/// `use-regex` is not needed where every route is rewritten, since a rewrite makes regexes of the paths anyway.
pub fn use_regex(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    let spec = annotations.spec;
    let rewrites_all = spec.rewrite && spec.routes.iter().all(|route| route.target.is_some());
    if !annotations.is_true("use-regex") || rewrites_all {
        return Ok(Vec::new());
    }
    Err("no field does the same; write the path as a plain prefix, if it can be".into())
}
