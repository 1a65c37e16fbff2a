//! The words for a warning.

use std::fmt;

use super::problem::with_secret;
use crate::model::Warning;

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Other(cause) => cause.fmt(f),
            Self::OverlapsForeignIngress { field, overlap } => write!(
                f,
                "{field}: {overlap}, so one of the two gets the other's requests; {}",
                overlap.remedy()
            ),
            Self::OtherCertificate {
                gateway,
                host,
                secret,
            } => write!(
                f,
                "Gateway {gateway} serves {host} with another certificate; to use this one, add an HTTPS listener{}",
                with_secret(secret)
            ),
            Self::ParameterIsText { field, above } => write!(
                f,
                "{field}.path: a segment such as :id matches only that very text; mount {above}, and the \
                 function gets the rest of the path"
            ),
            Self::VariantNotAsync { field, index } => write!(
                f,
                "{field}.variants[{index}]: the route is async, and this variant is not; give it async: \
                 true or false"
            ),
            Self::OtherMethodsGoRound { field, mount } => write!(
                f,
                "{field}.methods: any other method gets to the same function through {mount}, without \
                 this route's guards; remove methods, or guard that too"
            ),
            Self::NoPreflight { field } => write!(
                f,
                "{field}.methods: without OPTIONS, a browser's CORS preflight is not answered; add it"
            ),
            Self::IssuerBesideKeyVault => write!(
                f,
                "spec.tls.issuerRef is not used, because the certificate comes from Key Vault"
            ),
            Self::AnnotationNeedsAnother { key, missing } => {
                write!(f, "{key} does nothing alone; add {missing}")
            }
            Self::TlsNotEnabled => write!(f, "spec.tls is not used; set spec.tls.enabled: true"),
            Self::MountAboveOthers {
                grant,
                domain,
                host,
                mount,
            } => write!(
                f,
                "DomainGrant {grant} keeps {domain} for others, and {host}{mount} gets the requests \
                 there that they have no route for"
            ),
            Self::StaysInDoubt { field, denial } => {
                write!(f, "{field}: {denial}. The route stays meanwhile")
            }
            Self::MisspeltRest { field, prefix } => write!(
                f,
                "{field}.path: it ends in /(*.), which is not a regex, and is taken for the prefix \
                 {prefix}; write that"
            ),
            Self::GatewayCannotRedirect { gateway } => write!(
                f,
                "spec.tls.redirect is not applied, because Gateway {gateway} would redirect HTTPS too; \
                 use its own setting for that"
            ),
            Self::ListenersUnknown { gateway } => write!(
                f,
                "spec.tls.redirect is not applied, because the listeners of Gateway {gateway} cannot be \
                 read"
            ),
            Self::NoHttpListener { gateway } => write!(
                f,
                "spec.tls.redirect is not applied, because Gateway {gateway} has no HTTP listener that \
                 takes the route"
            ),
            Self::CertificateNotHandedOver { failure } => write!(
                f,
                "{failure}; until that works, cert-manager may not update the Certificate"
            ),
            Self::OnlyFirstGroup { regex } => write!(
                f,
                "{regex:?} is taken for a regex, and the function gets only its first group; a plain \
                 prefix passes on the whole rest"
            ),
            Self::AsyncPathEncodedTwice { field } => write!(
                f,
                "{field}: an async path with %252e%252e in it can make the queue call another function, \
                 and this proxy cannot turn that away; set pathType: Exact, or let only trusted callers \
                 in"
            ),
            Self::NoSettingOnClass { field, class } => write!(
                f,
                "{field} is not applied, because class {class} has no setting for it on an Ingress"
            ),
            Self::SharedByAllFunctions { key } => write!(
                f,
                "{key} applies to the gateway's whole Service, and so to every function, unless another \
                 Ingress sets it first; for this function alone, set bypassGateway: true"
            ),
            Self::EditInPlaceLeftOut { key } => write!(
                f,
                "{key} is left out, because the rewrite would change the challenge's path too; \
                 cert-manager answers the challenge from an Ingress of its own, so remove the annotation"
            ),
            Self::OtherBurst {
                field,
                allowed,
                asked,
                why,
            } => write!(
                f,
                "{field} has a burst of {allowed}, and not {asked}, because {why}; set burst: {allowed}"
            ),
            Self::NothingRewrites => write!(
                f,
                "rewrite is false, and there is no annotation to rewrite with, so the whole gateway may \
                 be published"
            ),
            Self::ListTrusted { key, kind } => write!(
                f,
                "{key} is trusted to rewrite the path, because {kind}s cannot be read"
            ),
            Self::ListByHandTrusted { kind } => write!(
                f,
                "the Ingress's own {kind}s are trusted to rewrite the path, because they cannot be \
                 read"
            ),
            Self::RewriteReachesOthers { name, target } => write!(
                f,
                "{name} lets requests reach functions other than {target}; if that is not meant, remove \
                 it"
            ),
            Self::GuardOnlyIfServedBy { key, place, proxy } => write!(
                f,
                "{key} guards the route only if {place} is served by {proxy}; create its IngressClass to \
                 be sure"
            ),
            Self::ForAnotherProxyWithField {
                key,
                proxy,
                place,
                field,
            } => write!(
                f,
                "{key} is for {proxy}, and does nothing on {place}; set {field}"
            ),
            Self::ForAnotherProxy { key, proxy, place } => write!(
                f,
                "{key} is for {proxy}, and does nothing on {place}; set the same there in its own way, \
                 or remove it"
            ),
            Self::MoreForOtherProxies { more, place } => write!(
                f,
                "{more} more annotations are for other proxies, and do nothing on {place}"
            ),
            Self::WildcardOutranksHosts => write!(
                f,
                "this Gateway ranks paths before hosts, so the wildcard's paths can take requests from \
                 hosts that other routes name"
            ),
            Self::TimeoutsDropped => write!(
                f,
                "spec.timeout is not applied, because the HTTPRoute CRD has no timeouts; install Gateway \
                 API 1.2 or later, then change spec.timeout"
            ),
            Self::NoTimeoutOnGateway => write!(
                f,
                "spec.timeout is not applied, because the Gateway has no setting for it on an HTTPRoute"
            ),
            Self::BypassMayBeBelowRewrite { field } => write!(
                f,
                "{field}: this Gateway tries rewritten paths first, so a shorter mount through the \
                 gateway would get these requests; keep any such on another host"
            ),
        }
    }
}
