//! An explanation, for a person.

use std::fmt::{Display, Write};

use super::{Explanation, Finding};
use crate::cli::output::{BOLD, RED, YELLOW};
use crate::served::Request;

/// Of the routes that lost. JSON has them all.
const MOST_LOST: usize = 8;

pub fn of(
    request: &Request,
    Explanation {
        first,
        other_proxies,
        not_ready,
    }: &Explanation,
) -> String {
    let mut text = String::new();
    if first.proxy.is_none() {
        let _ = writeln!(
            text,
            "No Ingress or HTTPRoute is for the host {}. `routes` lists the hosts.",
            request.host
        );
    }
    for finding in [first].into_iter().chain(other_proxies) {
        let (Some(proxy), Some(controller)) = (&finding.proxy, finding.controller) else {
            continue;
        };
        let (method, scheme, host, path) = (
            &request.method,
            request.scheme(),
            &request.host,
            &request.path,
        );
        let gap = if text.is_empty() { "" } else { "\n" };
        let _ = writeln!(
            text,
            "{gap}{BOLD}{method} {scheme}://{host}{path} on {proxy} ({controller}){BOLD:#}"
        );
        describe(finding, &mut text);
        lost(finding, &mut text);
        if let Some(other) = &finding.on_other_controller {
            let _ = writeln!(
                text,
                "\n{BOLD}If {} serves that class{BOLD:#}",
                other.controller.unwrap_or_default()
            );
            describe(other, &mut text);
        }
    }
    for problem in not_ready {
        let _ = writeln!(text, "\n{YELLOW}{problem}{YELLOW:#}");
    }
    text
}

fn line(text: &mut String, label: &str, value: impl Display) {
    let _ = writeln!(text, "  {label:15}  {value}");
}

fn describe(finding: &Finding, text: &mut String) {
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
    line(
        text,
        "FunctionIngress",
        finding
            .function_ingress
            .as_deref()
            .unwrap_or("none; someone else's route gets it"),
    );
    line(text, "Route", route);
    if finding.guards.is_empty() && finding.redirect.is_none() {
        line(text, "Guard", "none");
    }
    for step in &finding.steps {
        let label = if finding.guards.contains(&step.name) {
            "Guard"
        } else {
            "Policy"
        };
        let setting = step
            .setting
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let source = if step.name == step.source {
            String::new()
        } else {
            format!(", from {}", step.source)
        };
        line(
            text,
            label,
            format_args!("{}: {setting}{source}", step.name),
        );
    }
    if let Some(to) = &finding.redirect {
        line(text, "Redirected to", to);
    }
    if let Some((path, service)) = finding.path.as_ref().zip(finding.service.as_ref()) {
        line(
            text,
            "Arrives as",
            format_args!("{path} at Service {service}"),
        );
    }
    if let Some((function, path)) = finding
        .function
        .as_ref()
        .zip(finding.function_path.as_ref())
    {
        line(
            text,
            "Function",
            format_args!("{function}, which sees {path}"),
        );
    }
    for share in &finding.shares {
        let [function, path] =
            [&share.function, &share.path].map(|it| it.as_deref().unwrap_or("nothing"));
        line(
            text,
            "Share",
            format_args!("{}% go to {function}, and arrive as {path}", share.percent),
        );
    }
    finding
        .problems
        .iter()
        .for_each(|problem| line(text, "Problem", format_args!("{RED}{problem}{RED:#}")));
    finding
        .doubts
        .iter()
        .for_each(|doubt| line(text, "Not certain", doubt));
}

/// Routes for other paths matter only when nothing of ours has won.
fn lost(finding: &Finding, text: &mut String) {
    let all = Vec::from_iter(
        finding
            .lost
            .iter()
            .filter(|lost| !lost.is_elsewhere || finding.function_ingress.is_none()),
    );
    for lost in all.iter().take(MOST_LOST) {
        line(text, "Lost", format_args!("{}: {}", lost.route, lost.why));
    }
    if let Some(more @ 1..) = all.len().checked_sub(MOST_LOST) {
        line(
            text,
            "Lost",
            format_args!("{more} more, which -o json lists"),
        );
    }
}
