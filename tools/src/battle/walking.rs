//! The battle's own movement. As in a game, the host owns positions and hands them over each frame.

use abilium::hecs::World;
use abilium::{EntityView, Position};

use super::HERTZ;
use super::dice::Dice;

/// A walker turns a corner each second, and so comes round a square.
const HEADINGS: [[f32; 2]; 4] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];
const LAP_FRAMES: u32 = HEADINGS.len() as u32 * HERTZ;

/// A unit's transform. Between frames it follows from the runtime's state, so saves need not hold it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Walker {
    pub at: Position,
    pub is_dead: bool,
    /// How far round its square it is at frame 0.
    lead_frames: u32,
}

impl Walker {
    pub fn of(unit: EntityView<'_>) -> Self {
        let lead_frames = Dice::new(0, 0, unit.id().to_bits()).below(LAP_FRAMES as usize) as u32;
        Self { at: unit.position(), is_dead: unit.is_dead(), lead_frames }
    }
}

/// Moves every living unit by `stride`.
pub(super) fn walk(world: &mut World, frame: u64, stride: f32) {
    let lap_frame = (frame % u64::from(LAP_FRAMES)) as u32;
    for walker in world.query_mut::<&mut Walker>() {
        let side = (lap_frame + walker.lead_frames) / HERTZ;
        let ([east, north], [x, y, z]) =
            (HEADINGS[side as usize % HEADINGS.len()], walker.at.to_array());
        let stride = if walker.is_dead { 0.0 } else { stride };
        walker.at = Position::new(x + east * stride, y + north * stride, z);
    }
}
