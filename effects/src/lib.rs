//! Internal to Abilium: attributes, tags, effects and timed work.
