//! Structs for other projects' kinds.
//!
//! Each keeps the fields that it does not name in `other`, so that a field added by hand makes the object differ from
//! ours, and is removed. serde's `flatten` would do the same, but compiles to several times as much code.

use serde_json::{Map, Value};

use super::Labels;

/// Fields are in camel case in JSON, unless `as` names them. One that is missing has its default, and one that is null or
/// an empty list is left out.
macro_rules! foreign {
    ($($(#[$doc:meta])* pub struct $name:ident { $($(#[$field_doc:meta])* pub $field:ident $(as $json:literal)?: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Hash)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
            pub other: serde_json::Map<String, serde_json::Value>,
        }

        impl super::foreign::Json for $name {
            fn read(json: serde_json::Value) -> Option<Self> {
                let serde_json::Value::Object(mut other) = json else { return None };
                Some(Self {
                    $($field: super::foreign::take(&mut other, [$($json,)? stringify!($field)][0]),)*
                    // A map that has been emptied keeps its memory.
                    other: other.into_iter().collect(),
                })
            }

            fn write(&self) -> serde_json::Value {
                let mut fields = self.other.clone();
                $(super::foreign::put(&mut fields, [$($json,)? stringify!($field)][0], self.$field.write());)*
                fields.into()
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                super::foreign::Json::write(self).serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let fields = serde_json::Map::deserialize(deserializer)?;
                Ok(super::foreign::Json::read(fields.into()).unwrap_or_default())
            }
        }
    )*};
}

pub(super) use foreign;

/// The type of a field. Going through serde at each level would copy what is nested once for every level above it.
pub(super) trait Json: Sized {
    /// `None` if it has another type.
    fn read(json: Value) -> Option<Self>;
    fn write(&self) -> Value;
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Json for $type {
            fn read(json: Value) -> Option<Self> {
                serde_json::from_value(json).ok()
            }

            fn write(&self) -> Value {
                serde_json::to_value(self).unwrap_or_default()
            }
        }
    )*};
}

plain!(String, bool, i32, i64, u32, u64, Labels, Value);

impl<T: Json> Json for Option<T> {
    fn read(json: Value) -> Option<Self> {
        Some(T::read(json))
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }
}

impl<T: Json> Json for Vec<T> {
    fn read(json: Value) -> Option<Self> {
        let Value::Array(items) = json else {
            return None;
        };
        let mut list = Self::with_capacity(items.len());
        for item in items {
            list.push(T::read(item)?);
        }
        Some(list)
    }

    fn write(&self) -> Value {
        Value::Array(self.iter().map(T::write).collect())
    }
}

pub(super) fn put(fields: &mut Map<String, Value>, name: &str, value: Value) {
    if !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()) {
        fields.insert(camel_case(name), value);
    }
}

/// A field of the wrong type counts as missing.
pub(super) fn take<T: Json + Default>(fields: &mut Map<String, Value>, name: &str) -> T {
    remove(fields, name).and_then(T::read).unwrap_or_default()
}

fn remove(fields: &mut Map<String, Value>, name: &str) -> Option<Value> {
    if fields.is_empty() {
        None
    } else {
        fields.remove(&camel_case(name))
    }
}

fn camel_case(field: &str) -> String {
    let (mut name, mut starts_word) = (String::with_capacity(field.len()), false);
    for letter in field.strip_prefix("r#").unwrap_or(field).chars() {
        match (letter, std::mem::replace(&mut starts_word, letter == '_')) {
            ('_', _) => {}
            (_, true) => name.push(letter.to_ascii_uppercase()),
            (_, false) => name.push(letter),
        }
    }
    name
}
