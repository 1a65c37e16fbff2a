//! What ingress-nginx can express, and how it compares paths.

use super::annotations::ANNOTATIONS;
use super::paths::respell_triggers;
use super::read;
use super::webhook::is_plain;
use crate::policy::PolicyField;
use crate::served::{Features, Matching, Profile};

pub static PROFILE: Profile = Profile {
    name: "nginx",
    title: "ingress-nginx",
    controllers: &[
        "*ingress-nginx*",
        "webapprouting.kubernetes.azure.com/nginx",
        "approuting.kubernetes.azure.com",
    ],
    class: Some("nginx"),
    features: Features {
        regex_paths: true,
        policy: &[
            PolicyField::AllowFrom,
            PolicyField::RateLimit,
            PolicyField::Cors,
            PolicyField::BasicAuth,
            PolicyField::ForwardAuth,
            PolicyField::MaxBodySize,
        ],
        redirect_from: true,
        ..Features::USUAL
    },
    matching: Matching {
        ignores_case: true,
        rewrites_affect_host: true,
        is_plain,
        respell_triggers,
        ..Matching::USUAL
    },
    reader: &read::READER,
    ..ANNOTATIONS
};
