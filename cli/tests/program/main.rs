//! Tests of the program and of the manual's examples.

mod battle;
mod check;
mod console;
mod launch;
mod manual;
mod saving;
mod schema;
mod test;
