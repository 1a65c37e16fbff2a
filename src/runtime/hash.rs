//! A short stand-in for something that only has to be recognised later by the same process.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The hash is never zero, which a memo takes for nothing.
pub fn hash(value: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new()
        .hash_one(value)
        .max(1)
}
