//! Holds answers against what a case expects.

use std::collections::BTreeMap;

use regex_lite::Regex;

use crate::report::{Answer, Sent};
use crate::table::Request;

/// One request of the table, to one of its paths, with every answer that it got.
pub struct Asked<'a> {
    pub request: &'a Request,
    pub sent: Sent,
    pub answers: Vec<Answer>,
}

impl<'a> Asked<'a> {
    /// One for each path of each request, with no answers yet.
    pub fn all(requests: &'a [Request], host: &str) -> Vec<Self> {
        let mut all = Vec::new();
        for request in requests {
            for path in &request.path {
                let sent = Sent {
                    method: request.method.as_deref().unwrap_or("GET").into(),
                    https: request.https,
                    host: request.host.as_deref().unwrap_or(host).into(),
                    path: path.clone(),
                    headers: request.headers.clone(),
                    body_size: request.body_size,
                    behaviour: request.behaviour,
                    from_second_address: request.from_second_address,
                };
                all.push(Self {
                    request,
                    sent,
                    answers: Vec::new(),
                });
            }
        }
        all
    }

    /// Takes out the answers that the request allows this one proxy, and says which those were.
    pub fn set_aside_own_faults(&mut self, controller: &str) -> Vec<String> {
        let mut seen = Vec::new();
        for (proxy, fault) in &self.request.own_faults {
            if controller.starts_with(proxy)
                && self.answers.iter().any(|answer| is_like(answer, fault))
            {
                self.answers.retain(|answer| !is_like(answer, fault));
                seen.push(format!(
                    "{}: got {fault} for a moment, which is the proxy's own fault",
                    self.sent
                ));
            }
        }
        seen
    }

    /// What is wrong with the answers, if anything is.
    pub fn fault(&self, controller: &str) -> Option<String> {
        let fault = self
            .answers
            .iter()
            .find_map(|answer| fault_in(answer, self.request))
            .or_else(|| self.fault_in_burst(controller))?;
        Some(format!("{}: {fault}", self.sent))
    }

    /// The same where the operator has said `Unsupported`. A request may then be turned away in any way.
    pub fn fault_if_unsupported(&self, controller: &str) -> Option<String> {
        if self.answers.iter().all(|answer| answer.calls.is_empty()) {
            return None;
        }
        self.fault(controller)
    }

    /// Whether a request that should only be turned away got to a back end.
    pub fn has_leaked(&self) -> bool {
        let is_refusal = |expected: &String| {
            expected == "refused" || expected.starts_with(|c: char| c.is_ascii_digit())
        };
        self.request.expect.iter().all(is_refusal)
            && self.request.behaviour.is_none()
            && self.answers.iter().any(|answer| !answer.calls.is_empty())
    }

    fn fault_in_burst(&self, controller: &str) -> Option<String> {
        let burst = self.request.burst.as_ref()?;
        let [least, mut most] = burst.first;
        if burst
            .one_more_on
            .as_ref()
            .is_some_and(|proxy| controller.starts_with(proxy))
        {
            most += 1;
        }
        let first = self.request.expect.first()?;
        let count = self
            .answers
            .iter()
            .filter(|answer| is_like(answer, first))
            .count();
        if (least..=most).contains(&count) {
            return None;
        }
        let times = self.answers.len();
        Some(format!(
            "{count} of {times} got {first}, and not {least} to {most}"
        ))
    }
}

fn fault_in(answer: &Answer, request: &Request) -> Option<String> {
    if !request
        .expect
        .iter()
        .any(|expected| is_like(answer, expected))
    {
        let expected = request.expect.join(" or ");
        return Some(format!("got {}, and not {expected}", answer.brief()));
    }
    if let Some(fault) = fault_in_headers(&answer.headers, &request.response_headers) {
        return Some(format!("the response has {fault}"));
    }
    for call in &answer.calls {
        if let Some(fault) = fault_in_headers(&call.headers, &request.received_headers) {
            return Some(format!("the back end got {fault}"));
        }
    }
    None
}

fn fault_in_headers(
    found: &BTreeMap<String, String>,
    expected: &BTreeMap<String, String>,
) -> Option<String> {
    for (name, pattern) in expected {
        let value = found.get(name).map_or("", String::as_str);
        if !matches(&pattern.to_lowercase(), &value.to_lowercase()) {
            return Some(format!("{name}: {value:?}, and not {pattern:?}"));
        }
    }
    None
}

/// `refused` is an error of any kind, if no back end got the request. No pattern stands for a request that arrived twice.
fn is_like(answer: &Answer, expected: &str) -> bool {
    if expected == "refused" {
        return answer.calls.is_empty() && (answer.status >= 400 || answer.status == 0);
    }
    answer.calls.len() <= 1 && matches(expected, &answer.brief())
}

/// `*` stands for any text and `\*` for a star. `|` separates patterns of which one has to match.
fn matches(pattern: &str, text: &str) -> bool {
    let parts: Vec<_> = pattern
        .split(r"\*")
        .map(|part| {
            regex_lite::escape(part)
                .replace(r"\*", ".*")
                .replace(r"\|", "|")
        })
        .collect();
    let regex = parts.join(r"\*");
    Regex::new(&format!("^(?:{regex})$")).is_ok_and(|regex| regex.is_match(text))
}
