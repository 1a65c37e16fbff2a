//! The name by which a plan's reads are matched with the cluster's changes.

/// Something that a plan can depend on, as a keyed 64-bit hash, which takes a tenth of the memory of its text.
/// The hash is packed, so that it needs no padding beside the 32-bit id of each of its readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub struct Dependency(pub(super) u64);
