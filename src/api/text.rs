//! The value of an annotation or a label. One FunctionIngress's are copied to as many as 1,600 objects, and each of those is
//! in the cache, in a plan and in the server's answer. So a large value is in memory once, however often it is read or cloned.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// In bytes. Below this, sharing would cost more than it saves.
const LARGE: usize = 1024;

/// The large values that are in use, by their hashes.
static IN_USE: Mutex<BTreeMap<u64, Weak<Large>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String", inline, description = "")]
pub struct Text(Kept);

#[derive(Clone, PartialEq, Eq)]
enum Kept {
    Small(String),
    Large(Arc<Large>),
}

#[derive(PartialEq, Eq)]
struct Large {
    hash: u64,
    text: String,
}

impl Text {
    pub fn is_large(&self) -> bool {
        matches!(self.0, Kept::Large(_))
    }

    pub fn as_str(&self) -> &str {
        self
    }
}

impl From<String> for Text {
    fn from(mut text: String) -> Self {
        if text.len() < LARGE {
            return Self(Kept::Small(text));
        }
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&text);
        let known = IN_USE.lock().get(&hash).and_then(Weak::upgrade);
        Self(Kept::Large(
            known.filter(|known| known.text == text).unwrap_or_else(|| {
                text.shrink_to_fit();
                let new = Arc::new(Large { hash, text });
                IN_USE.lock().insert(hash, Arc::downgrade(&new));
                new
            }),
        ))
    }
}

impl Drop for Large {
    fn drop(&mut self) {
        let mut in_use = IN_USE.lock();
        if in_use
            .get(&self.hash)
            .is_some_and(|entry| entry.strong_count() == 0)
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
            Kept::Small(text) => text,
            Kept::Large(large) => &large.text,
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
            Kept::Small(text) => text.hash(state),
            Kept::Large(large) => large.hash.hash(state),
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
        let Kept::Large(large) = &first.0 else {
            unreachable!()
        };
        let hash = large.hash;
        drop((first, second));
        assert!(!IN_USE.lock().contains_key(&hash));
    }
}
