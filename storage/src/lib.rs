//! Internal to Abilium: fragments and the journal.
