//! Content as an asset, from real files. The tests stand in for Bevy's file watcher.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bevy_abilium::abilium::{AbilityId, Catalog};
use bevy_abilium::{
    AbiliumPlugin, Activation, Content, ContentFailed, ContentLoaded, Pack, Unit, UnitWorld, Units,
    content_is_ready,
};
use bevy_app::prelude::*;
use bevy_asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher};
use bevy_asset::{AssetApp, AssetPlugin, Assets};
use bevy_ecs::prelude::*;
use tempfile::TempDir;

use crate::{act, health, id, spawn, take, ticking, units};

const MAIN: &str = "packs/game.pack.toml";
const PACK: &str = "
    include = ['../effects.toml']
    tag_files = ['Tags.ini']
    death.health = 'Health'
    attributes.Health = { default = 100, min = 0 }
    abilities.Strike.target = ['Hit']
    templates = { Orc.abilities = ['Strike'], Rat = {} }
";
const TAGS: &str = "[/Script/GameplayTags.GameplayTagsSettings]\n+GameplayTagList=(Tag=\"State.Wet\",DevComment=\"\")\n";

struct Watcher;

impl AssetWatcher for Watcher {}

type Notify = Box<dyn Fn(AssetSourceEvent) + Send + Sync>;

struct Studio {
    app: App,
    folder: TempDir,
    notify: Arc<OnceLock<Notify>>,
}

impl Studio {
    /// The files are the usual ones but for `changes`. No frame has run since the plugin was added.
    fn new(changes: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let assets = folder.path().join("assets");
        std::fs::create_dir_all(assets.join("packs")).unwrap();
        let usual =
            [(MAIN, PACK), ("packs/Tags.ini", TAGS), ("effects.toml", "effects.Hit.damage = 10")];
        for (path, text) in usual.iter().chain(changes) {
            std::fs::write(assets.join(path), text).unwrap();
        }
        let notify = Arc::new(OnceLock::<Notify>::new());
        let slot = notify.clone();
        let source = AssetSourceBuilder::platform_default(assets.to_str().unwrap(), None);
        let source = source.with_watcher(move |sender| {
            _ = slot.set(Box::new(move |event| sender.try_send(event).unwrap()));
            Some(Box::new(Watcher))
        });
        let mut app = App::new();
        let plugin = AssetPlugin { watch_for_changes_override: Some(true), ..Default::default() };
        app.register_asset_source(AssetSourceId::Default, source);
        app.add_plugins((TaskPoolPlugin::default(), plugin));
        let mut app = ticking(app, 60.0);
        app.add_plugins(AbiliumPlugin::load(MAIN));
        Self { app, folder, notify }
    }

    fn write(&mut self, path: &str, text: &str) -> &mut Self {
        std::fs::write(self.folder.path().join("assets").join(path), text).unwrap();
        self.notify.get().unwrap()(AssetSourceEvent::ModifiedAsset(path.into()));
        self
    }

    fn outcome(&mut self) -> Result<ContentLoaded, ContentFailed> {
        let deadline = Instant::now() + Duration::from_secs(60);
        while Instant::now() < deadline {
            self.app.update();
            let loaded = take(&mut self.app).pop().map(Ok);
            if let Some(outcome) = take(&mut self.app).pop().map(Err).or(loaded) {
                return outcome;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        panic!("the content neither loaded nor failed");
    }

    /// What one blow takes off a new rat.
    fn blow(&mut self, orc: Entity, strike: AbilityId) -> f64 {
        let rat = spawn(&mut self.app, "Rat", 0.0);
        act(&mut self.app, |it| it.activate(orc, Activation::of(strike).on(rat))).unwrap();
        100.0 - health(&self.app, rat)
    }
}

#[test]
fn units_wait_for_the_content_and_attach_in_the_order_of_insertion() {
    let mut studio = Studio::new(&[]);
    let world = studio.app.world_mut();
    let [a, b, c, gone] = [(); 4].map(|()| world.spawn_empty().id());
    [c, gone, a, b].into_iter().for_each(|it| _ = world.entity_mut(it).insert(Unit::new("Orc")));
    world.despawn(gone);
    assert!(studio.outcome().unwrap().patch.is_none());
    let ids = [c, a, b].map(|it| units(&studio.app).get(it).unwrap().id());
    assert!(ids[0] < ids[1] && ids[1] < ids[2]);
    assert!(units(&studio.app).catalog().tag("State.Wet").is_ok());
}

#[test]
fn systems_wait_for_the_content() {
    #[derive(Resource, Default)]
    struct Runs([u32; 3]);
    let mut studio = Studio::new(&[("effects.toml", "effects.Hit.damge = 1")]);
    let reader = |_: Units, mut runs: ResMut<Runs>| runs.0[0] += 1;
    let gated = (|mut runs: ResMut<Runs>| runs.0[1] += 1).run_if(content_is_ready);
    let waiting = (|mut runs: ResMut<Runs>| runs.0[2] += 1).run_if(not(content_is_ready));
    studio.app.init_resource::<Runs>().add_systems(Update, (reader, gated, waiting));
    studio.outcome().unwrap_err();
    assert!(matches!(studio.app.world().resource::<Runs>().0, [0, 0, waits] if waits > 0));
    // Though the pack has never compiled, a fix to a file that it includes is seen.
    studio.write("effects.toml", "effects.Hit.damage = 1").outcome().unwrap();
    assert_eq!(studio.app.world().resource::<Runs>().0[..2], [1, 1]);
}

#[test]
fn a_reload_patches_the_running_world_and_a_broken_one_does_not() {
    let mut studio = Studio::new(&[]);
    let orc = spawn(&mut studio.app, "Orc", 0.0);
    studio.outcome().unwrap();
    let strike = id(&studio.app, "Strike");
    act(&mut studio.app, |it| it.damage(orc, 7.0)).unwrap();
    assert_eq!(studio.blow(orc, strike), 10.0);

    let failure = studio.write("effects.toml", "\neffects.Hit.damge = 25").outcome().unwrap_err();
    let fault = &failure.diagnostics[0];
    assert_eq!(
        (fault.file(), fault.line(), fault.suggestion()),
        (Some("packs/../effects.toml"), Some(2), Some("damage"))
    );
    assert_eq!(studio.blow(orc, strike), 10.0);

    let mended =
        studio.write("effects.toml", "effects.Hit.damage = 25\nabilities.Aaa = {}").outcome();
    assert!(mended.unwrap().patch.is_some());
    assert_eq!((studio.blow(orc, strike), health(&studio.app, orc)), (25.0, 93.0));

    let failure = studio.write(MAIN, &PACK.replace("Orc", "Elf")).outcome().unwrap_err();
    assert!(failure.message.contains("Orc"), "{}", failure.message);
    assert_eq!(studio.blow(orc, strike), 25.0);
}

#[test]
fn a_unit_attaches_once_a_reload_brings_its_template() {
    let mut studio = Studio::new(&[]);
    let elf = spawn(&mut studio.app, "Elf", 0.0);
    studio.outcome().unwrap();
    assert!(!units(&studio.app).contains(elf));
    studio.write(MAIN, &PACK.replace("Rat", "Elf")).outcome().unwrap();
    assert_eq!(health(&studio.app, elf), 100.0);
}

#[test]
fn an_include_that_cannot_be_read_is_named() {
    for (include, why) in
        [("nowhere.toml", "not found"), ("../../outer.toml", "outside the folder of assets")]
    {
        let pack = format!("include = ['{include}']");
        let mut studio = Studio::new(&[(MAIN, &pack), ("../outer.toml", "")]);
        let message = studio.outcome().unwrap_err().message;
        assert!(message.contains(include) && message.contains(why), "{message}");
    }
}

#[test]
fn another_handle_is_followed_and_a_missing_file_is_reported() {
    let mut studio = Studio::new(&[]);
    studio.outcome().unwrap();
    let missing = studio.app.world().resource::<bevy_asset::AssetServer>().load("missing.toml");
    studio.app.insert_resource(Content(missing));
    assert!(studio.outcome().unwrap_err().message.contains("missing.toml"));

    let pack = Pack::from(Catalog::from_toml("[templates.Imp]").unwrap());
    let handle = studio.app.world_mut().resource_mut::<Assets<Pack>>().add(pack);
    studio.app.insert_resource(Content(handle));
    studio.outcome().unwrap();
    assert!(units(&studio.app).catalog().template("Imp").is_ok());
}

#[test]
fn a_plugin_that_cannot_start_says_why() {
    let needy = Catalog::from_toml("abilities.Snipe.policies = ['Sight']").unwrap();
    for (plugin, why) in
        [(AbiliumPlugin::load(MAIN), "AssetPlugin"), (AbiliumPlugin::new(needy), "Sight")]
    {
        let mut app = ticking(App::new(), 60.0);
        app.add_plugins(plugin);
        assert!(take::<ContentFailed>(&mut app)[0].message.contains(why));
        app.update();
        assert!(UnitWorld::of(app.world()).is_none());
    }
}
