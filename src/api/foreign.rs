//! Declares the structs for other projects' kinds, which all have the same serde attributes.
//!
//! Each struct keeps the fields that it does not name in `other`. A field that is added by hand
//! therefore makes the object differ from ours, and is removed.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Labels;

/// Declares structs whose fields are in camel case in JSON. A missing field has its default, and an unset one is left
/// out.
macro_rules! foreign {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $($(#[$field_attribute:meta])* pub $field:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $(
                $(#[$field_attribute])*
                #[serde(deserialize_with = "crate::api::foreign::or_default")]
                #[serde(skip_serializing_if = "crate::api::foreign::Unset::is_unset")]
                pub $field: $type,
            )*
            #[serde(flatten)]
            pub other: serde_json::Map<String, serde_json::Value>,
        }

        impl $crate::api::foreign::Unset for $name {}
    )*};
}

pub(crate) use foreign;

/// Reads a field. A value of the wrong type counts as missing, so that the rest of the object is still understood.
/// The structs are read from a tree, where an error in one value does not affect the next.
pub fn or_default<'de, T, D>(deserializer: D) -> Result<T, D::Error>
where
    T: Deserialize<'de> + Default,
    D: Deserializer<'de>,
{
    Ok(T::deserialize(deserializer).unwrap_or_default())
}

/// A type that a field of these structs can have.
pub trait Unset {
    /// Whether the field is left out of a manifest.
    fn is_unset(&self) -> bool {
        false
    }
}

impl Unset for String {}
impl Unset for bool {}
impl Unset for i32 {}
impl Unset for i64 {}
impl Unset for u32 {}
impl Unset for u64 {}
impl Unset for Labels {}

impl Unset for Value {
    fn is_unset(&self) -> bool {
        self.is_null()
    }
}

impl<T> Unset for Option<T> {
    fn is_unset(&self) -> bool {
        self.is_none()
    }
}

impl<T> Unset for Vec<T> {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}
