//! What one FunctionIngress's objects mean for the others. Claims are read off objects that exist, not off specs, so
//! a route that is still served after a bad edit still holds its path.

use super::Dependency;
use crate::api::Key;
use crate::model::{Location, SharedObject};
use crate::served::Mark;

/// Something that a FunctionIngress does, and that the others have to know. Each claim is made with a detail, which is
/// empty unless said otherwise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Claim {
    /// Serves the location. The detail is the Gateway's listener, if only one is meant.
    Serves(Location),
    /// Serves the location, and leaves the requests with other methods to a shorter mount.
    ServesSomeMethods(Location),
    /// Is about to stop serving this Exact location. Only a plan claims this.
    Leaves(Location),
    /// Has this shared object. The detail is the holder's rank in the election, if it has one.
    Holds(SharedObject),
    /// Has a route that needs this shared object.
    Needs(SharedObject),
    /// Needs the certificate in this secret to cover the host that is the detail.
    Covers(Key),
    /// Has an HTTPRoute that names the gateway by leave of this ReferenceGrant.
    RefersThrough(Key),
    /// Has a listener for this host, in the first ListenerSet or one beside it. The detail is that set's name.
    Listens(Key, String),
    /// Has TLS for this host on this Gateway with no ListenerSet, and so needs the Gateway's own listener to keep the
    /// host.
    OnOwnListener(String, String),
    /// Has a rewrite on this class and host, where that affects every path.
    Rewrites(String, String),
    /// Has such a rewrite at this location. It matters only while it is planned, so it is not kept after that.
    RewritesAt(Location),
    /// Has a regex of the user's own on this class and host.
    MatchesByRegex(String, String),
    /// Has a Prefix whose bare path ties with this Exact location.
    HasBarePath(Location),
    /// Has a mark that only its proxy's own code has a use for.
    Marked(Mark),
    /// Has a match at this location that beats longer paths. The detail is its conditions, as JSON.
    Outranks(Location),
    /// Has a path that has to be respelt before anyone makes this claim.
    AdaptsTo(Box<Claim>),
}

impl Claim {
    /// Whether those who read all of a claim's holders care only that there is one. Asking about one holder is a
    /// dependency of its own.
    pub fn only_presence_matters(&self) -> bool {
        matches!(
            self,
            Self::Rewrites(..)
                | Self::MatchesByRegex(..)
                | Self::Needs(_)
                | Self::RefersThrough(_)
                | Self::OnOwnListener(..)
        )
    }

    /// Whether others have to know of the claim once an object makes it.
    pub(super) fn counts_when_written(&self) -> bool {
        !matches!(self, Self::RewritesAt(_))
    }

    /// Whether others have to know of the claim while it is only planned.
    pub fn counts_when_planned(&self) -> bool {
        !matches!(
            self,
            Self::Needs(_)
                | Self::Marked(_)
                | Self::Covers(_)
                | Self::Listens(..)
                | Self::OnOwnListener(..)
                | Self::HasBarePath(_)
        )
    }
}

/// The claims of one plan in order, each once, with its details in order.
pub type PlannedClaims = Vec<(Claim, Vec<String>)>;

/// One FunctionIngress's claim, as a key of an index. The order of the fields keeps all who make a claim together.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct IndexedClaim {
    /// The hash of the [`Claim`].
    pub claim: Dependency,
    detail: Box<str>,
    holder: Key,
}

impl IndexedClaim {
    pub fn new(claim: Dependency, detail: impl Into<Box<str>>, holder: &Key) -> Self {
        Self {
            claim,
            detail: detail.into(),
            holder: holder.clone(),
        }
    }

    /// A key that comes before that of anyone who makes a claim with this detail, or with a later one.
    pub fn lower_bound(claim: Dependency, detail: &str) -> Self {
        Self {
            claim,
            detail: detail.into(),
            holder: Key::default(),
        }
    }

    pub fn detail_and_holder(&self) -> (&str, &Key) {
        (&self.detail, &self.holder)
    }
}
