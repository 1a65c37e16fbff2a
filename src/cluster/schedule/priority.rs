//! How pressing a piece of work is.

/// The priorities, from the most pressing to the least. So the lesser of two is the one that goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// A guard has changed or is missing, or a route has lost its grant.
    Urgent,
    /// A pause has ended, or the work may bring a guard, or other work waits for it.
    Soon,
    Ordinary,
    /// Nothing has changed, but a timer has run out.
    Retry,
    /// The work takes in a change that others are likely to make too, so one run after all of them is enough.
    Last,
}
