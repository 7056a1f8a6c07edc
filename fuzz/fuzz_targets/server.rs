//! A server in the middle of a game is given its client's packets, damaged under a good checksum.

#![no_main]

use abilium_fuzz::net::{Victim, play};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    play(Victim::Server, bytes);
});
