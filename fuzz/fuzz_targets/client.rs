//! A client in the middle of a game is given its server's packets, damaged under a good checksum.

#![no_main]

use abilium_fuzz::net::{Victim, play};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    play(Victim::Client, bytes);
});
