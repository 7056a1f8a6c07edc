//! Tests of the script runner, the manual's examples and the program itself.

mod battle;
mod battle_command;
mod scenarios;
