//! Kong's Gateway, which rewrites as Gateway API describes. Unlike the others, it reads annotations on an HTTPRoute.

mod read;
mod refusal;

use self::refusal::Refusal;
use super::{Draft, Input, Proxy};
use crate::api::annotation;
use crate::model::Obstacle;
use crate::served::{Features, Keys, MatchOrder, Matching, Profile, Purpose};

const DOMAINS: &[&str] = &["konghq.com"];

pub struct Kong;

static PROFILE: Profile = Profile {
    name: "kong",
    title: "Kong",
    controllers: &[
        "konghq.com/kic-gateway-controller",
        "konghq.com/gateway-operator",
    ],
    keys: &[
        Keys(Purpose::Rewrite, DOMAINS, &["rewrite"]),
        Keys(
            Purpose::MayGuard,
            DOMAINS,
            &["plugins", "snis", "methods", "headers.*"],
        ),
        Keys(Purpose::Other, DOMAINS, &["*"]),
    ],
    reroutes: &[
        "host-aliases",
        "regex-*",
        "strip-path",
        "path*",
        "plugins",
        "override",
        "snis",
    ],
    // Kong's routes do not keep to their listener's protocol, so one that redirects would take the HTTPS requests too.
    features: Features {
        timeout: false,
        redirect: false,
        ..Features::USUAL
    },
    matching: Matching {
        priority: Some("konghq.com/regex-priority"),
        // Kong first counts the kinds of thing that a route matches on, and then its headers.
        conditions_outrank_paths: |_| true,
        match_order: MatchOrder::OnlyIfStricter,
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..Profile::GATEWAY
};

impl Proxy for Kong {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        if annotation::is_true(&input.spec.annotations, "konghq.com/strip-path") {
            return Err(Refusal::StripPath.into());
        }
        draft.url_rewrite(input, "");
        Ok(())
    }
}
