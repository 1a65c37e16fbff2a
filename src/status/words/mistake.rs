//! The words for a mistake in a spec. They follow the name of the field.

use std::fmt;

use crate::model::Mistake;

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(cause) => cause.fmt(f),
            Self::TwoLogins {
                first,
                second,
                can_inherit,
            } => {
                let remedy = if *can_inherit {
                    "keep one, or set inheritPolicy: false"
                } else {
                    "keep one"
                };
                write!(
                    f,
                    "{} and {} are two logins for one route; {remedy}",
                    first.name(),
                    second.name()
                )
            }
            Self::WrongType { cause } => write!(f, "{cause}"),
            Self::TooManyItems { count, limit } => write!(
                f,
                "has {count} items, and the limit is {limit}; move some to another FunctionIngress"
            ),
            Self::TooManyVariants { count, limit } => {
                write!(f, "has {count} items, and the limit is {limit}; give fewer")
            }
            Self::AnyHostAmongOthers => write!(
                f,
                "\"\" already means every host; give it as the domain, with no other hosts"
            ),
            Self::RedirectToWildcard { domain } => write!(
                f,
                "nothing can redirect to {domain}; give a domain with no *"
            ),
            Self::RedirectsServedHost { from, served } => write!(
                f,
                "{from} would redirect {served}, which is served; remove one of them"
            ),
            Self::IssuerWithoutSecret => write!(
                f,
                "an issuer needs a secret to fill; name one, or leave the field out"
            ),
            Self::IssuerWithoutHost => write!(
                f,
                "a certificate needs a host name; set domain, or remove issuerRef"
            ),
            Self::IssuerKind { typed } => write!(
                f,
                "{typed:?} is not Issuer or ClusterIssuer; for an external issuer, give its kind and \
                 group"
            ),
            Self::Timeout { typed } => write!(
                f,
                "{typed:?} is not a time from 1s to 24h; write it as 90s or 2m"
            ),
            Self::ClassTooLong { limit } => write!(
                f,
                "the name of its class is too long; a class has at most {limit} characters"
            ),
            Self::MultipliesTooMuch { what, count, limit } => write!(
                f,
                "its {what}, times its hosts, times its parentRefs come to {count}, and the limit is \
                 {limit}; move some routes to another FunctionIngress"
            ),
            Self::NoFunctionForVariants => write!(
                f,
                "is required with methods or variants, which routes do not inherit; give those on each \
                 route"
            ),
            Self::MountedTwice { mount, first } => write!(
                f,
                "{mount} is already mounted by {first}; give each route its own path, or use variants"
            ),
            Self::AsyncBypass => write!(
                f,
                "the gateway does the queueing; remove either async or bypassGateway"
            ),
            Self::BypassToAnotherNamespace { namespace } => write!(
                f,
                "bypassGateway reaches only its own namespace; create this FunctionIngress in \
                 {namespace}, and have the operator watch that"
            ),
            Self::PortWithoutBypass => write!(
                f,
                "applies only with bypassGateway; remove it, or set bypassGateway: true"
            ),
            Self::NamespaceTwice { function } => write!(
                f,
                "{function:?} names a namespace, and so does functionNamespace; keep one"
            ),
            Self::NoFunction => write!(f, "is required; name the function to publish"),
            Self::NotAFunction { typed } => write!(
                f,
                "{typed:?} is not a function's name; use letters, digits and dashes"
            ),
            Self::UnknownSelector { field } => write!(
                f,
                "{field:?} is not a field; use namespace and annotations. A function's Service has its \
                 annotations, and not its labels"
            ),
            Self::NoFunctionNamespace => write!(
                f,
                "is required; name the functions' namespace, such as openfaas-fn"
            ),
            Self::FilledInBySet => write!(f, "is filled in for each function; remove it"),
            Self::SamePlaceForAll { place, placeholder } => write!(
                f,
                "every function would be at {place}; put {placeholder} in each host, or in each path"
            ),
            Self::MemberNameTooLong => write!(
                f,
                "with the function's name it is longer than 253 characters; shorten either"
            ),
            Self::NothingLeftToShare => write!(
                f,
                "other variants get all of the route's requests; remove it"
            ),
            Self::NotAMethod { typed, methods } => write!(
                f,
                "{typed:?} is not a method; give each as an item of its own, from {methods}"
            ),
            Self::VariantWithoutMatch => write!(
                f,
                "it matches no request; give it headers, methods or a weight"
            ),
            Self::WeightWithMatch => write!(
                f,
                "it goes with neither headers nor methods; give each a variant of its own"
            ),
            Self::NotAPercentage { weight } => {
                write!(f, "{weight} is not a percentage; give 0 to 100")
            }
            Self::WeightsTooHigh { given } => write!(
                f,
                "earlier variants have {given} per cent, and all add up to 100 at most; lower one of \
                 them"
            ),
            Self::MethodOutsideRoute { method } => write!(
                f,
                "the route does not match {method}; add it to the route's methods, or remove it"
            ),
            Self::UnreachableVariant => write!(
                f,
                "earlier variants get all of its requests; move it up, or remove it"
            ),
            Self::TooManyHeaders { limit } => write!(f, "it has more than {limit}; give fewer"),
            Self::HeaderTooLong { limit } => {
                write!(f, "a name or value has at most {limit} characters")
            }
            Self::NotAHeader { name } => write!(
                f,
                "{name:?} cannot be matched; give a header's name with only letters, digits and dashes"
            ),
            Self::HostHeader => write!(
                f,
                "the host is no header to match; give it a FunctionIngress of its own"
            ),
            Self::HeaderLikeRegex { value } => write!(
                f,
                "some proxies take {value:?} for a regex; give a value with no ~ at its start"
            ),
            Self::EmptyHeader { name } => {
                write!(f, "{name} has no value; give the exact one to match")
            }
            Self::HeaderCharacter { name, character } => write!(
                f,
                "the value of {name} has {character:?}; use ASCII, with no quote, backtick, backslash or \
                 $"
            ),
            Self::HeaderTwice { name } => write!(
                f,
                "{name} is given twice, since letter case does not count; keep one"
            ),
        }
    }
}
