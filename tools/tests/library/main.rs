//! Tests of the script runner, the battle, and the interface that games use.

mod battle;
mod battle_network;
mod battle_summons;
mod dummy;
mod game;
mod scenarios;
mod scripts;

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}
