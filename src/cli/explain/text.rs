//! Lays out an explanation for a person to read.

use std::fmt::Display;

use super::finding::{CheckMet, Explanation, RequestTrace};
use crate::cli::output::{BOLD, RED, YELLOW};
use crate::served::Request;

/// How many of the routes that lost are shown. The JSON output has them all.
const MOST_LOST: usize = 8;

pub fn render(request: &Request, explanation: &Explanation) -> String {
    let mut text = String::new();
    if explanation.first.proxy.is_none() {
        let host = &request.host;
        text +=
            &format!("No Ingress or HTTPRoute is for the host {host}. `routes` lists the hosts.\n");
    }
    write_finding(&mut text, request, &explanation.first);
    for finding in &explanation.other_proxies {
        write_finding(&mut text, request, finding);
    }
    for problem in &explanation.not_ready {
        text += &format!("\n{YELLOW}{problem}{YELLOW:#}\n");
    }
    text
}

fn write_finding(text: &mut String, request: &Request, finding: &RequestTrace) {
    let (Some(proxy), Some(controller)) = (&finding.proxy, finding.controller) else {
        return;
    };
    if !text.is_empty() {
        text.push('\n');
    }
    let Request {
        method, host, path, ..
    } = request;
    let scheme = request.scheme();
    *text += &format!("{BOLD}{method} {scheme}://{host}{path} on {proxy} ({controller}){BOLD:#}\n");
    write_journey(text, finding);
    write_lost_routes(text, finding);
    if let Some(other) = &finding.on_other_controller {
        let controller = other.controller.unwrap_or_default();
        *text += &format!("\n{BOLD}If {controller} serves that class{BOLD:#}\n");
        write_journey(text, other);
    }
}

fn write_journey(text: &mut String, finding: &RequestTrace) {
    let Some(route) = &finding.route else {
        line(text, "Route", "none matches, so the proxy answers 404");
        if !finding.guards.is_empty() {
            let guards = finding.guards.join(", ");
            line(
                text,
                "Guard",
                format_args!("before that, {guards} of the host's oldest Ingress"),
            );
        }
        return;
    };
    let owner = finding
        .function_ingress
        .as_deref()
        .unwrap_or("none; someone else's route gets it");
    line(text, "FunctionIngress", owner);
    line(text, "Route", route);
    if finding.guards.is_empty() && finding.redirect.is_none() {
        line(text, "Guard", "none");
    }
    for check in &finding.steps {
        let label = if finding.guards.contains(&check.name) {
            "Guard"
        } else {
            "Policy"
        };
        line(text, label, describe_check(check));
    }
    write_destination(text, finding);
    for problem in &finding.problems {
        line(text, "Problem", format_args!("{RED}{problem}{RED:#}"));
    }
    for doubt in &finding.doubts {
        line(text, "Not certain", doubt);
    }
}

fn describe_check(check: &CheckMet) -> String {
    let CheckMet {
        name,
        setting,
        source,
    } = check;
    let setting = Vec::from_iter(setting.split_whitespace()).join(" ");
    if name == source {
        format!("{name}: {setting}")
    } else {
        format!("{name}: {setting}, from {source}")
    }
}

fn write_destination(text: &mut String, finding: &RequestTrace) {
    if let Some(location) = &finding.redirect {
        line(text, "Redirected to", location);
    }
    if let (Some(path), Some(service)) = (&finding.path, &finding.service) {
        line(
            text,
            "Arrives as",
            format_args!("{path} at Service {service}"),
        );
    }
    if let (Some(function), Some(path)) = (&finding.function, &finding.function_path) {
        line(
            text,
            "Function",
            format_args!("{function}, which sees {path}"),
        );
    }
    for share in &finding.shares {
        let percent = share.percent;
        let function = share.function.as_deref().unwrap_or("nothing");
        let path = share.path.as_deref().unwrap_or("nothing");
        line(
            text,
            "Share",
            format_args!("{percent}% go to {function}, and arrive as {path}"),
        );
    }
}

fn write_lost_routes(text: &mut String, finding: &RequestTrace) {
    let mut relevant = Vec::from_iter(&finding.lost);
    // Routes for other paths matter only when nothing of ours has won.
    if finding.function_ingress.is_some() {
        relevant.retain(|lost| !lost.is_elsewhere);
    }
    for lost in relevant.iter().take(MOST_LOST) {
        line(text, "Lost", format_args!("{}: {}", lost.route, lost.why));
    }
    if relevant.len() > MOST_LOST {
        let more = relevant.len() - MOST_LOST;
        line(
            text,
            "Lost",
            format_args!("{more} more, which -o json lists"),
        );
    }
}

fn line(text: &mut String, label: &str, value: impl Display) {
    *text += &format!("  {label:15}  {value}\n");
}
