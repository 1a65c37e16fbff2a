//! Where a user's own rewrite sends a route's requests. It is tried on a path of each kind that the route can get.

use std::collections::BTreeSet;

use regex_lite::RegexBuilder;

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
const ROOTS: [&str; 2] = ["/function/", "/async-function/"];
/// In bytes: of a regex, of a replacement, and of a path at any step.
const MAX_LENGTH: usize = 1024;

pub struct Reach {
    /// Those that requests get to, such as `/function/users`.
    pub targets: BTreeSet<String>,
    /// Why some request may get to none.
    pub miss: Option<RewriteFlaw>,
    /// Some path still starts with the mount afterwards.
    pub keeps_mount: bool,
}

pub fn of(rules: &[PathRule], mount: &Mount) -> Result<Reach, RewriteFlaw> {
    let too_long = || RewriteFlaw::TooManySteps {
        steps: PathRule::MAX,
        bytes: MAX_LENGTH,
    };
    if rules.len() > PathRule::MAX
        || rules
            .iter()
            .any(|rule| rule.regex.len().max(rule.replacement.len()) > MAX_LENGTH)
    {
        return Err(too_long());
    }
    let compile = |rule: &PathRule| {
        let built = RegexBuilder::new(&rule.regex)
            .size_limit(64 * MAX_LENGTH)
            .build();
        built.map_err(|error| RewriteFlaw::Regex {
            regex: rule.regex.to_string(),
            error: error.to_string(),
        })
    };
    let regexes: Vec<_> = rules.iter().map(compile).collect::<Result<_, _>>()?;
    let requests = match mount {
        Mount::Exact(path) => vec![path.clone()],
        Mount::Prefix(path) => RESTS.map(|rest| format!("{path}{rest}")).into(),
        Mount::Regex(_) => RESTS.map(String::from).into(),
    };

    let mut reach = Reach {
        targets: BTreeSet::new(),
        miss: None,
        keeps_mount: false,
    };
    for request in requests.iter().filter(|request| !request.is_empty()) {
        // A request that only happens to look like a function's path has not been sent there.
        let (mut path, mut is_sent) = (request.clone(), false);
        for (regex, rule) in regexes.iter().zip(rules) {
            if path.len() > MAX_LENGTH {
                return Err(too_long());
            }
            is_sent |= leads_to_functions(rule) && regex.is_match(&path);
            path = regex.replace_all(&path, &rule.replacement).into();
        }
        reach.keeps_mount |= mount.covers(&Mount::Exact(path.clone()));
        match target_of(&path).filter(|_| is_sent) {
            Some(target) => _ = reach.targets.insert(target.into()),
            None => {
                _ = reach.miss.get_or_insert_with(|| RewriteFlaw::Misses {
                    request: request.to_string(),
                    path: path.to_string(),
                })
            }
        }
    }
    // The last step could move paths that are none of those above.
    if let Some(last) = rules.last().filter(|last| !leads_to_functions(last)) {
        reach.miss.get_or_insert_with(|| RewriteFlaw::EndsOutside {
            replacement: last.replacement.to_string(),
        });
    }
    Ok(reach)
}

pub fn leads_to_functions(rule: &PathRule) -> bool {
    ROOTS
        .iter()
        .any(|root| rule.replacement.starts_with(root.trim_end_matches('/')))
}

fn target_of(path: &str) -> Option<&str> {
    let root = ROOTS
        .iter()
        .find(|root| path.starts_with(**root) && !path.split('/').any(|segment| segment == ".."))?;
    Some(
        path[root.len()..]
            .find('/')
            .map_or(path, |end| &path[..root.len() + end]),
    )
}

/// The functions that a text names after `/function/`. A link to one, or to a page about one, is no path to rewrite to.
pub fn functions_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split_whitespace().filter(|word| !word.contains("://"));
    let rests = words.flat_map(|word| ROOTS.iter().flat_map(move |root| word.split(root).skip(1)));
    let names = rests.filter_map(|rest| {
        rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
            .next()
    });
    // `api-$1` is the start of many names.
    names.filter(|name| name.ends_with(|c: char| c.is_ascii_alphanumeric()))
}

/// Whether a rewrite that names one function is for a route to `own`. The gateway's default namespace is not known, and is
/// taken to be the usual one where it matters.
pub fn is_same_function(named: &str, own: &str) -> bool {
    named == own
        || own.strip_suffix(".openfaas-fn") == Some(named)
        || named.split_once('.').is_some_and(|(name, _)| name == own)
}
