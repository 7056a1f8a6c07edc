//! What is read ahead of its use, and so must have a value by then.

use super::{Ability, Area, Effect, Entry, Formula, Leaf, Pack};

fn leaves<'f>(formulas: impl IntoIterator<Item = &'f Formula>) -> Vec<Leaf> {
    formulas.into_iter().flat_map(Formula::leaves).collect()
}

fn of_source(mut leaves: Vec<Leaf>) -> Vec<Leaf> {
    leaves.retain(|leaf| leaf.is_of_source());
    leaves
}

/// What a damage type reads of the source.
pub fn piercing(pack: &Pack, damage_type: Option<usize>) -> Vec<Leaf> {
    of_source(leaves(damage_type.and_then(|it| pack.damage_types[it].taken.as_ref())))
}

/// What an application of the effect reads.
fn inputs(pack: &Pack, effect: &Effect) -> Vec<Leaf> {
    let mut all = leaves(effect.roll.iter().chain(&effect.when).chain(effect.magnitudes()));
    all.extend(effect.damage.iter().flat_map(|part| piercing(pack, part.damage_type)));
    all
}

/// What an instance keeps for its pulse and its live modifiers.
fn own_later_inputs(pack: &Pack, effect: &Effect) -> Vec<Leaf> {
    let mut all: Vec<_> =
        effect.pulse.iter().flat_map(|it| inputs(pack, &pack.effects[it.effect])).collect();
    all.extend(live_inputs(effect));
    let lent = effect.responses().filter(|it| it.by_source).flat_map(|it| &it.apply);
    all.extend(of_source(leaves(lent.flat_map(|it| &it.area).flat_map(Area::choices))));
    all.extend(leaves(effect.pulse.iter().filter(|it| it.has_live_period).map(|it| &it.period)));
    all
}

pub fn live_inputs(effect: &Effect) -> Vec<Leaf> {
    of_source(leaves(effect.modifiers.iter().filter(|it| it.is_live()).map(|it| &it.magnitude)))
}

/// The entries that an instance applies later in its source's name, and those that it applies
/// in that name but whose formulas read other parties.
fn later_entries<'p>(pack: &'p Pack, effect: &'p Effect) -> (Vec<&'p Entry>, Vec<usize>) {
    let of_pulse = effect.pulse.iter().flat_map(|it| &pack.effects[it.effect].then);
    let lent = effect.responses().filter(|it| it.by_source).flat_map(|it| &it.apply);
    (effect.follow_ups().chain(of_pulse).collect(), lent.map(|it| it.effect).collect())
}

/// What an instance keeps for its own formulas, without those of the effects that it applies.
pub fn direct_inputs(pack: &Pack, effect: &Effect) -> Vec<Leaf> {
    let of_entries =
        leaves(later_entries(pack, effect).0.into_iter().flat_map(Entry::all_formulas));
    [own_later_inputs(pack, effect), of_source(of_entries)].concat()
}

/// All that an instance keeps.
pub fn later_inputs(pack: &Pack, effect: &Effect) -> Vec<Leaf> {
    let (entries, effects) = later_entries(pack, effect);
    [own_later_inputs(pack, effect), source_inputs(pack, entries, effects)].concat()
}

/// All that a payload holds of its source.
pub fn carried(pack: &Pack, ability: &Ability) -> Vec<Leaf> {
    let choices = of_source(leaves(ability.area.iter().flat_map(Area::choices)));
    [source_inputs(pack, ability.on_target.iter().collect(), Vec::new()), choices].concat()
}

/// All that these entries and effects, and whatever follows them, read of their source.
pub fn source_inputs<'p>(
    pack: &'p Pack,
    mut entries: Vec<&'p Entry>,
    mut effects: Vec<usize>,
) -> Vec<Leaf> {
    let (mut all, mut seen) = (Vec::new(), Vec::new());
    loop {
        all.extend(leaves(entries.iter().flat_map(|it| it.all_formulas())));
        effects.extend(entries.iter().map(|it| it.effect));
        let Some(&next) = effects.iter().find(|it| !seen.contains(*it)) else {
            return of_source(all);
        };
        seen.push(next);
        let effect = &pack.effects[next];
        all.extend([inputs(pack, effect), own_later_inputs(pack, effect)].concat());
        let (later, lent) = later_entries(pack, effect);
        entries = effect.then.iter().chain(later).collect();
        effects.extend(lent);
    }
}
