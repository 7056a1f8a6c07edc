//! Internal to Abilium: snapshots, world saves and checkpoints.
