//! Internal to Abilium: gates, activation, casts and targeting.
