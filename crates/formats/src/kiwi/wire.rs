//! Takes Kiwi's primitive values off the front of a slice.

use super::Fault;

const ENDS_EARLY: Fault = "ends too early";

pub(super) fn take<'a>(rest: &mut &'a [u8], len: usize) -> Result<&'a [u8], Fault> {
    rest.split_off(..len).ok_or(ENDS_EARLY)
}

pub(super) fn byte(rest: &mut &[u8]) -> Result<u8, Fault> {
    let [first, tail @ ..] = *rest else { return Err(ENDS_EARLY) };
    *rest = tail;
    Ok(*first)
}

pub(super) fn uint(rest: &mut &[u8]) -> Result<u32, Fault> {
    let (mut value, mut shift) = (0, 0);
    loop {
        let byte = byte(rest)?;
        value |= u32::from(byte & 0x7f) << shift;
        shift += 7;
        if byte < 0x80 || shift > 28 {
            return Ok(value);
        }
    }
}

pub(super) fn int(rest: &mut &[u8]) -> Result<i32, Fault> {
    let zigzag = uint(rest)?;
    Ok((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32))
}

/// The ninth byte of a 64-bit number has no continuation bit.
pub(super) fn skip_wide(rest: &mut &[u8]) -> Result<(), Fault> {
    for _ in 0..9 {
        if byte(rest)? < 0x80 {
            break;
        }
    }
    Ok(())
}

/// The exponent comes first, so that zero is a single byte.
pub(super) fn float(rest: &mut &[u8]) -> Result<f32, Fault> {
    match byte(rest)? {
        0 => Ok(0.0),
        exponent => {
            let tail = take(rest, 3)?;
            Ok(f32::from_bits(u32::from_le_bytes([exponent, tail[0], tail[1], tail[2]]).rotate_left(23)))
        }
    }
}

pub(super) fn string<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], Fault> {
    let len = std::ffi::CStr::from_bytes_until_nul(rest).map_err(|_| ENDS_EARLY)?.count_bytes();
    Ok(&take(rest, len + 1)?[..len])
}
