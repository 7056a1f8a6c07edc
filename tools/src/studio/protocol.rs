//! What the page can ask. `page/protocol.d.ts` has the other side, and the answers.

use abilium::StableId;
use serde::{Deserialize, Deserializer};

use crate::dummy::Setup;

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "snake_case")]
pub(super) enum Call {
    /// All but the map. The page says which names and lines it has, and is spared those.
    State {
        #[serde(default)]
        names: String,
        #[serde(default)]
        log: Cursor,
    },
    Map(Window),
    /// Selects the unit nearest to a point of the map, or nobody.
    Pick {
        at: [f32; 2],
        within: f32,
        #[serde(default)]
        plane: Plane,
    },
    /// Selects the living unit after the selected one, or before it.
    Next {
        #[serde(default)]
        backwards: bool,
        team: Option<u32>,
        template: Option<String>,
    },
    Deselect,
    Edit {
        #[serde(deserialize_with = "stable_id")]
        unit: StableId,
        wish: Wish,
    },
    Pause {
        is_paused: bool,
    },
    Speed {
        speed: f64,
    },
    /// Pauses, and goes so many frames forwards or backwards.
    Step {
        frames: i16,
    },
    Seek {
        frame: u64,
    },
    Restart,
    Train {
        setup: Setup,
    },
}

/// The last line of the log that the page has.
#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Cursor {
    pub edition: u64,
    pub number: u64,
}

/// The part of the world that the page shows.
#[derive(Deserialize)]
pub(super) struct Window {
    pub from: [f32; 2],
    pub to: [f32; 2],
    #[serde(default)]
    pub plane: Plane,
}

/// The two axes that are the ground.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Plane {
    #[default]
    Xy,
    Xz,
}

/// What the designer wants done to a unit.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Wish {
    Apply {
        effect: String,
        from: Source,
    },
    Remove {
        effect: String,
    },
    /// The unit uses an ability of its own.
    Use {
        ability: String,
    },
    /// Somebody uses an ability on the unit.
    Receive {
        ability: String,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    Itself,
    Foe,
    Ally,
}

/// It travels as text, since JavaScript's numbers are too short for it.
fn stable_id<'de, D: Deserializer<'de>>(from: D) -> Result<StableId, D::Error> {
    String::deserialize(from)?.parse().map(StableId::from_bits).map_err(serde::de::Error::custom)
}
