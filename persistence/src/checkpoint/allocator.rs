//! The state of hecs' id allocator, whose free list is a stack.

use hecs::{Entity, World};

#[derive(Default)]
pub(super) struct Allocator {
    free: Vec<Entity>,
    /// How many ids have ever been used.
    used: u32,
}

/// What turns one state of an [`Allocator`] into another.
#[derive(Default)]
pub(super) struct Turn {
    /// How much of the free list stays, and what goes on top of that.
    kept: usize,
    top: Vec<Entity>,
    used: u32,
}

impl Turn {
    /// Makes this do the work of `first` and then its own.
    pub fn absorb(&mut self, first: &Self) {
        let between = &first.top[..self.kept.saturating_sub(first.kept)];
        self.top.splice(..0, between.iter().copied());
        self.kept = self.kept.min(first.kept);
    }
}

pub(super) fn ids_used(world: &World) -> u32 {
    world.len() + world.freelist().len() as u32
}

impl Allocator {
    /// Makes this equal to the world's, and `undo` the way back. hecs gives its list only from the
    /// bottom, so all of it is compared, but only the top is kept.
    pub fn record(&mut self, world: &World, undo: &mut Turn) {
        let (mut list, mut known) = (world.freelist().peekable(), self.free.iter());
        undo.kept = std::iter::from_fn(|| list.next_if_eq(known.next()?)).count();
        undo.top.clear();
        undo.top.extend(self.free.drain(undo.kept..));
        self.free.extend(list);
        undo.used = std::mem::replace(&mut self.used, ids_used(world));
    }

    /// Takes the turn, and makes it the way back.
    pub fn exchange(&mut self, turn: &mut Turn) {
        let top = turn.top.len();
        turn.top.extend(self.free.drain(turn.kept..));
        self.free.extend(turn.top.drain(..top));
        std::mem::swap(&mut self.used, &mut turn.used);
    }

    /// hecs cannot forget an id, so those first used since go behind the free ones, as good as new.
    pub fn restore(&self, world: &mut World, used_now: u32, list: &mut Vec<Entity>) {
        let unused =
            |id| Entity::from_bits(1 << 32 | u64::from(id)).expect("generation 1 is valid");
        list.clear();
        list.extend((self.used..used_now).rev().map(unused));
        list.extend_from_slice(&self.free);
        world.set_freelist(list);
    }
}
