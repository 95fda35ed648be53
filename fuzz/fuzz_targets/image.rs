#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| gridroute_fuzz::read(Some("image"), input));
