//! What the operator has to say about routes on a controller that it does not know.

/// Why an unknown controller cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "no rewrite is known for class {class} (controller {controller}); check ingressType and its \
         IngressClass, set bypassGateway: true, or rewrite to {target}/ with your own annotations and \
         set rewrite: false"
    )]
    UnknownController {
        class: String,
        controller: String,
        target: String,
    },
    #[error(
        "no rewrite is known for class {class}, whose IngressClass is missing or cannot be read; check \
         ingressType and its IngressClass, set bypassGateway: true, or rewrite to {target}/ with your \
         own annotations and set rewrite: false"
    )]
    UnknownClass { class: String, target: String },
}

/// What is not quite as the spec says, on a route that is served.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caveat {
    #[error("no IngressClass is called {class}; check that a controller serves it")]
    NoIngressClass { class: String },
}
