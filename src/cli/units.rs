//! Sizes as people write them in flags.

const BYTE_UNITS: [(&[&str], usize); 7] = [
    (&["", "b"], 1),
    (&["k", "kib"], 1 << 10),
    (&["m", "mib"], 1 << 20),
    (&["g", "gib"], 1 << 30),
    (&["kb"], 1_000),
    (&["mb"], 1_000_000),
    (&["gb"], 1_000_000_000),
];

/// Reads a positive number of bytes: `4096`, `64KiB`, `8M` or `1 GB`.
pub(super) fn bytes(text: &str) -> Result<usize, String> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let (number, unit) = text.split_at(digits);
    let unit = unit.trim().to_ascii_lowercase();
    BYTE_UNITS
        .iter()
        .find(|(names, _)| names.contains(&unit.as_str()))
        .and_then(|&(_, scale)| positive(number)?.checked_mul(scale))
        .ok_or_else(|| "expected a positive size, such as 65536, 64KiB or 8MiB".to_owned())
}

/// Reads a positive number of cells: `1000000` or `1024x1024`.
pub(super) fn cells(text: &str) -> Result<usize, String> {
    match text.split_once(['x', 'X', '×']) {
        Some((width, height)) => positive(width)
            .zip(positive(height))
            .and_then(|(width, height)| width.checked_mul(height)),
        None => positive(text),
    }
    .ok_or_else(|| "expected a positive number of cells, such as 1000000 or 1024x1024".to_owned())
}

fn positive(text: &str) -> Option<usize> {
    text.trim().parse().ok().filter(|&number| number > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_with_or_without_units() {
        assert_eq!(bytes("4096"), Ok(4096));
        assert_eq!(bytes("8MiB"), Ok(8 << 20));
        assert_eq!(bytes("2 kB"), Ok(2000));
        assert_eq!(cells("30x20"), Ok(600));
        assert_eq!(cells("77"), Ok(77));
    }

    #[test]
    fn empty_negative_and_overflowing_sizes_are_refused() {
        for text in ["", "0", "-1", "1.5M", "MiB", "3 pages", "99999999999999G"] {
            assert!(bytes(text).is_err(), "{text}");
        }
        for text in ["", "0x5", "5x", "99999999999x99999999999"] {
            assert!(cells(text).is_err(), "{text}");
        }
    }
}
