//! What is known about a kind: its names, and the optional integration that it belongs to.

/// An optional integration, as `--disable` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(pub &'static str);

impl Feature {
    pub const INGRESS_CLASSES: Self = Self("ingress-classes");
    pub const CERT_MANAGER: Self = Self("cert-manager");
    pub const GATEWAY_API: Self = Self("gateway-api");
    pub const SETS: Self = Self("function-ingress-sets");
}

/// A kind's names, and what the operator uses it for.
#[derive(Clone, Copy)]
pub struct KindInfo {
    pub name: &'static str,
    pub plural: &'static str,
    /// The integration that the kind belongs to, or `None` if `--disable` cannot switch the kind off.
    pub feature: Option<Feature>,
    /// What users go without while the operator cannot read the kind.
    pub needed_for: &'static str,
}
