//! Tests of the script runner, the manual's examples and the program itself.

mod scenarios;
