//! Events: which of them a client may hear, their bytes, and what one says apart from its numbers.

use std::hash::{Hash, Hasher};

use abilium_core::{
    AbilityId, AttributeId, CastId, Catalog, Code, DamageTypeId, EffectId, Ending, EventKind,
    Happening, Id, InstanceId, Lets, Refusal, Removal, RequestId, Subject, TagId, TemplateId,
    limits,
};
use hecs::Entity;
use rustc_hash::FxHasher;

use crate::content::{Content, Sight};
use crate::state::image::Image;
use crate::wire::*;

/// The event as a client with this sight of its entity hears it, if it does. `is_party` says whether
/// the client owns that entity or the source, and so may hear the `let` values.
pub fn censor(
    content: &Content,
    (sight, is_party): (Sight, bool),
    mut what: Happening,
) -> Option<Happening> {
    use Happening::*;
    let shows = |effect: EffectId| content.shows_effect(sight, effect);
    let (is_owner, has_health) = (sight == Sight::Owner, content.health(sight).is_some());
    let mut has_secret_cause = false;
    let is_heard = match &mut what {
        AttributeChanged { attribute, .. } => content.shows_attribute(sight, *attribute),
        TagChanged { tag, .. } => content.shows_tag(sight, *tag),
        StateChanged { state, .. } | ThresholdCrossed { state, .. } => {
            content.shows_state(sight, *state)
        }
        Applied { effect, .. }
        | Removed { effect, .. }
        | PauseChanged { effect, .. }
        | Pulsed { effect, .. }
        | Summoned { effect, .. } => shows(*effect),
        PulseRefused { effect, .. } | ReactionRefused { effect, .. } => is_owner && shows(*effect),
        Resisted { refusal, .. } => refusal.effect.is_none_or(shows),
        Healed { effect, .. } => has_health && shows(*effect),
        Damaged { effect, ability, .. } => {
            has_secret_cause = effect.take_if(|it| !shows(*it)).is_some();
            ability.take_if(|_| has_secret_cause);
            has_health
        }
        Granted { .. } | Revoked { .. } => is_owner,
        Died { .. }
        | Revived { .. }
        | AbilityStarted { .. }
        | Activated { .. }
        | ChannelPulsed { .. }
        | AbilityEnded { .. } => true,
        _ => false,
    };
    match &mut what {
        Applied { lets, .. } | Pulsed { lets, .. } | Damaged { lets, .. }
            if has_secret_cause || !is_party =>
        {
            *lets = Lets::default()
        }
        PulseRefused { refusal, .. }
        | ReactionRefused { refusal, .. }
        | AbilityEnded { ending: Ending::Failed(refusal), .. } => {
            _ = refusal.effect.take_if(|it| !shows(*it))
        }
        _ => {}
    }
    is_heard.then_some(what)
}

/// How to write the fields of an event.
#[derive(Clone, Copy)]
pub struct Pen<'a> {
    pub is_exact: bool,
    pub image: Option<&'a Image>,
}

/// How to read them.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub catalog: &'a Catalog,
    /// The event's other party, which is sent beside it.
    pub other: Option<Entity>,
}

/// A type that a field of an event can have.
pub trait Part: Sized {
    fn put(self, out: &mut Vec<u8>, pen: Pen<'_>);
    fn take(bytes: &mut &[u8], context: Context<'_>) -> Decoded<Self>;

    /// Adds what it says to a gist. A number or a serial says nothing, since a prediction may be off in those.
    fn say(self, _gist: &mut FxHasher) {}

    fn party(self) -> Option<Entity> {
        None
    }
}

macro_rules! parts {
    ($it:ident, $out:ident, $pen:ident, $bytes:ident, $context:ident; $($($type:ty),+ => $put:expr, $take:expr, $says:expr;)*) => {$($(
        #[allow(unused_variables, reason = "few need the pen or the context")]
        impl Part for $type {
            fn put(self, $out: &mut Vec<u8>, $pen: Pen<'_>) {
                let $it = self;
                $put
            }

            fn take($bytes: &mut &[u8], $context: Context<'_>) -> Decoded<Self> {
                $take
            }

            fn say(self, gist: &mut FxHasher) {
                let $it = self;
                $says.hash(gist);
            }
        }
    )+)*};
}

const REMOVALS: [Removal; 9] = {
    use Removal::*;
    [Expired, Removed, Cleansed, Died, Depleted, Consumed, Unpaid, Toggled, Displaced]
};
const SUBJECTS: [Option<Subject>; 3] = [None, Some(Subject::Source), Some(Subject::Target)];
const ENDINGS: [Ending; 3] = [Ending::Completed, Ending::Cancelled, Ending::Interrupted];

fn position_in<T: PartialEq>(all: &[T], it: T) -> usize {
    all.iter().position(|other| *other == it).unwrap_or(all.len())
}

parts! {
    it, out, pen, bytes, context;
    bool, u32 => put(out, it), take(bytes), it;
    f64 => if pen.is_exact { put_exact(out, it) } else { put_rounded(out, it) }, take_number(bytes), 0_u8;
    AttributeId, TagId, EffectId, TemplateId => put_id(out, Some(it)), take_id(bytes, context.catalog), it;
    Option<EffectId>, Option<AbilityId>, Option<DamageTypeId> => put_id(out, it), take_optional_id(bytes, context.catalog), it;
    // A `resisted` event may have one that no catalog has.
    AbilityId => put_id(out, Some(it).filter(|id| id.index() != u16::MAX.into())),
        take_optional_id(bytes, context.catalog).map(|id| id.unwrap_or(context.catalog.id(u16::MAX))), it;
    InstanceId => put(out, pen.image.map_or(it, |image| image.public_id(it)).to_bits()), take(bytes).map(Self::from_bits), 0_u8;
    CastId => put(out, it.to_bits()), take(bytes).map(Self::from_bits), 0_u8;
    Option<RequestId> => (), Ok(None), 0_u8;
    Removal => put(out, position_in(&REMOVALS, it)), take_among(bytes, &REMOVALS), it;
}

impl Part for Option<Entity> {
    fn put(self, _: &mut Vec<u8>, _: Pen<'_>) {}

    fn take(_: &mut &[u8], context: Context<'_>) -> Decoded<Self> {
        Ok(context.other)
    }

    fn say(self, gist: &mut FxHasher) {
        self.hash(gist);
    }

    fn party(self) -> Option<Entity> {
        self
    }
}

impl Part for Option<InstanceId> {
    fn put(self, out: &mut Vec<u8>, pen: Pen<'_>) {
        put(out, self.is_some());
        self.into_iter().for_each(|it| it.put(out, pen));
    }

    fn take(bytes: &mut &[u8], context: Context<'_>) -> Decoded<Self> {
        take::<bool>(bytes)?.then(|| InstanceId::take(bytes, context)).transpose()
    }
}

/// Always rounded, since a whole roll would give its stream away.
impl Part for Lets {
    fn put(self, out: &mut Vec<u8>, _: Pen<'_>) {
        put(out, self.values().len());
        self.values().iter().for_each(|it| put_rounded(out, *it));
    }

    fn take(bytes: &mut &[u8], _: Context<'_>) -> Decoded<Self> {
        let mut values = [0.0; limits::LETS];
        let values = found(values.get_mut(..take::<usize>(bytes)?))?;
        values.iter_mut().try_for_each(|it| take_number(bytes).map(|value| *it = value))?;
        Ok(Self::new(values))
    }
}

/// Its other details could be secrets.
impl Part for Refusal {
    fn put(self, out: &mut Vec<u8>, _: Pen<'_>) {
        put(out, (position_in(Code::ALL, self.code), position_in(&SUBJECTS, self.subject)));
        put_id(out, self.effect);
    }

    fn take(bytes: &mut &[u8], context: Context<'_>) -> Decoded<Self> {
        let mut refusal = Self::from(take_among(bytes, Code::ALL)?);
        (refusal.subject, refusal.effect) =
            (take_among(bytes, &SUBJECTS)?, take_optional_id(bytes, context.catalog)?);
        Ok(refusal)
    }

    fn say(self, gist: &mut FxHasher) {
        (self.code, self.effect).hash(gist);
    }
}

impl Part for Ending {
    fn put(self, out: &mut Vec<u8>, pen: Pen<'_>) {
        put(out, position_in(&ENDINGS, self));
        if let Self::Failed(refusal) = self {
            refusal.put(out, pen);
        }
    }

    fn take(bytes: &mut &[u8], context: Context<'_>) -> Decoded<Self> {
        ENDINGS
            .get(take::<usize>(bytes)?)
            .map_or_else(|| Refusal::take(bytes, context).map(Self::Failed), |it| Ok(*it))
    }

    fn say(self, gist: &mut FxHasher) {
        position_in(&ENDINGS, self).hash(gist);
    }
}

/// Declares the events that can be sent. Each constructor takes every field, so none can be forgotten.
macro_rules! carried {
    ($($kind:ident $name:ident { $($field:ident),* })*) => {
        pub fn put_happening(out: &mut Vec<u8>, what: &Happening, pen: Pen<'_>) {
            put(out, what.kind() as u32);
            match *what {
                $(Happening::$kind { $($field,)* .. } => { $($field.put(out, pen);)* })*
                _ => unreachable!("it has been censored"),
            }
        }

        pub fn take_happening(bytes: &mut &[u8], context: Context<'_>) -> Decoded<Happening> {
            match take_among(bytes, EventKind::ALL)? {
                $(EventKind::$kind => {
                    $(let $field = Part::take(bytes, context)?;)*
                    Ok(Happening::$name($($field),*))
                })*
                _ => found(None),
            }
        }

        /// Its source, target, killer or owner.
        pub fn other_party(what: &Happening) -> Option<Entity> {
            match *what {
                $(Happening::$kind { $($field,)* .. } => None $(.or($field.party()))*,)*
                _ => None,
            }
        }

        /// A hash of what an event says: whom it is about, its kind, and the definitions and parties in it.
        pub fn gist(entity: Entity, what: &Happening) -> u64 {
            let mut gist = FxHasher::default();
            (entity, what.kind()).hash(&mut gist);
            match *what {
                $(Happening::$kind { $($field,)* .. } => { $($field.say(&mut gist);)* })*
                _ => {}
            }
            gist.finish()
        }
    };
}

carried! {
    AttributeChanged attribute_changed { attribute, old, new }
    TagChanged tag_changed { tag, old, new }
    Applied applied { effect, source, ability, instance, stacks, lets }
    Removed removed { effect, instance, reason }
    PauseChanged pause_changed { effect, instance, is_paused }
    Pulsed pulsed { effect, instance, lets }
    PulseRefused pulse_refused { effect, refusal }
    Resisted resisted { ability, refusal }
    ReactionRefused reaction_refused { effect, refusal }
    Damaged damaged { source, effect, ability, damage_type, amount, health_lost, lets }
    Healed healed { source, effect, ability, amount }
    Died died { killer }
    Revived revived {}
    Granted granted { ability }
    Revoked revoked { ability }
    AbilityStarted ability_started { ability, cast, target }
    Activated activated { ability, target }
    ChannelPulsed channel_pulsed { ability, cast, pulse }
    AbilityEnded ability_ended { ability, cast, ending }
    StateChanged state_changed { state, request, source }
    ThresholdCrossed threshold_crossed { state, threshold, is_rising, request, source }
    Summoned summoned { template, owner, effect }
}
