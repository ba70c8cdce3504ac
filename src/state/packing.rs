//! Blobs are zstd frames with a checksum, so that damage is noticed before it can reach a result.

use std::io::Result;

use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

/// Quicker than the disk writes that it saves.
const LEVEL: i32 = -5;

pub fn pack(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut compressor = Compressor::new(LEVEL)?;
    compressor.set_parameter(CParameter::ChecksumFlag(true))?;
    compressor.compress(bytes)
}

/// Appends what was packed to `bytes`.
pub fn unpack(packed: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
    zstd::stream::copy_decode(packed, bytes)
}
