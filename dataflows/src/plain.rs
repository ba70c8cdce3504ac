//! Serialises a vector of plain numbers as one block of bytes, which is many times quicker than field by field.
//! Most of a snapshot is such vectors.
//!
//! Mark a field `#[serde(with = "crate::plain")]`.

use std::borrow::Cow;

use bytemuck::Pod;
use serde::{Deserializer, Serializer};

const _: () =
    assert!(cfg!(target_endian = "little"), "the embedded models, saved state and the wire are little-endian");

pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(values))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes: Cow<[u8]> = serde_bytes::deserialize(deserializer)?;
    Ok(from_bytes(&bytes))
}

/// The values in `bytes`, which need not be aligned.
pub fn from_bytes<T: Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}
