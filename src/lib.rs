//! Abilium.
