//! A copy of one entity's fragments, outside any world.

use std::ptr::{from_mut, from_ref, null_mut};

use abilium_core::StableId;
use hecs::{Entity, EntityBuilder, World};

use super::lines::{Line, SMALL, SPILL, Small, WHOLE, bits, lines_of};
use crate::field::Field;
use crate::fragments::{
    Abilities, COLUMNS, Changes, Deadline, Fragment, LINE, Spill, Status, Vitals, for_each_fragment,
};
use crate::machine::prefetch;
use crate::population::{RunningCast, Watch};
use crate::row::Table;
use crate::{Flags, FragmentSet, Population, Resident, Row, RowMut};

/// One entity as it once was.
#[derive(Clone)]
pub struct Image {
    pub(super) entity: Entity,
    /// The lines that it has.
    present: u64,
    pub(super) small: Small,
    /// The whole lines among them, in order.
    lines: Box<[Line]>,
    pub(super) spill: Spill,
}

impl Image {
    pub(super) fn of(row: Row<'_>) -> Self {
        let present = row.table.lines();
        let mut lines = Vec::with_capacity((present & WHOLE).count_ones() as usize);
        lines.extend(bits(present & WHOLE).map(|line| row.line(line)));
        Self {
            entity: row.entity(),
            present,
            small: Small::of(row),
            lines: lines.into(),
            spill: Spill(row.with_spill(<[u64]>::to_vec)),
        }
    }

    pub fn id(&self) -> StableId {
        self.vitals().id
    }

    /// Reads it as if it were in a world.
    pub fn read<R>(&self, read: impl FnOnce(Row<'_>) -> R) -> R {
        let mut columns = [null_mut(); COLUMNS];
        for_each_fragment!(F => {
            columns[F::COLUMN] = self.fragment::<F>().map_or(null_mut(), |f| from_ref(f).cast_mut().cast());
        });
        let mut watch = Watch::unheard(self.entity, self.id());
        // Nothing is written through these pointers, because no `RowMut` is made of them.
        let table = Table {
            columns,
            present: FragmentSet::of_columns(&columns),
            watches: from_mut(&mut watch),
            spills: from_ref(&self.spill).cast_mut(),
            changes: null_mut(),
            hecs_ids: &self.entity.id(),
            len: 1,
        };
        read(Row { table: &table, index: 0 })
    }

    #[inline(always)]
    fn position_of(&self, line: u32) -> usize {
        (self.present & ((1 << line) - 1)).count_ones() as usize
    }

    #[inline(always)]
    pub(super) fn line_mut(&mut self, line: u32) -> &mut Line {
        let position = self.position_of(line);
        &mut self.lines[position]
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, lines: u64) {
        for line in bits(lines & WHOLE) {
            prefetch(self.lines.as_ptr().wrapping_add(self.position_of(line)));
        }
        if lines & SPILL != 0 {
            prefetch(self.spill.0.as_ptr());
        }
    }

    fn fragment<F: Fragment>(&self) -> Option<&F> {
        if F::COLUMN == Deadline::COLUMN {
            return Some(bytemuck::cast_ref(&self.small.deadline));
        }
        if F::COLUMN == Status::COLUMN {
            return Some(bytemuck::cast_ref(&self.small.status));
        }
        (self.present & lines_of::<F>() != 0).then(|| {
            let lines = &self.lines[self.position_of(F::FIRST_LINE)..][..size_of::<F>() / LINE];
            bytemuck::from_bytes(bytemuck::cast_slice(lines))
        })
    }

    #[inline(always)]
    fn vitals(&self) -> &Vitals {
        self.fragment().expect("every entity has vitals")
    }

    fn running_cast(&self) -> RunningCast {
        let abilities =
            self.small.status.flags.contains(Flags::BUSY).then(|| self.fragment()).flatten();
        abilities.map_or(RunningCast::NONE, |Abilities { cast, .. }| RunningCast::of(cast))
    }

    /// Copies these lines back into the entity's row. Returns whether the spatial index must follow.
    #[inline]
    pub(super) fn write_back(&self, row: RowMut<'_>, lines: u64) -> bool {
        let may_move = lines & lines_of::<Vitals>() != 0;
        let place = || may_move.then(|| (row.position(), row.team()));
        let (old_place, was_busy) = (place(), row.is(Flags::BUSY));
        for line in bits(lines & WHOLE) {
            // SAFETY: the line is aligned, and this thread has the row to itself.
            unsafe { row.line_address(line).write(self.lines[self.position_of(line)]) }
        }
        if lines & SMALL != 0 {
            // SAFETY: as above, and every entity has both.
            unsafe {
                row.address(Field::<Status, _>::WHOLE).write(self.small.status);
                row.address(Field::<Deadline, _>::WHOLE).write(self.small.deadline);
            }
        }
        // SAFETY: as above, and no reference to the spill exists.
        if let Some(spill) = unsafe { row.spill().as_mut() }.filter(|_| lines & SPILL != 0) {
            spill.0.clone_from(&self.spill.0);
        }
        let is_busy = row.is(Flags::BUSY);
        if is_busy != was_busy || (is_busy && lines & lines_of::<Abilities>() != 0) {
            // SAFETY: as above.
            unsafe { (*row.watch()).cast = self.running_cast() }
        }
        place() != old_place
    }

    /// Gives these fragments to an entity that exists and has none, and adds it to the indexes.
    pub(super) fn attach(
        &self,
        world: &mut World,
        population: &mut Population,
        builder: &mut EntityBuilder,
        entity: Entity,
    ) {
        let Vitals { id, position, team, .. } = *self.vitals();
        let mut watch = population.watch(entity, id);
        watch.cast = self.running_cast();
        builder.add(watch).add(Changes(if entity == self.entity { 0 } else { u64::MAX }));
        for_each_fragment!(F => {
            if let Some(fragment) = self.fragment::<F>() {
                builder.add(*fragment);
            }
        });
        if self.present & SPILL != 0 {
            builder.add(self.spill.clone());
        }
        world.insert(entity, builder.build()).expect("the caller checked that the entity exists");
        population.admit(Resident { position, team, entity, id });
    }
}
