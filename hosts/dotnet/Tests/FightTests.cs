using System;
using System.Linq;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    /// <summary>hosts/fight/fight.rs, which every binding plays to the same hash.</summary>
    internal static class FightTests
    {
        private const int Units = 8, Frames = 600, Middle = 310;

        private static readonly string[] Abilities = { "Strike", "Fireball", "Guard" };

        public static void ItEndsInTheHashOfRust()
        {
            using var catalog = Content();
            using var runtime = new Runtime(catalog, new RuntimeOptions { Seed = 7 });
            Play(runtime, Muster(catalog, runtime), 0, Frames);
            HasTheHash(runtime);
        }

        public static void ItGoesOnFromASaveInAFreshWorld()
        {
            using var catalog = Content();
            using var first = new Runtime(catalog, new RuntimeOptions { Seed = 7 });
            var units = Muster(catalog, first);
            Play(first, units, 0, Middle);
            using var written = first.Save();
            using var read = Save.FromBytes(written.ToBytes());
            using var second = new Runtime(catalog);
            Equal(Units, second.Load(read).Count(it => it.Outcome == RecordOutcome.Applied));
            Play(second, Array.ConvertAll(units, unit => second.Find(first.GetInfo(unit).Id)), Middle, Frames);
            HasTheHash(second);
        }

        public static void ItGoesOnFromARewind()
        {
            using var catalog = Content();
            using var runtime = new Runtime(catalog, new RuntimeOptions { Seed = 7, Threads = 1 });
            var units = Muster(catalog, runtime);
            Play(runtime, units, 0, Middle);
            using var checkpoint = runtime.Checkpoint();
            Play(runtime, units, 0, 100);
            runtime.Rewind(checkpoint);
            Play(runtime, units, Middle, Frames);
            HasTheHash(runtime);
        }

        private static void HasTheHash(Runtime runtime) => Equal(Environment.GetEnvironmentVariable("FIGHT_HASH"), $"{runtime.GetStateHash():x16}");

        private static Catalog Content() => Catalog.FromToml(Program.Read("hosts/fight/pack.toml"));

        private static Position Place(int unit, int frame) => new Position(unit * 2, frame % 5 * 0.25f, 0);

        private static Entity[] Muster(Catalog catalog, Runtime runtime)
        {
            var spawns = Enumerable.Range(0, Units).Select(unit =>
                new Spawn(catalog.Template(unit % 2 == 0 ? "Knight" : "Mage"), Place(unit, 0)) { Team = Team.Named(unit % 2 == 0 ? "Red" : "Blue") });
            var units = new Entity[Units];
            Ok(runtime.Spawn(spawns.ToArray(), units));
            return units;
        }

        private static void Play(Runtime runtime, Entity[] units, int first, int end)
        {
            using var catalog = runtime.GetCatalog();
            var abilities = Array.ConvertAll(Abilities, catalog.Ability);
            Span<Position> places = stackalloc Position[Units];
            for (var frame = first; frame < end; frame++)
            {
                using var scope = runtime.BeginChanging();
                for (var unit = 0; unit < Units; unit++)
                {
                    places[unit] = Place(unit, frame);
                }
                Ok(runtime.SetPositions(units, places));
                for (var unit = 0; unit < Units; unit++)
                {
                    if ((frame + 7 * unit) % 30 == 0)
                    {
                        // A refusal, such as a cooldown, is part of the fight.
                        runtime.Activate(units[unit], new Activation(abilities[(frame / 30 + unit) % 3], units[(unit + 1) % Units]));
                    }
                }
                runtime.Step(Ticks.Frame(60));
            }
        }
    }
}
