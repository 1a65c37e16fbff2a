//! How a UID is serialised. The API server's are UUIDs, which as text would be half of a small object in the cache. So in a
//! binary format, they are numbers.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use uuid::Uuid;
use uuid::fmt::Hyphenated;

pub fn serialize<S: Serializer>(uid: &str, serializer: S) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        return uid.serialize(serializer);
    }
    let is_spelt_so = |uuid: &Hyphenated| uuid.encode_lower(&mut Uuid::encode_buffer()) == uid;
    let uuid = Uuid::try_parse(uid)
        .ok()
        .map(Uuid::hyphenated)
        .filter(is_spelt_so);
    uuid.map(|uuid| uuid.as_uuid().as_u128())
        .ok_or(uid)
        .serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    if deserializer.is_human_readable() {
        return String::deserialize(deserializer);
    }
    let number = Result::<u128, String>::deserialize(deserializer)?;
    Ok(number.map_or_else(|text| text, |number| Uuid::from_u128(number).to_string()))
}

#[cfg(test)]
mod tests {
    use crate::api::Owner;

    #[test]
    fn any_uid_comes_back_as_it_was_and_a_uuid_takes_less_room() {
        let uuid = "051c9b9d-30b6-4a57-b21f-7fe994432262";
        let sizes = [
            uuid,
            &uuid.to_uppercase(),
            &uuid.replace('-', ""),
            "mine",
            "",
        ]
        .map(|uid| {
            let owner = Owner {
                uid: uid.into(),
                ..Owner::default()
            };
            let bytes = rmp_serde::to_vec(&owner).unwrap();
            assert_eq!(rmp_serde::from_slice::<Owner>(&bytes).unwrap(), owner);
            assert_eq!(serde_json::to_value(&owner).unwrap()["uid"], uid);
            bytes.len()
        });
        assert!(sizes[0] + 20 <= sizes[1], "{sizes:?}");
    }
}
