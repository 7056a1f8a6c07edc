//! Each capacity can be used to the full, and one more is refused without a trace.

use abilium::hecs::Entity;
use abilium::{About, Application, Catalog, Code, EventKind, Happening, ParameterId, Runtime};

use crate::arena::catalog;
use crate::rig::{BASE, Rig, repeated, seconds};

/// One more of everything than an entity can hold, and an entity that holds none of it.
fn plenty() -> (Rig, Entity) {
    let pack = [
        format!("tags = ['Off', 'Dead', {}]\n", repeated("'T#',", 0..33)),
        format!("parameters = [{}]\n", repeated("'P#',", 0..65)),
        "death = { health = 'Health', tag = 'Dead' }\ntemplates.Unit = {}\n".into(),
        "attributes.Health = { default = 100, min = 0 }\n".into(),
        repeated("attributes.C# = { domain = 'combat', default = # }\n", 0..32),
        repeated("abilities.A#.group = { name = 'G#', cooldown = '10 + #' }\n", 0..17),
        "abilities.Tuned = { parameters = { P64 = 1 }, cast = 1, self = ['Plain'] }\n".into(),
        "[effects]\nPlain.duration = 5\nStack = { duration = 5, stacking.max = 9 }\n".into(),
        "Curse = { duration = 5, tags = ['Off'] }\nCure = { duration = 5, cleanse = ['Off'] }\n"
            .into(),
        "AddLast.add_tags = ['T0', 'T32']\n".into(),
        "Lend = { duration = 5, grant_abilities = ['A16'] }\n".into(),
        repeated("Tag# = { duration = 5, grant_tags = ['T#'], paused_by = ['Off'] }\n", 0..33),
        repeated("One# = { duration = 5, modifiers = [{ attribute = 'C#', add = 1 }] }\n", 0..25),
        format!(
            "Sixteen = {{ duration = 5, paused_by = ['Off'], modifiers = [{}] }}\n",
            repeated("{ attribute = 'C#', add = 'source.Health + #' },", 0..16)
        ),
        format!(
            "Fullest = {{ duration = 1, period = 1, modifiers = [{}], pulse.modifiers = \
             [{{ attribute = 'Health', add = '{}{} 0' }}] }}\n",
            repeated("{ attribute = 'C#', add = 'param.P#' },", 0..16),
            repeated("source.C# + ", 0..32),
            repeated("param.P# + ", 0..64),
        ),
    ];
    let mut rig = Rig::of(Runtime::builder(catalog(&pack.concat())));
    let unit = rig.spawn("Unit");
    (rig, unit)
}

fn parameters(rig: &Rig, count: usize) -> Vec<(ParameterId, f64)> {
    (0..count).map(|number| (rig.id(&format!("P{number}")), number as f64)).collect()
}

#[test]
fn thirty_two_tags_however_they_come() {
    let (mut rig, unit) = plenty();
    (0..31).for_each(|number| rig.add_tag(unit, &format!("T{number}")).unwrap());
    rig.apply(unit, "Tag31").unwrap();
    let refusals = [
        rig.refused(Code::TagCapacity, |rig| rig.add_tag(unit, "T32")),
        rig.refused(Code::TagCapacity, |rig| rig.apply(unit, "Tag32")),
        rig.refused(Code::TagCapacity, |rig| rig.apply(unit, "AddLast")),
    ];
    assert_eq!(refusals.map(|refusal| refusal.about), [rig.about_tag("T32"); 3]);

    // Further counts take no slot, and neither does the death tag.
    rig.add_tag(unit, "T31").unwrap();
    rig.apply(unit, "Tag0").unwrap();
    rig.refused(Code::TagCapacity, |rig| rig.add_tag(unit, "T32"));
    rig.edit().kill(unit, None).unwrap();
    assert_eq!(rig.read(unit, |unit| unit.inspect().tags.len()), 33);
}

#[test]
fn a_tag_counts_to_65_535() {
    let (mut rig, unit) = plenty();
    rig.runtime.unsubscribe(EventKind::ALL);
    let (tag, mut edit) = (rig.id("T0"), rig.edit());
    (0..65_535).for_each(|_| edit.add_tag(unit, tag).unwrap());
    drop(edit);
    rig.refused(Code::TagCapacity, |rig| rig.add_tag(unit, "T0"));
    assert_eq!(rig.read(unit, |unit| unit.tag_count(tag)), 65_535);
}

#[test]
fn paused_instances_keep_their_tag_and_attribute_slots() {
    let (mut rig, unit) = plenty();
    rig.add_tag(unit, "Off").unwrap();
    rig.apply(unit, "Tag30").unwrap();
    (0..30).for_each(|number| rig.add_tag(unit, &format!("T{number}")).unwrap());
    rig.refused(Code::TagCapacity, |rig| rig.add_tag(unit, "T31"));

    rig.apply(unit, "Sixteen").unwrap();
    (16..24).for_each(|number| _ = rig.apply(unit, &format!("One{number}")).unwrap());
    rig.refused(Code::ModifierCapacity, |rig| rig.apply(unit, "One24"));
}

#[test]
fn sixteen_grants() {
    let (mut rig, unit) = plenty();
    (0..16).for_each(|number| rig.grant(unit, &format!("A{number}")).unwrap());
    rig.refused(Code::GrantCapacity, |rig| rig.grant(unit, "A16"));
    rig.refused(Code::GrantCapacity, |rig| rig.apply(unit, "Lend"));
    rig.refused(Code::AlreadyGranted, |rig| rig.grant(unit, "A0"));

    let first = rig.id("A0");
    rig.edit().revoke(unit, first).unwrap();
    rig.grant(unit, "A16").unwrap();
    assert_eq!(rig.read(unit, |unit| unit.grants().count()), 16);
}

#[test]
fn eight_running_groups_and_an_expired_slot_is_reused() {
    let (mut rig, unit) = plenty();
    (0..10).for_each(|number| rig.grant(unit, &format!("A{number}")).unwrap());
    (0..8).for_each(|number| _ = rig.activate(unit, &format!("A{number}")).unwrap());
    let refusal = rig.refused(Code::GroupCapacity, |rig| rig.activate(unit, "A8"));
    assert_eq!(refusal.about, Some(About::Group(rig.id("G8"))));
    assert_eq!(refusal.remaining, Some(seconds(10.0)));

    rig.advance(10.0);
    rig.activate(unit, "A8").unwrap();
    rig.refused(Code::GroupCapacity, |rig| rig.activate(unit, "A9"));
    assert_eq!(rig.read(unit, |unit| unit.inspect().groups.len()), 8);
}

#[test]
fn sixteen_instances_after_stacking_and_cleansing() {
    let (mut rig, unit) = plenty();
    for effect in ["Stack", "Curse"].into_iter().chain(["Plain"; 14]) {
        rig.apply(unit, effect).unwrap();
    }
    rig.refused(Code::EffectCapacity, |rig| rig.apply(unit, "Plain"));
    rig.apply(unit, "Stack").unwrap();
    rig.apply(unit, "Cure").unwrap();
    rig.refused(Code::EffectCapacity, |rig| rig.apply(unit, "Cure"));
    assert_eq!(rig.read(unit, |unit| unit.effects().len()), 16);
}

#[test]
fn twenty_four_modified_attributes() {
    let (mut rig, unit) = plenty();
    rig.apply(unit, "Sixteen").unwrap();
    (16..23).for_each(|number| _ = rig.apply(unit, &format!("One{number}")).unwrap());
    let last = rig.apply(unit, "One23").unwrap().unwrap();
    let refusal = rig.refused(Code::ModifierCapacity, |rig| rig.apply(unit, "One24"));
    assert_eq!(refusal.about, rig.about_attribute("C24"));
    rig.apply(unit, "One0").unwrap();
    assert_eq!(["C0", "C15", "C23"].map(|name| rig.value(unit, name)), [101.0, 130.0, 24.0]);

    rig.edit().remove_instance(unit, last).unwrap();
    rig.apply(unit, "One24").unwrap();
    assert_eq!(["C23", "C24"].map(|name| rig.value(unit, name)), [23.0, 25.0]);
}

#[test]
fn every_instance_can_keep_the_most_parameters_captures_and_modifiers() {
    let (mut rig, unit) = plenty();
    let source = rig.spawn("Unit");
    let with = |count| {
        let bare = Application::of(rig.id("Fullest")).by(source);
        parameters(&rig, count).into_iter().fold(bare, |all, (name, value)| all.with(name, value))
    };
    let (full, too_full) = (with(64), with(65));
    let refusal = rig.refused(Code::ParameterCapacity, |rig| rig.edit().apply(unit, too_full));
    assert_eq!((refusal.observed, refusal.required), (Some(65.0), Some(64.0)));

    (0..16).for_each(|_| _ = rig.edit().apply(unit, full.clone()).unwrap());
    assert_eq!(rig.value(unit, "C15"), 15.0 + 16.0 * 15.0);
    rig.world.despawn(source).unwrap();
    rig.advance(1.0);
    let pulse = (0..32).chain(0..64).sum::<i32>();
    assert_eq!(rig.value(unit, "Health"), f64::from(100 + 16 * pulse));
}

#[test]
fn sixty_four_parameters_count_the_defaults_and_outlast_a_cast() {
    let (mut rig, unit) = plenty();
    rig.grant(unit, "Tuned").unwrap();
    let with = |count| {
        let given = parameters(&rig, count).into_iter();
        given.fold(rig.activation("Tuned"), |all, (name, value)| all.with(name, value))
    };
    let (full, too_full) = (with(63), with(64));
    rig.refused(Code::ParameterCapacity, |rig| rig.edit().activate(unit, too_full));
    rig.edit().activate(unit, full).unwrap();
    rig.advance(1.0);
    let kept =
        |name| rig.read(unit, |unit| unit.parameter(unit.effects().next()?.instance, rig.id(name)));
    assert_eq!([kept("P62"), kept("P63"), kept("P64")], [Some(62.0), None, Some(1.0)]);
}

/// Runs the pack of `limit` things, having checked that one more is a content error that names the limit.
#[track_caller]
fn at_content_limit(limit: usize, pack: impl Fn(usize) -> String) -> (Rig, Entity) {
    let error = Catalog::from_toml(&pack(limit + 1)).unwrap_err();
    assert!(error.diagnostics()[0].message().contains(&limit.to_string()), "{error}");
    let mut rig = Rig::of(Runtime::builder(catalog(&pack(limit))));
    let unit = rig.spawn("Unit");
    (rig, unit)
}

#[test]
fn the_attributes_of_each_domain() {
    for (domain, limit) in [("vital", 16), ("combat", 32), ("support", 32)] {
        let attribute = format!("attributes.A#.domain = '{domain}'\n");
        let (mut rig, unit) =
            at_content_limit(limit, |count| repeated(&attribute, 0..count) + "templates.Unit = {}");
        (0..limit).for_each(|number| rig.set(unit, &format!("A{number}"), number as f64));
        for number in 0..limit {
            assert_eq!(rig.value(unit, &format!("A{number}")), number as f64);
        }
    }
}

#[test]
fn sixteen_modifiers_and_thirty_two_captures() {
    let (mut rig, unit) = at_content_limit(16, |count| {
        let modifiers = repeated("{ attribute = 'Count', add = 'source.Power + #' },", 0..count);
        format!("{BASE}effects.Many.modifiers = [{modifiers}]\ntemplates.Unit = {{}}")
    });
    rig.apply(unit, "Many").unwrap();
    assert_eq!(rig.value(unit, "Count"), 160.0 + 120.0);

    let (mut rig, unit) = at_content_limit(32, |count| {
        let attributes = repeated("attributes.S# = { domain = 'support', default = 1 }\n", 0..32);
        let terms =
            repeated("source.S# + ", 1..count.min(32)) + &"source.Power + ".repeat(count - 32);
        format!(
            "{BASE}{attributes}templates.Unit = {{}}\n\
             effects.Many = {{ duration = 1, period = 1, pulse.damage = '{terms} source.S0' }}"
        )
    });
    rig.apply(unit, "Many").unwrap();
    rig.set(unit, "S31", 50.0);
    rig.advance(1.0);
    assert_eq!(rig.value(unit, "Health"), 68.0);
}

#[test]
fn four_triggers_each_with_its_own_cooldown() {
    let (mut rig, unit) = at_content_limit(4, |count| {
        let triggers =
            repeated("{ on = 'damaged', apply = 'Tally', cooldown = '1 + #' },", 0..count);
        format!(
            "{BASE}effects.Tally.modifiers = [{{ attribute = 'Count', add = 1 }}]\n\
             effects.Many = {{ duration = inf, triggers = [{triggers}] }}\n\
             templates.Unit.effects = ['Many']"
        )
    });
    for expected in [4.0, 4.0 + 1.0, 5.0 + 2.0, 7.0 + 2.0, 9.0 + 3.0] {
        rig.edit().damage(unit, 1.0).unwrap();
        assert_eq!(rig.value(unit, "Count"), expected);
        rig.advance(1.0);
    }
}

#[test]
fn eight_regeneration_rules() {
    let (mut rig, unit) = at_content_limit(8, |count| {
        let rules = repeated("{ attribute = 'A#', amount = 1, every = '1 + #' },", 0..count);
        repeated("attributes.A# = {}\n", 0..9) + &format!("templates.Unit.regen = [{rules}]")
    });
    rig.advance(24.0);
    let gained: Vec<_> = (0..8).map(|number| rig.value(unit, &format!("A{number}"))).collect();
    assert_eq!(gained, [24.0, 12.0, 8.0, 6.0, 4.0, 4.0, 3.0, 3.0]);
}

#[test]
fn a_chain_of_reactions_is_eight_deep() {
    for (links, expected) in [(7, 7.0), (8, 8.0), (9, 8.0)] {
        // Each link hits back, and only then arms the next, so that each reacts one level deeper.
        let effects = (0..links).map(|link| {
            format!(
                "Hit{link} = {{ tags = ['L{}'], damage = 1 }}\nLink{link} = {{ duration = inf, \
                 triggers = [{{ on = 'damaged', apply = 'Hit{link}', tags = ['L{link}'] }}] }}\n",
                link + 1
            )
        });
        let pack = format!(
            "tags = [{}]\ndeath.health = 'Health'\nattributes.Health = {{ default = 100, min = 0 }}\n\
             templates.Unit.effects = [{}]\n[effects]\nStart = {{ tags = ['L0'], damage = 0 }}\n{}",
            repeated("'L#',", 0..10),
            repeated("'Link#',", 0..links),
            effects.collect::<String>(),
        );
        let mut rig = Rig::of(Runtime::builder(catalog(&pack)));
        let unit = rig.spawn("Unit");
        rig.apply(unit, "Start").unwrap();
        assert_eq!(100.0 - rig.value(unit, "Health"), expected);
    }
}

#[test]
fn a_chain_runs_4096_reactions_beyond_its_first() {
    // The first blast kills everyone, and each of them sets off 64 more.
    let pack = format!(
        "templates.Unit.effects = [{}]\ntemplates.Lone.effects = ['Last']\n\
         templates.Bomb.effects = ['Fuse']\n[effects]\nBlast.damage = 1000\nNothing = {{}}\n\
         Last = {{ duration = inf, triggers = [{{ on = 'died', apply = 'Nothing' }}] }}\n\
         Echo = {{ duration = inf, triggers = [{}] }}\n\
         Fuse = {{ duration = inf, triggers = [{{ on = 'died', apply = 'Blast', area.radius = 1 }}] }}",
        "'Echo',".repeat(16),
        "{ on = 'died', apply = 'Nothing' },".repeat(4),
    );
    for extra in [0, 1] {
        let mut rig = Rig::new(&pack);
        (0..64).for_each(|_| _ = rig.spawn("Unit"));
        (0..extra).for_each(|_| _ = rig.spawn("Lone"));
        let bomb = rig.spawn("Bomb");
        rig.edit().kill(bomb, None).unwrap();
        let codes = rig.picked(|event| match event.what {
            Happening::ReactionRefused { refusal, .. } => Some(refusal.code),
            _ => None,
        });
        // A reaction on a holder who has died runs, and is refused as `dead`.
        assert_eq!(codes, [vec![Code::Dead; 4096], vec![Code::ChainLimit; extra]].concat());
    }
}

#[test]
fn an_area_or_a_list_reaches_256() {
    let mut rig = Rig::new(
        "effects.Hit.damage = 1\ntemplates.Unit.abilities = ['Nova', 'Volley']\n\
         abilities.Nova = { area.radius = 5, target = ['Hit'] }\nabilities.Volley.target = ['Hit']",
    );
    let source = rig.spawn("Unit");
    let crowd: Vec<_> = (0..257).map(|_| rig.spawn("Unit")).collect();
    rig.activate(source, "Nova").unwrap();
    let volley = rig.activation("Volley").on_each(crowd.iter().copied());
    rig.edit().activate(source, volley).unwrap();
    let health: Vec<_> = crowd.iter().map(|unit| rig.value(*unit, "Health")).collect();
    assert_eq!(health, [vec![98.0; 256], vec![100.0]].concat());
}

/// One hit sets off 1,020 reactions at depth 2, and each of those would set off 1,020 more.
fn flood() -> (Rig, Entity) {
    let four = |trigger| [trigger; 4].join(", ");
    let mut rig = Rig::new(&format!(
        "effects = {{ Lick.heal = 1, Prick.damage = 0.0001, Flinch = {{}}, Licking = {{ duration = inf, triggers = [{}] }}, Itchy = {{ duration = inf, triggers = [{}] }}, Nervous = {{ duration = inf, triggers = [{}] }} }}
         templates.Unit.effects = ['Licking', 'Itchy', 'Nervous']",
        "{ on = 'damaged', apply = { effect = 'Lick', times = 255 } }",
        four("{ on = 'healed', apply = { effect = 'Prick', times = 255 } }"),
        four("{ on = 'damaged', apply = 'Flinch' }"),
    ));
    let unit = rig.spawn("Unit");
    rig.events();
    rig.runtime.unsubscribe(EventKind::ALL);
    (rig, unit)
}

#[test]
fn a_flood_stops_queueing_reactions_and_explanations() {
    let (mut rig, unit) = flood();
    rig.runtime.subscribe(&[EventKind::ReactionRefused]);
    rig.runtime.explain(unit);
    rig.apply(unit, "Prick").unwrap();
    // The 257th at depth 2 takes the chain past 262,144.
    assert_eq!(rig.runtime.drain_events().len(), 1020 + 257 * 1020 - 4096);
    assert_eq!(rig.runtime.explanations().last().unwrap().number, 262_143);
}
