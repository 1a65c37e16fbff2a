//! The value of an annotation or a label.
//!
//! One FunctionIngress's values are copied to as many as 1,600 objects, and each of those is in the cache, in a plan
//! and in the server's answer. So a large value is in memory once, however often it is read or cloned.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The size in bytes from which a value is shared. Below this, sharing would cost more than it saves.
const LARGE: usize = 1024;

/// The large values that are in use, by their hashes.
static IN_USE: Mutex<BTreeMap<u64, Weak<LargeText>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String", inline, description = "")]
pub struct Text(TextStorage);

#[derive(Clone, PartialEq, Eq)]
enum TextStorage {
    Small(String),
    Large(Arc<LargeText>),
}

/// A value that every equal `Text` shares. It is listed in [`IN_USE`] until the last of them is dropped.
#[derive(PartialEq, Eq)]
struct LargeText {
    hash: u64,
    text: String,
}

impl Text {
    pub fn is_large(&self) -> bool {
        matches!(self.0, TextStorage::Large(_))
    }

    pub fn as_str(&self) -> &str {
        self
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        if text.len() < LARGE {
            Self(TextStorage::Small(text))
        } else {
            Self(TextStorage::Large(LargeText::share(text)))
        }
    }
}

impl LargeText {
    /// Gives the copy of `text` that is already in use, or else lists this one.
    fn share(mut text: String) -> Arc<Self> {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&text);
        // The lock ends with this statement. It must, since dropping a `LargeText` takes the lock too.
        let in_use = IN_USE.lock().get(&hash).and_then(Weak::upgrade);
        if let Some(shared) = in_use
            && shared.text == text
        {
            return shared;
        }
        text.shrink_to_fit();
        let shared = Arc::new(Self { hash, text });
        IN_USE.lock().insert(hash, Arc::downgrade(&shared));
        shared
    }
}

impl Drop for LargeText {
    fn drop(&mut self) {
        let mut in_use = IN_USE.lock();
        // By now, the entry may be that of a newer value with the same hash.
        if let Some(entry) = in_use.get(&self.hash)
            && entry.strong_count() == 0
        {
            in_use.remove(&self.hash);
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&Text> for String {
    fn from(text: &Text) -> Self {
        text.as_str().into()
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        match &self.0 {
            TextStorage::Small(text) => text,
            TextStorage::Large(large) => &large.text,
        }
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            TextStorage::Small(text) => text.hash(state),
            TextStorage::Large(large) => large.hash.hash(state),
        }
    }
}

impl Serialize for Text {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self)
    }
}

impl std::fmt::Debug for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self.as_str(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_value_is_in_memory_once_and_only_while_it_is_used() {
        let read =
            || serde_json::from_value::<Text>("only this test has it ".repeat(100).into()).unwrap();
        let (first, second) = (read(), read());
        assert_eq!(first.as_ptr(), second.as_ptr());
        let TextStorage::Large(large) = &first.0 else {
            unreachable!()
        };
        let hash = large.hash;
        drop((first, second));
        assert!(!IN_USE.lock().contains_key(&hash));
    }
}
