//! What a user's own rewrite does to a path, so that shared code can try where it leads.

use super::refusal::Refusal;
use super::snippet::SNIPPET;
use crate::model::{Mount, PathRule, RewriteFlaw};
use crate::proxy::Input;
use crate::proxy::rewrite::RewriteOrder;

/// Reads the value of ingress-nginx's `rewrite-target`.
pub fn read_annotation(
    value: &str,
    input: &Input,
) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
    let target = value.trim();
    for character in target.chars() {
        if !character.is_ascii_alphanumeric() && !"-._~/:$".contains(character) {
            return Err(Refusal::OddRewriteTarget { character }.into());
        }
    }
    Ok((RewriteOrder::Instead, vec![read_target(target, input)?]))
}

/// Reads the `rewrite` statements of a snippet. Only one with `break` keeps our rewrite from running. After any other,
/// nginx redirects or looks for a location again.
pub fn read_snippet(
    snippet: &str,
    input: &Input,
) -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
    let mut rules = Vec::new();
    for statement in SNIPPET.rewriting(snippet) {
        let words: Vec<_> = statement.split_whitespace().map(unquote).collect();
        match words[..] {
            ["rewrite", _, target, "break"] if !target.contains("://") => {
                rules.push(read_target(target, input)?)
            }
            ["rewrite", _, _] | ["rewrite", _, _, _] => {}
            _ => {
                let statement = statement.to_string();
                return Err(Refusal::UnknownStatement { statement }.into());
            }
        }
    }
    Ok((RewriteOrder::Sometimes, rules))
}

fn unquote(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}

/// Reads the target of nginx's `rewrite`, which replaces the whole path. Other variables than the path and its groups
/// are refused, since one that nginx does not know stops every reload.
pub fn read_target(target: &str, input: &Input) -> Result<PathRule, RewriteFlaw> {
    let path = target
        .split('?')
        .next()
        .unwrap_or_default()
        .replace("$request_uri", "/$1")
        .replace("$uri", "/$1");
    // In a regex of the user's own, the group that holds the rest may start with its slash.
    let group = if matches!(&input.route.mount, Mount::Regex(regex) if regex.contains("(/")) {
        "/${1}"
    } else {
        "${1}"
    };
    let mut parts = path.split('$');
    let mut template = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.strip_prefix(|c| matches!(c, '1'..='9'));
        template += group;
        template += rest.ok_or(Refusal::UnknownVariable)?;
    }
    Ok(PathRule::set(input.route.mount.path(), &template))
}
