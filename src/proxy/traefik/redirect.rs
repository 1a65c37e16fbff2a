//! The redirect for the hosts in `redirectFrom`, which every version of Traefik takes as a regex.

use crate::model::PathRule;
use crate::proxy::Input;

/// The rule that turns a whole URL into the same URL on the domain. It matches every URL, so that no request gets
/// through to the back end.
pub fn redirect_rule(input: &Input) -> PathRule {
    let scheme = if input.spec.tls.is_some() {
        "https"
    } else {
        "http${1}"
    };
    PathRule::replace(
        "(?s)^(?:http(s?)://[^/?]*)?(.*)$",
        &format!("{scheme}://{}${{2}}", input.spec.host),
    )
}
