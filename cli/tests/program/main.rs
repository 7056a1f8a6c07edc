//! Tests of the program and of the manual's examples.

mod battle;
mod check;
mod console;
mod dummy;
mod launch;
mod manual;
mod packs;
mod saving;
mod schema;
mod studio;
mod test;
