using System;
using System.Numerics;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    internal static class EntityTests
    {
        public static void ASpawnSetsAllThatItSays(Duel duel)
        {
            var (runtime, id) = (duel.Runtime, StableId.FromPath("Keep/Guard"));
            var spawn = new Spawn(duel.Mage, new Position(1, 2, 3))
            {
                Team = Team.Named("Green"),
                Id = id,
                Region = Region.Named("Keep"),
                Mode = SaveMode.OneShot,
                User = (IntPtr)42,
            };
            var guard = runtime.Spawn(spawn);
            var info = runtime.GetInfo(guard);
            Equal((id, duel.Mage, spawn.Position, Team.Named("green")), (info.Id, info.Template, info.Position, info.Team));
            Equal((spawn.Region, SaveMode.OneShot, true), (info.Region, info.Mode, info.Owner.IsNone));
            Equal((guard, (IntPtr)42, 2), (runtime.Find(id), runtime.GetUser(guard), guard.Index));
            Fails(Status.DuplicateId, () => runtime.Spawn(spawn));
            Ok(runtime.Destroy(guard));
            Fails(Status.Destroyed, () => runtime.Spawn(spawn));
            (spawn.Id, spawn.Respawns, spawn.Mode) = (new StableId(0), true, SaveMode.Persistent);
            Ok(runtime.Destroy(runtime.Spawn(spawn)));
            True(runtime.Contains(runtime.Spawn(spawn)));
        }

        public static void ABatchTriesEveryItem(Duel duel)
        {
            var (entities, statuses) = (new Entity[3], new Status[3]);
            var spawns = new Spawn[] { duel.Mage, new Spawn(duel.Mage, new Position(float.NaN, 0, 0)), duel.Mage };
            duel.Runtime.Reserve(duel.Mage, 3);
            Equal(Status.NotFinite, duel.Runtime.Spawn(spawns, entities, statuses).Status);
            Equal("Ok NotFinite Ok", string.Join(' ', statuses));
            Entity[]? all = null;
            Equal(4, duel.Runtime.GetEntities(ref all).Length);

            var (values, places) = (new double[3], new[] { new Position(1, 2, 3), default, new Position(4, 5, 6) });
            Equal(Status.InvalidEntity, duel.Runtime.SetPositions(entities, places, statuses).Status);
            Equal("Ok InvalidEntity Ok", string.Join(' ', statuses));
            Array.Clear(places, 0, 3);
            True(!duel.Runtime.GetPositions(entities, places) && !duel.Runtime.GetValues(entities, duel.Health, values));
            Equal("(1, 2, 3) (NaN, NaN, NaN) (4, 5, 6)", string.Join(' ', places));
            Equal((100, double.NaN, 100), (values[0], values[1], values[2]));
            Ok(duel.Runtime.Spawn(ReadOnlySpan<Spawn>.Empty, Span<Entity>.Empty));
        }

        public static void PositionsAreReadOutOfTheGamesStructs(Duel duel)
        {
            var (both, rows) = (new[] { duel.Hero, duel.Foe }, new[] { new Vector4(0, 1, 2, 3), new Vector4(4, 5, 6, 7) });
            Ok(duel.Runtime.SetPositions<Vector4>(both, rows, 4));
            Equal(new Position(5, 6, 7), duel.Runtime.GetInfo(duel.Foe).Position);
            Throws<ArgumentOutOfRangeException>(() => duel.Runtime.SetPositions<Vector4>(both, rows, 5));
            Throws<ArgumentOutOfRangeException>(() => duel.Runtime.SetPositions<Vector4>(both, rows, -1));
        }

        public static void EditsShowInReads(Duel duel)
        {
            var (runtime, foe, mark) = (duel.Runtime, duel.Foe, duel.Catalog.Tag("Mark"));
            Ok(runtime.SetBase(foe, duel.Mana, 40));
            Ok(runtime.AddToBase(foe, duel.Mana, 2));
            Equal((42, (0, 100)), (runtime.GetBase(foe, duel.Mana), runtime.GetBounds(foe, duel.Mana)));
            Ok(runtime.AddTag(foe, mark));
            True(runtime.HasTag(foe, mark));
            Ok(runtime.RemoveTag(foe, mark));
            Equal(Status.TagNotHeld, runtime.RemoveTag(foe, mark).Status);
            Ok(runtime.Damage(foe, 5, duel.Catalog.DamageType("Fire"), duel.Hero));
            Equal(90, duel.FoeHealth);
            Ok(runtime.Kill(foe));
            Equal(Activity.Dead, runtime.GetInfo(foe).Activity);
            Ok(runtime.Revive(foe, 7));
            Ok(runtime.SetTeam(foe, new Team(9)));
            Ok(runtime.SetPosition(foe, new Position(7, 8, 9)));
            Ok(runtime.SetUser(foe, (IntPtr)(-1)));
            Equal((7, new Team(9), new Position(7, 8, 9)), (duel.FoeHealth, runtime.GetInfo(foe).Team, runtime.GetInfo(foe).Position));
            Equal((IntPtr)(-1), runtime.GetUser(foe));
        }

        public static void EffectsComeAndGo(Duel duel)
        {
            var (runtime, foe, burn) = (duel.Runtime, duel.Foe, duel.Catalog.Effect("Burn"));
            Ok(runtime.Apply(foe, burn, duel.Hero));
            Ok(runtime.Apply(foe, burn, out var instance, duel.Hero));
            Equal(2, runtime.GetStacks(foe, burn));
            Ok(runtime.Remove(foe, instance));
            Equal(Status.NotActive, runtime.Remove(foe, instance).Status);
            Ok(runtime.Apply(foe, burn));
            Ok(runtime.Remove(foe, burn));
            Equal(0, runtime.GetStacks(foe, burn));
            Ok(runtime.Apply(duel.Hero, duel.Catalog.Effect("Riposte"), parameters: duel.Level(1)));
            Ok(runtime.Signal(duel.Hero, duel.Catalog.Tag("Dodged"), foe, duel.Level(9)));
            Equal(91, duel.FoeHealth);
        }

        public static void TypedStatesTakeTheirOwnTypes(Duel duel)
        {
            var (runtime, hero) = (duel.Runtime, duel.Hero);
            Func<string, TagId> tag = duel.Catalog.Tag;
            Ok(runtime.SetState(hero, tag("Hunger"), 7));
            Ok(runtime.SetState(hero, tag("Speed"), 1.5));
            Ok(runtime.SetState(hero, tag("Sworn"), true));
            Ok(runtime.SetState(hero, tag("Mood"), tag("Mark")));
            Ok(runtime.SetState(hero, tag("Title"), "Zoë"));
            Equal((7, 1.5), (runtime.GetState(hero, tag("Hunger")).Integer, runtime.GetState(hero, tag("Speed")).Number));
            Equal((1, tag("Mark")), (runtime.GetState(hero, tag("Sworn")).Integer, runtime.GetState(hero, tag("Mood")).Tag));
            Equal("Zoë", runtime.GetStateText(hero, tag("Title")));
            Equal(Status.WrongType, runtime.SetState(hero, tag("Hunger"), "much").Status);
        }

        public static void ASearchKeepsWhatMatches(Duel duel)
        {
            var (runtime, found, mark) = (duel.Runtime, new Entity[4], new[] { duel.Catalog.Tag("Mark") });
            var far = runtime.Spawn(new Spawn(duel.Mage, new Position(20, 0, 0)));
            Ok(runtime.AddTag(duel.Foe, mark[0]));
            Entity Only(in Search search) => runtime.Search(search, found) == 1 ? found[0] : default;
            Equal(2, runtime.Search(new Search(default, 5), found));
            Equal(duel.Foe, Only(new Search(default, 5) { Asker = duel.Hero, Affects = Affects.Foes }));
            Equal(duel.Foe, Only(new Search(default, 5) { WithTags = mark }));
            Equal(duel.Hero, Only(new Search(default, 5) { WithoutTags = mark }));
            Equal(duel.Hero, Only(new Search(default, 5) { Team = Team.Named("Red") }));
            Ok(runtime.Kill(far));
            Equal(far, Only(new Search(new Position(10, 0, 0), 1) { End = new Position(30, 0, 0), IncludesDead = true }));
        }
    }
}
