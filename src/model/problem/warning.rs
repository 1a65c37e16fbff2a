//! What is worth saying about a route that is written all the same.

use super::cause::Cause;
use super::denial::Denial;
use super::not_ready::Overlap;
use super::obstacle::Place;
use crate::api::Key;
use crate::model::Mount;
use crate::policy::PolicyField;
use crate::values::Host;

/// One thing to tell the user. In `status/words/warning.rs`, each has the words that explain it.
#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    /// The cause comes from the file of one policy field or one proxy.
    Other(Cause),
    OverlapsForeignIngress {
        field: String,
        overlap: Overlap,
    },
    OtherCertificate {
        gateway: Key,
        host: Host,
        secret: Option<Key>,
    },
    ParameterIsText {
        field: String,
        above: String,
    },
    VariantNotAsync {
        field: String,
        index: usize,
    },
    OtherMethodsGoRound {
        field: String,
        mount: Mount,
    },
    NoPreflight {
        field: String,
    },
    IssuerBesideKeyVault,
    AnnotationNeedsAnother {
        key: &'static str,
        missing: &'static str,
    },
    TlsNotEnabled,
    MountAboveOthers {
        grant: String,
        domain: String,
        host: String,
        mount: Mount,
    },
    StaysInDoubt {
        field: String,
        denial: Denial,
    },
    MisspeltRest {
        field: String,
        prefix: String,
    },
    GatewayCannotRedirect {
        gateway: Key,
    },
    ListenersUnknown {
        gateway: Key,
    },
    NoHttpListener {
        gateway: Key,
    },
    CertificateNotHandedOver {
        failure: String,
    },
    OnlyFirstGroup {
        regex: String,
    },
    AsyncPathEncodedTwice {
        field: String,
    },
    NoSettingOnClass {
        field: String,
        class: String,
    },
    SharedByAllFunctions {
        key: String,
    },
    EditInPlaceLeftOut {
        key: &'static str,
    },
    OtherBurst {
        field: PolicyField,
        allowed: u32,
        asked: u32,
        why: &'static str,
    },
    NothingRewrites,
    ListTrusted {
        key: String,
        kind: &'static str,
    },
    ListByHandTrusted {
        kind: &'static str,
    },
    RewriteReachesOthers {
        name: String,
        target: String,
    },
    GuardOnlyIfServedBy {
        key: String,
        place: Place,
        proxy: &'static str,
    },
    ForAnotherProxyWithField {
        key: String,
        proxy: &'static str,
        place: Place,
        field: &'static str,
    },
    ForAnotherProxy {
        key: String,
        proxy: &'static str,
        place: Place,
    },
    MoreForOtherProxies {
        more: usize,
        place: Place,
    },
    WildcardOutranksHosts,
    TimeoutsDropped,
    NoTimeoutOnGateway,
    BypassMayBeBelowRewrite {
        field: String,
    },
}

impl Warning {
    /// Gives the key of the user's annotation that the warning is about, if it is about one.
    pub fn annotation(&self) -> Option<&str> {
        match self {
            Self::ForAnotherProxy { key, .. }
            | Self::ForAnotherProxyWithField { key, .. }
            | Self::GuardOnlyIfServedBy { key, .. }
            | Self::SharedByAllFunctions { key }
            | Self::ListTrusted { key, .. }
            | Self::RewriteReachesOthers { name: key, .. } => Some(key),
            _ => None,
        }
    }
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Warning {
    fn from(error: E) -> Self {
        Self::Other(Cause::new(error))
    }
}
