//! Where a user's own rewrite sends a route's requests. It is tried on a path of each kind that the route can get.

use std::collections::BTreeSet;

use regex_lite::{Regex, RegexBuilder};

use crate::model::{Mount, PathRule, RewriteFlaw};

/// What can follow a Prefix.
const RESTS: [&str; 9] = [
    "",
    "/",
    "/x",
    "/X_9.y~/a-b/",
    "/%20%C3%A9",
    "/system/functions",
    "/ui/",
    "/function/other",
    "/function/other/a/b/c/:@!$&'()*+,;=",
];
/// Where the gateway serves functions.
const ROOTS: [&str; 2] = ["/function/", "/async-function/"];
/// The most bytes in a regex, in a replacement, and in a path at any step.
const MAX_LENGTH: usize = 1024;

/// Where some rules send the requests that were tried.
pub struct Reach {
    /// The functions' paths that requests get to, such as `/function/users`.
    pub targets: BTreeSet<String>,
    /// Why some request may get to none.
    pub miss: Option<RewriteFlaw>,
    /// Some path still starts with the mount afterwards.
    pub keeps_mount: bool,
}

/// What the rules have made of one request's path.
struct Rewritten {
    path: String,
    /// A rule that leads to functions has matched. A request that only happens to look like a function's path has not
    /// been sent there.
    is_sent_to_function: bool,
}

/// Applies the rules, in order, to each kind of request that a mount can get.
pub fn try_rules(rules: &[PathRule], mount: &Mount) -> Result<Reach, RewriteFlaw> {
    let regexes = compile(rules)?;
    let mut reach = Reach {
        targets: BTreeSet::new(),
        miss: None,
        keeps_mount: false,
    };
    for request in sample_requests(mount) {
        if request.is_empty() {
            continue;
        }
        let Rewritten {
            path,
            is_sent_to_function,
        } = apply(rules, &regexes, &request)?;
        reach.keeps_mount |= mount.covers(&Mount::Exact(path.clone()));
        if is_sent_to_function && let Some(target) = target_of(&path) {
            reach.targets.insert(target.into());
        } else if reach.miss.is_none() {
            reach.miss = Some(RewriteFlaw::Misses { request, path });
        }
    }
    // The last step could move paths that are none of those above.
    if reach.miss.is_none()
        && let Some(last) = rules.last()
        && !leads_to_functions(last)
    {
        reach.miss = Some(RewriteFlaw::EndsOutside {
            replacement: last.replacement.to_string(),
        });
    }
    Ok(reach)
}

/// Compiles each rule's regex, unless the rules are too many or too long to try.
fn compile(rules: &[PathRule]) -> Result<Vec<Regex>, RewriteFlaw> {
    if rules.len() > PathRule::MAX || rules.iter().any(is_too_long) {
        return Err(too_many_steps());
    }
    let mut regexes = Vec::new();
    for rule in rules {
        match RegexBuilder::new(&rule.regex)
            .size_limit(64 * MAX_LENGTH)
            .build()
        {
            Ok(regex) => regexes.push(regex),
            Err(error) => {
                return Err(RewriteFlaw::Regex {
                    regex: rule.regex.to_string(),
                    error: error.to_string(),
                });
            }
        }
    }
    Ok(regexes)
}

fn is_too_long(rule: &PathRule) -> bool {
    rule.regex.len() > MAX_LENGTH || rule.replacement.len() > MAX_LENGTH
}

fn too_many_steps() -> RewriteFlaw {
    RewriteFlaw::TooManySteps {
        steps: PathRule::MAX,
        bytes: MAX_LENGTH,
    }
}

fn sample_requests(mount: &Mount) -> Vec<String> {
    match mount {
        Mount::Exact(path) => vec![path.clone()],
        Mount::Prefix(path) => RESTS.map(|rest| format!("{path}{rest}")).into(),
        Mount::Regex(_) => RESTS.map(String::from).into(),
    }
}

/// Applies each rule in turn to a request's path. `regexes` are the rules' own, compiled.
fn apply(rules: &[PathRule], regexes: &[Regex], request: &str) -> Result<Rewritten, RewriteFlaw> {
    let mut path = request.to_owned();
    let mut is_sent_to_function = false;
    for (rule, regex) in rules.iter().zip(regexes) {
        if path.len() > MAX_LENGTH {
            return Err(too_many_steps());
        }
        is_sent_to_function |= leads_to_functions(rule) && regex.is_match(&path);
        path = regex.replace_all(&path, &rule.replacement).into();
    }
    Ok(Rewritten {
        path,
        is_sent_to_function,
    })
}

/// Whether a rule's replacement starts where the gateway serves functions.
pub fn leads_to_functions(rule: &PathRule) -> bool {
    ROOTS
        .iter()
        .any(|root| rule.replacement.starts_with(root.trim_end_matches('/')))
}

/// The start of a path, up to the end of the function's name. A path with `..` in it could get anywhere.
fn target_of(path: &str) -> Option<&str> {
    if path.split('/').any(|segment| segment == "..") {
        return None;
    }
    let after_root = ROOTS.iter().find_map(|root| path.strip_prefix(root))?;
    match after_root.find('/') {
        Some(end_of_name) => path.strip_suffix(&after_root[end_of_name..]),
        None => Some(path),
    }
}

/// The functions that a text names after `/function/`. A link to one, or to a page about one, is no path to rewrite to.
pub fn functions_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split_whitespace().filter(|word| !word.contains("://"));
    words.flat_map(after_each_root).filter_map(name_at_start)
}

fn after_each_root(word: &str) -> impl Iterator<Item = &str> {
    ROOTS.iter().flat_map(move |root| word.split(root).skip(1))
}

/// The function's name that a text starts with, unless it is not whole. `api-$1` is the start of many names.
fn name_at_start(text: &str) -> Option<&str> {
    let name = text.split(ends_name).next()?;
    let is_whole = name.chars().next_back()?.is_ascii_alphanumeric();
    if is_whole { Some(name) } else { None }
}

fn ends_name(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"-_.".contains(character)
}

/// Whether a rewrite that names one function is for a route to `own`. The gateway's default namespace is not known,
/// and is taken to be the usual one where it matters.
pub fn is_same_function(named: &str, own: &str) -> bool {
    named == own
        || own.strip_suffix(".openfaas-fn") == Some(named)
        || named.split_once('.').is_some_and(|(name, _)| name == own)
}
