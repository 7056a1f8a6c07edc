//! Every part of one kind in a pack, to edit.

use super::{Area, Entry, Pack, Response};

impl Pack {
    pub fn responses_mut(&mut self) -> Vec<&mut Response> {
        let mut all = Vec::new();
        for effect in &mut self.effects {
            all.extend(effect.triggers.iter_mut().map(|it| &mut it.response));
            all.extend(effect.intercepts.iter_mut().map(|it| &mut it.response));
        }
        all
    }

    pub fn entries_mut(&mut self) -> Vec<&mut Entry> {
        let mut lists = Vec::new();
        for effect in &mut self.effects {
            lists.extend([&mut effect.then, &mut effect.on_expire, &mut effect.on_end]);
            lists.extend(effect.on_max.iter_mut().map(|it| &mut it.0));
            lists.extend(effect.aura.iter_mut().map(|it| &mut it.apply));
            lists.extend(effect.triggers.iter_mut().map(|it| &mut it.response.apply));
            lists.extend(effect.intercepts.iter_mut().map(|it| &mut it.response.apply));
        }
        for ability in &mut self.abilities {
            lists.extend([&mut ability.on_self, &mut ability.on_target]);
            lists.extend(
                ability.channel.iter_mut().flat_map(|it| [&mut it.on_self, &mut it.on_target]),
            );
        }
        lists.into_iter().flatten().collect()
    }

    pub fn edit_areas(&mut self, mut edit: impl FnMut(&mut Area)) {
        self.entries_mut().into_iter().flat_map(|it| &mut it.area).for_each(&mut edit);
        self.responses_mut().into_iter().flat_map(|it| &mut it.area).for_each(&mut edit);
        self.abilities.iter_mut().flat_map(|it| &mut it.area).for_each(&mut edit);
        self.effects.iter_mut().flat_map(|it| &mut it.aura).for_each(|it| edit(&mut it.area));
    }
}
