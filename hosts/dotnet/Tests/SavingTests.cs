using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    internal static class SavingTests
    {
        public static void ASlotKeepsTheWorldAndTheGamesOwnBytes()
        {
            var folder = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
            using var duel = new Duel(new RuntimeOptions { WorldName = "Isle", GameVersion = 3, Seed = 9 });
            Ok(duel.Use("Strike"));
            var hash = duel.Runtime.GetStateHash();
            using var save = duel.Runtime.Save(new byte[] { 4, 2 });
            try
            {
                save.Flush(folder);
                duel.Wait(5);
                using var read = Save.FromFolder(folder);
                Equal(("Isle", 3u, 9UL), (read.Info.WorldName, read.Info.GameVersion, read.Info.Seed));
                Equal(("04-02", "04-02"), (BitConverter.ToString(Save.ReadHostData(folder)), BitConverter.ToString(read.GetHostData())));
                duel.Runtime.Load(read);
                Equal(hash, duel.Runtime.GetStateHash());
            }
            finally
            {
                Directory.Delete(folder, true);
            }
            Fails(Status.SystemError, () => Save.FromFolder(folder));
            using var other = new Duel(new RuntimeOptions { WorldName = "Moon", GameVersion = 3 });
            Fails(Status.WrongWorld, () => other.Runtime.Load(save));
        }

        public static void DamagedBytesAreRefused(Duel duel)
        {
            using var save = duel.Runtime.Save();
            var bytes = save.ToBytes();
            Fails(Status.InvalidData, () => Save.FromBytes(ReadOnlySpan<byte>.Empty));
            Fails(Status.InvalidData, () => Save.FromBytes(bytes.AsSpan(0, bytes.Length - 1)));
            bytes[bytes.Length / 2] ^= 1;
            Fails(Status.InvalidData, () => Save.FromBytes(bytes));
        }

        public static void OptionsDecideWhatBecomesOfARecordThatDoesNotFit(Duel duel)
        {
            Ok(duel.Runtime.Apply(duel.Foe, duel.Catalog.Effect("Rage"), parameters: duel.Level(1)));
            using var save = duel.Runtime.Save();
            using var later = new Duel(toml: Duel.Pack.Replace("Rage =", "Anger =").Replace("\"Draw\"], ", "\"Draw\", \"Spare\"], "));
            var (runtime, spare) = (later.Runtime, later.Catalog.Ability("Spare"));
            Says("Rage", Fails(Status.RestoreFailed, () => runtime.Load(save, LoadOptions.AllOrNothing)));
            Says("Rage", runtime.Load(save).Single(it => it.IsFailure).Message);
            True(!runtime.Load(save, LoadOptions.Reconcile).Any(it => it.IsFailure));
            True(!runtime.TryGetGrant(runtime.Find(duel.IdOf(duel.Hero)), spare, out _));
            var placed = runtime.Spawn(new Spawn(later.Mage) { Id = new StableId(1) });
            Ok(runtime.Damage(placed, 1));
            runtime.Load(save, LoadOptions.AdoptPatches | LoadOptions.KeepUnsaved);
            True(runtime.TryGetGrant(runtime.Find(duel.IdOf(duel.Hero)), spare, out _));
            Equal(99, runtime.GetValue(placed, later.Health));
        }

        public static void PlacedEntitiesAndRegionsGetTheirRecords(Duel duel)
        {
            var (id, cave) = (new StableId(1), Region.Named("Cave"));
            var spawn = new Spawn(duel.Mage) { Id = id };
            Ok(duel.Runtime.Damage(duel.Runtime.Spawn(spawn), 30));
            var bat = duel.IdOf(duel.Runtime.Spawn(new Spawn(duel.Mage) { Region = cave }));
            Equal((1, true), (duel.Runtime.Unload(cave).Exported, duel.Runtime.Find(bat).IsNone));
            using var save = duel.Runtime.Save();

            using var runtime = new Runtime(duel.Catalog);
            Equal(RecordOutcome.Deferred, runtime.Load(save).Single(it => it.Id == id).Outcome);
            Equal(70, runtime.GetValue(runtime.Spawn(spawn), duel.Health));
            Equal(id, runtime.TakeLoadedRecords().Single().Id);
            Equal((bat, false), (runtime.Load(cave).Single().Id, runtime.Find(bat).IsNone));

            using var levelless = new Runtime(duel.Catalog, new RuntimeOptions { RecreatesPlaced = true });
            levelless.Load(save);
            Equal(70, levelless.GetValue(levelless.Find(id), duel.Health));
        }

        public static void SectionsAndUserNumbersComeBack()
        {
            var (saved, loaded, next) = (new Rivals(), new Rivals(), 0);
            using var duel = new Duel(new RuntimeOptions { Sections = { saved } });
            saved.Of[duel.Hero] = duel.Foe;
            using var save = duel.Runtime.Save();
            using var runtime = new Runtime(duel.Catalog, new RuntimeOptions
            {
                Sections = { loaded },
                AfterRestore = (links, entity) => links.SetUser(entity, links.GetUser(entity) + ++next),
            });
            runtime.Load(save);
            var (hero, foe) = (runtime.Find(duel.IdOf(duel.Hero)), runtime.Find(duel.IdOf(duel.Foe)));
            Equal((1, foe), (loaded.Of.Count, loaded.Of[hero]));
            Equal(((IntPtr)1, (IntPtr)2), (runtime.GetUser(hero), runtime.GetUser(foe)));
            Throws<ObjectDisposedException>(() => loaded.Last.GetId(hero));

            loaded.Complaint = "it is too old";
            Says("it is too old", runtime.Load(save).Single(it => it.IsFailure).Message);
            saved.Complaint = "no room";
            Equal("no room", Throws<IOException>(() => duel.Runtime.Save()).Message);
        }

        public static void AMigratorRewritesOldRecords(Duel duel)
        {
            using var save = duel.Runtime.Save();
            using var catalog = Catalog.FromToml(Duel.Pack.Replace("Mage =", "Wizard ="));
            var (hero, foe) = (duel.IdOf(duel.Hero), duel.IdOf(duel.Foe));
            void Migrate(uint from, SavedEntity saved) =>
                (saved.Template, saved.Position, saved.IsDiscarded) = ("Wizard", new Position(saved.Position.X + 5, from, 0), saved.Id == hero);
            using var runtime = new Runtime(catalog, new RuntimeOptions { GameVersion = 2, Migrate = Migrate });
            runtime.Load(save);
            var info = runtime.GetInfo(runtime.Find(foe));
            Equal((catalog.Template("Wizard"), new Position(11, 1, 0), true), (info.Template, info.Position, runtime.Find(hero).IsNone));

            using var picky = new Runtime(catalog, new RuntimeOptions { GameVersion = 2, OldestVersion = 1, Migrate = Migrate });
            Fails(Status.WrongVersion, () => picky.Load(save));
            using var broken = new Runtime(catalog, new RuntimeOptions { GameVersion = 1, Migrate = (_, saved) => saved.Template = null! });
            Throws<ArgumentNullException>(() => broken.Load(save));
        }

        private sealed class Rivals : IHostSection
        {
            public Dictionary<Entity, Entity> Of { get; } = new Dictionary<Entity, Entity>();

            public string? Complaint { get; set; }

            public Links Last { get; private set; }

            public string Name => "rival";

            public uint Version => 4;

            public ReadOnlySpan<byte> Save(Links links, Entity entity) =>
                Complaint != null ? throw new IOException(Complaint)
                : Of.TryGetValue(entity, out var rival) ? BitConverter.GetBytes(links.GetId(rival).Bits)
                : null;

            public string? Check(uint version, ReadOnlySpan<byte> data) => version == 4 && data.Length == 8 ? Complaint : "it is not a rival";

            public void Restore(Links links, Entity entity, uint version, ReadOnlySpan<byte> data)
            {
                Last = links;
                if (!data.IsEmpty)
                {
                    Of[entity] = links.Resolve(new StableId(BitConverter.ToUInt64(data)));
                }
            }
        }
    }
}
