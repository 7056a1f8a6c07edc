//! What the `abilium` program is made of. This library is internal and changes without notice.
