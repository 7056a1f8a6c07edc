//! Internal to Abilium: content files into definitions.
