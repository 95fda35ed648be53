//! Numbers in grids, where most are one or two digits long.

/// A plain decimal number. Unlike `str::parse`, it takes neither `inf` nor `nan`.
#[inline]
pub(super) fn parse(text: &str) -> Option<f64> {
    match digits(text) {
        Some(whole) => Some(whole.into()),
        None => text.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}

/// One to ten digits and nothing else.
#[inline]
pub(super) fn digits(text: &str) -> Option<u32> {
    if !(1..=10).contains(&text.len()) {
        return None;
    }
    let whole = text.bytes().try_fold(0_u64, |whole, byte| {
        byte.is_ascii_digit().then(|| whole * 10 + u64::from(byte - b'0'))
    })?;
    whole.try_into().ok()
}
