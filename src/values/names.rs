//! Checks the names that people type, and derives the names of further objects.

use sha2::{Digest, Sha256};

/// How many hexadecimal digits end a derived name.
const HASH_LENGTH: usize = 10;

/// Why a text is not the name of an object.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NameError {
    #[error("{typed:?} is not a valid name; use at most 63 letters, digits and inner dashes")]
    NotALabel { typed: String },
    #[error(
        "{typed:?} is not a valid name; use at most 253 letters, digits, inner dashes and dots"
    )]
    NotASubdomain { typed: String },
}

/// Whether the text is a DNS label in lower case.
pub fn is_label(text: &str) -> bool {
    text.len() <= 63 && is_label_of_any_length(text)
}

fn is_label_of_any_length(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('-')
        && !text.ends_with('-')
        && text
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Whether the text has only ASCII letters, digits, dashes and underscores, and at least one of them.
pub fn is_plain_word(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Parses the name of a namespace, a Service or a port.
pub fn dns_label(typed: &str) -> Result<String, NameError> {
    let name = typed.trim().to_ascii_lowercase();
    if is_label(&name) {
        return Ok(name);
    }
    Err(NameError::NotALabel {
        typed: typed.to_string(),
    })
}

/// Parses a DNS subdomain, which is what most other objects have for a name.
pub fn dns_name(typed: &str) -> Result<String, NameError> {
    let name = typed.trim().to_ascii_lowercase();
    if name.len() <= 253 && name.split('.').all(is_label_of_any_length) {
        return Ok(name);
    }
    Err(NameError::NotASubdomain {
        typed: typed.to_string(),
    })
}

/// A name as Traefik sees it: with each run of punctuation as one dash, so that `x.y` is `x-y`.
pub fn collapse(name: &str) -> String {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

/// A stable name of at most 63 characters that starts like `stem` and differs whenever `stem` or `parts` do,
/// even once it is collapsed.
pub fn derived_name(stem: &str, parts: &[&str]) -> String {
    let digest = Sha256::new()
        .chain_update(stem)
        .chain_update("\0")
        .chain_update(parts.join("\0"))
        .finalize();
    let mut hash = 0;
    for byte in digest.iter().take(HASH_LENGTH / 2) {
        hash = hash << 8 | u64::from(*byte);
    }
    let mut start = collapse(stem);
    start.truncate(52);
    format!("{}-{hash:0HASH_LENGTH$x}", start.trim_end_matches('-'))
}

/// Whether [`derived_name`] could have made `name` from `stem`.
pub fn is_derived_from(name: &str, stem: &str) -> bool {
    let sample = derived_name(stem, &[]);
    let start = &sample[..sample.len() - HASH_LENGTH];
    let Some(hash) = name.strip_prefix(start) else {
        return false;
    };
    hash.len() == HASH_LENGTH && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_names_are_valid_distinct_and_the_same_in_every_release() {
        assert_eq!(
            derived_name("api", &["openfaas", "route"]),
            "api-6789ed6262"
        );
        assert_ne!(derived_name("x.y", &[]), derived_name("x-y", &[]));
        assert_ne!(derived_name("a", &["b", "c"]), derived_name("a", &["bc"]));
        for stem in ["a--b.c", &"a-".repeat(120), &"a".repeat(253)] {
            let name = derived_name(stem, &[]);
            assert!(is_label(&name) && !name.contains("--"), "{name}");
        }
    }
}
