//! The hashes that are stored for good.

use sha2::{Digest, Sha256};

const NAME_HASH_DIGITS: usize = 12;

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

pub fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    bytes.iter().flat_map(|b| [b >> 4, b & 15]).map(|n| char::from(DIGITS[usize::from(n)])).collect()
}

/// The hash in a sealed file's name. `text` has LF line ends.
pub fn name_hash(text: &str) -> String {
    hex(&sha256(text.as_bytes())[..NAME_HASH_DIGITS / 2])
}

pub fn is_name_hash(text: &str) -> bool {
    text.len() == NAME_HASH_DIGITS && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}
