//! The things that a team can ask for, and the answers that it can get.

use crate::cluster::{IndexKey, View};
use crate::model::{Denial, Grant, Mount, Use};

/// One thing that a team's spec or object needs a grant for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission<'a> {
    /// To serve a mount on this host.
    Mount(&'a str, Mount),
    /// To have a say over this host as a whole, such as which certificate it has.
    WholeHost(&'a str),
    Use(Use),
}

/// Whether a team has a permission.
pub enum GrantVerdict {
    Granted,
    Refused(Denial),
    /// The permission is not given to a route that lacks it, nor taken from one that has it.
    Unsure(Denial),
}

/// The verdict on a permission that no grant gives. It is refused, unless one of these grants has a mistake, and so may
/// have been meant to give it. It is then only `Unsure`, so that a typo in a grant takes no live route down.
pub fn refuse_unless_mistaken<'a>(
    grants: impl IntoIterator<Item = &'a Grant>,
    denial: Denial,
) -> GrantVerdict {
    for grant in grants {
        if !grant.mistakes.is_empty() {
            return GrantVerdict::Unsure(Denial::GrantHasMistake {
                denial: denial.into(),
                grant: grant.name.clone(),
            });
        }
    }
    GrantVerdict::Refused(denial)
}

/// The grants that name the team's namespace, which is that of the FunctionIngress being planned.
pub fn own_grants<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Grant> + use<'a> {
    view.grants(&IndexKey::GrantsTo(view.key.namespace().into()))
}
