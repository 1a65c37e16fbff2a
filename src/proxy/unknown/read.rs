//! What an unknown controller most likely does with the Ingresses.

use crate::served::{Entry, PathTest, Reader};

pub static READER: Reader = Reader {
    read,
    ..Reader::INGRESS
};

/// A path with no type that has a group in it is meant as a regex.
fn read(entry: &mut Entry) {
    if entry.path_type.is_none() && entry.path.contains('(') {
        entry.test = PathTest::Regex(format!("^{}", entry.path));
    }
}
