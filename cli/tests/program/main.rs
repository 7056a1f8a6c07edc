//! Tests of the script runner, the manual's examples and the program itself.

mod battle;
mod battle_command;
mod check;
mod console;
mod launch;
mod manual;
mod saving;
mod scenarios;
mod schema;
mod scripts;
mod test;
