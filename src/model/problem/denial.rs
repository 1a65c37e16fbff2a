//! Why a team may not have something.

use crate::api::Key;
use crate::model::Mount;

/// What a team's grants do not cover. `kept` is the entry that keeps the host or the path for other teams.
#[derive(Clone, Debug, PartialEq)]
pub enum Denial {
    Mount {
        team: String,
        wanted: String,
        kept: Option<ReservedEntry>,
    },
    WholeHost {
        team: String,
        host: String,
        kept: Option<ReservedEntry>,
    },
    GrantHasMistake {
        denial: Box<Denial>,
        grant: String,
    },
    AnyHost,
    Regex {
        regex: String,
    },
    LikeRegex {
        mount: Mount,
    },
    FunctionWithoutNamespace {
        function: String,
    },
    GatewayPath {
        path: String,
    },
    OwnRewrite,
    GrantsUnknown {
        why: String,
    },
    Functions {
        team: String,
        namespace: String,
    },
    ReroutingAnnotation {
        key: String,
    },
    Annotation {
        team: String,
        key: String,
    },
    ExternalName {
        service: Key,
    },
    NoSelector {
        service: Key,
    },
    NoService {
        service: Key,
    },
    ServiceUnknown {
        service: Key,
        why: String,
    },
    StandInChanged {
        object: String,
    },
    WildcardOverOthers {
        host: String,
        kept: ReservedEntry,
    },
    MatchAboveOthers {
        kept: ReservedEntry,
    },
}

/// An entry of a grant that names other teams.
#[derive(Clone, Debug, PartialEq)]
pub struct ReservedEntry {
    pub grant: String,
    pub domain: String,
}
