//! Everything that a HUD shows for one hero, at three moments of a short fight. Run it with
//! `cargo run --example action_bar`.

use std::error::Error;

use abilium::hecs::{Entity, World};
use abilium::{
    About, Activation, Catalog, Code, EntityView, Estimate, Grant, Id, Quantity, Refusal, Runtime,
    Time, Tooltip, View,
};

const PACK: &str = r#"
death.health = "Health"

[attributes]
Health = { default = 200, min = 0, max = 200 }
Mana = { default = 70, min = 0, max = 100 }
Power = { default = 20 }
Haste = { default = 0 }

[effects]
Blast = { damage = "source.Power * random(1.5, 2.5)" }
Burn = { duration = 8, period = 2, pulse = { damage = "random(3, 5)" } }
Mend = { heal = "if(random(0, 1) < 0.2, 60, 30)" }
Quickened = { duration = 10, stacking.max = 3, modifiers = [{ attribute = "Haste", add = 12.5 }] }

[abilities]
Blink = { charges = { max = 2, recovery = 6 }, self = ["Quickened"] }
Heal = { costs.Mana = 35, cast = "2 / (1 + source.Haste / 100)", group = { name = "Global", cooldown = 1.5 }, self = ["Mend"] }
Ignite = { costs.Mana = 15, cooldown = 6, group = { name = "Global", cooldown = 1.5 }, range = 20, target = ["Burn"] }

[abilities.Fireball]
costs.Mana = 25
cast = "2.5 / (1 + source.Haste / 100)"
cooldown = "10 / (1 + source.Haste / 100)"
group = { name = "Global", cooldown = 1.5 }
range = 30
deliver = "host"
target = ["Blast", "Burn"]

[templates]
Mage = { abilities = ["Blink", "Fireball", "Heal", "Ignite"] }
Ogre = {}
"#;

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

fn bar(share: f64) -> String {
    let filled = (share * 10.0).round() as usize;
    format!("[{:.<10}]", "#".repeat(filled))
}

fn sweep(left: Time, length: Time) -> String {
    let (left, length) = (left.seconds(), length.seconds());
    format!("{} {left:.1} of {length:.1} s left", bar(left / length))
}

fn spread(it: Estimate) -> String {
    if it.least == it.greatest {
        return format!("{:.0}", it.usual);
    }
    format!("{:.0} to {:.0}, usually {:.0}", it.least, it.greatest, it.usual)
}

struct Hud<'a> {
    catalog: &'a Catalog,
    view: View<'a>,
}

impl Hud<'_> {
    fn name(&self, id: impl Id) -> &str {
        self.catalog.name(id).unwrap_or("?")
    }

    /// A refusal is data, so the game chooses the words.
    fn excuse(&self, why: &Refusal) -> String {
        match (why.code, why.about, why.required.zip(why.observed)) {
            (Code::Busy, ..) => "busy casting".into(),
            (Code::NoCharges, ..) => "no charges".into(),
            (Code::CannotAfford, Some(About::Attribute(pool)), Some((cost, held))) => {
                format!("needs {:.0} more {}", cost - held, self.name(pool))
            }
            (_, Some(About::Group(group)), _) => format!("waits for {}", self.name(group)),
            (Code::OnCooldown, ..) => "on cooldown".into(),
            _ => self.catalog.describe(why),
        }
    }

    fn unit(&self, unit: EntityView<'_>, pools: &[&str]) -> Fallible {
        println!("{}", self.name(unit.template()));
        for pool in pools {
            let id = self.catalog.attribute(pool)?;
            let (value, max) = unit.value(id).zip(unit.max(id)).ok_or("it has no such pool")?;
            println!("  {pool:<11}{} {value:.0}/{max:.0}", bar(value / max));
        }
        if let Some(cast) = unit.casting() {
            let (name, left) = (self.name(cast.ability), cast.remaining.seconds());
            println!("  {:<11}{} {name} in {left:.1} s", "Casting", bar(cast.progress()));
        }
        for icon in unit.effects() {
            print!("  {:<11}{}", self.name(icon.effect), sweep(icon.remaining, icon.length));
            if icon.max_stacks > 1 {
                print!(", {}/{} stacks", icon.stacks, icon.max_stacks);
            }
            println!();
        }
        Ok(())
    }

    fn button(&self, key: usize, hero: EntityView<'_>, grant: Grant) -> Fallible {
        let (source, ability) = (hero.entity(), grant.ability);
        let state = self
            .view
            .can_use(source, ability)
            .map_or_else(|why| self.excuse(&why), |()| "ready".into());
        println!("  [{key}] {}: {state}", self.name(ability));

        let terms = self.view.terms(source, ability)?;
        let mut facts: Vec<_> = terms
            .costs()
            .iter()
            .map(|(pool, cost)| format!("{cost:.0} {}", self.name(*pool)))
            .collect();
        facts.push(match terms.cast() {
            Time::ZERO => "instant".into(),
            cast => format!("{:.1} s cast", cast.seconds()),
        });
        facts.extend(terms.range().map(|range| format!("range {range:.0}")));
        facts.extend(grant.charges.map(|it| format!("{}/{} charges", it.held, it.max)));
        let info = self.catalog.ability_info(ability).ok_or("it is of another catalog")?;
        facts.extend(info.is_host_delivered().then(|| "projectile".into()));
        println!("      {}", facts.join(", "));

        let group = info.group().and_then(|group| hero.group(group));
        let timers = [
            Some(("cooldown", grant.cooldown, grant.cooldown_length)),
            group.map(|it| (self.name(it.group), it.remaining, it.length)),
            grant.charges.map(|it| ("recharge", it.recharge, it.recovery)),
        ];
        for (label, left, length) in timers.into_iter().flatten().filter(|it| it.1 > Time::ZERO) {
            println!("      {label:<11}{}", sweep(left, length));
        }
        self.tooltip(&self.view.tooltip(source, ability)?);
        Ok(())
    }

    fn tooltip(&self, tooltip: &Tooltip) {
        for lines in tooltip.lines().chunk_by(|a, b| a.effect == b.effect) {
            let phrases = lines.iter().filter_map(|line| {
                let (amount, times) = (spread(line.amount), line.times.usual);
                let times = if times == 1.0 { String::new() } else { format!(", {times} times") };
                match line.quantity {
                    Quantity::Damage(_) => Some(format!("deals {amount}{times}")),
                    Quantity::Healing => Some(format!("heals {amount}{times}")),
                    Quantity::Duration => Some(format!("lasts {amount} s")),
                    Quantity::Add(to) => Some(format!("{:+} {}", line.amount.usual, self.name(to))),
                    _ => None,
                }
            });
            println!(
                "      {:<11}{}",
                self.name(lines[0].effect),
                phrases.collect::<Vec<_>>().join("; ")
            );
        }
        if tooltip.damage().greatest > 0.0 {
            println!("      {:<11}{}", "all damage", spread(tooltip.damage()));
        }
    }
}

fn show(moment: &str, runtime: &Runtime, world: &World, [hero, foe]: [Entity; 2]) -> Fallible {
    let hud = Hud { catalog: runtime.catalog(), view: runtime.view(world) };
    println!("=== {:.1} s: {moment} ===", hud.view.now().seconds());
    let hero = hud.view.get(hero)?;
    hud.unit(hud.view.get(foe)?, &["Health"])?;
    hud.unit(hero, &["Health", "Mana"])?;
    println!("Action bar");
    for (key, grant) in (1..).zip(hero.grants()) {
        hud.button(key, hero, grant)?;
    }
    println!();
    Ok(())
}

fn main() -> Fallible {
    let catalog = Catalog::from_toml(PACK)?;
    let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    let mage = runtime.spawn(&mut world, catalog.template("Mage")?)?;
    let ogre = runtime.spawn(&mut world, catalog.template("Ogre")?)?;
    let at_ogre = |name| catalog.ability(name).map(|it| Activation::of(it).on(ogre));

    runtime.edit(&mut world).activate(mage, at_ogre("Ignite")?)?;
    runtime.step(&mut world, Time::from_millis(500))?;
    show("the ogre is alight", &runtime, &world, [mage, ogre])?;

    for _ in 0..2 {
        runtime.edit(&mut world).activate(mage, catalog.ability("Blink")?)?;
    }
    runtime.step(&mut world, Time::from_millis(1000))?;
    runtime.edit(&mut world).activate(mage, at_ogre("Fireball")?)?;
    runtime.step(&mut world, Time::from_millis(1200))?;
    show("two blinks have hastened a fireball", &runtime, &world, [mage, ogre])?;

    runtime.step(&mut world, Time::from_millis(2800))?;
    let fireball = runtime.drain_payloads().next().ok_or("nothing was launched")?;
    runtime.edit(&mut world).land(&fireball, ogre)?;
    runtime.step(&mut world, Time::from_millis(1000))?;
    show("it has landed, and mana is short", &runtime, &world, [mage, ogre])
}
