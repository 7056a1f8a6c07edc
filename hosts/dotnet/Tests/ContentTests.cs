using System;
using System.IO;
using System.Linq;
using System.Text;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    internal static class ContentTests
    {
        public static void NamesAndIdsGoBothWays(Duel duel)
        {
            var catalog = duel.Catalog;
            Equal("Strike", catalog.GetName(catalog.Ability("strike")));
            Equal("Crate Mage", string.Join(' ', catalog.All<TemplateId>().Select(it => catalog.GetName(it))));
            True(catalog.TryFind("Burn", out EffectId burn) && burn == catalog.Effect("Burn"));
            True(!catalog.TryFind("Burn", out AbilityId none) && none.IsNone);
            Says("Strike", Fails(Status.UnknownName, () => catalog.Ability("Strik")));
            Throws<ArgumentException>(() => catalog.All<DefinitionId>());
            Throws<ArgumentException>(() => catalog.Ability("Strike\0!"));
            Throws<ArgumentNullException>(() => catalog.Ability(null!));
        }

        public static void DefinitionsCanBeRead(Duel duel)
        {
            var catalog = duel.Catalog;
            var (strike, fireball, burn) = (catalog.Ability("Strike"), catalog.Ability("Fireball"), catalog.Effect("Burn"));
            Equal((6.0, true), (catalog.GetInfo(strike).Range, catalog.GetInfo(strike).NeedsTarget));
            Equal(catalog.Group("Global"), catalog.GetInfo(fireball).Group);
            Equal((3, true), (catalog.GetInfo(burn).MaxStacks, catalog.GetInfo(burn).IsPersistent));
            Equal((catalog.Tag("Fiery"), catalog.Tag("Fiery")), (catalog.GetTags(fireball).Single(), catalog.GetTags(burn).Single()));
            Equal(0, catalog.GetTags(strike).Length);
            Equal("Might", catalog.GetLetNames(catalog.Effect("Hit")).Single());
            Equal("épée.png", catalog.GetMeta(strike, "icon")?.Text);
            Equal(4.5, catalog.GetMeta(strike, "sounds.1")?.Number);
            True(catalog.GetMeta(strike, "colour") == null);
        }

        public static void BrokenContentSaysWhereAndWhat()
        {
            var error = Throws<ContentException>(() => Catalog.FromToml("effects.Burn.duration = 1\nabilities.A.target = ['Bunr']"));
            var first = error.Diagnostics.First(it => it.IsError);
            Equal((2, "Burn"), (first.Line, first.Suggestion));
            Says("Bunr", error.Message);
            Says("no-such-pack", Throws<AbiliumException>(() => Catalog.Load("no-such-pack.toml")).Message);
        }

        public static void FilesCanComeFromTheGame()
        {
            static byte[]? Read(string path) => path switch
            {
                "main.toml" => Encoding.UTF8.GetBytes("include = ['units.toml', 'empty.toml']"),
                "units.toml" => Encoding.UTF8.GetBytes("[templates.Orc]"),
                "empty.toml" => Array.Empty<byte>(),
                _ => null,
            };
            using var catalog = Catalog.Load("main.toml", Read);
            Equal("Orc", catalog.GetName(catalog.All<TemplateId>().Single()));
            Equal("empty.toml", catalog.Warnings.Single().File);
            Says("other.toml", Throws<ContentException>(() => Catalog.Load("other.toml", Read)).Message);
            Equal("no disk", Throws<IOException>(() => Catalog.Load("main.toml", _ => throw new IOException("no disk"))).Message);
        }

        public static void APatchKeepsIdsAndReportsWhatItDropped(Duel duel)
        {
            var (runtime, strike, rage) = (duel.Runtime, duel.Catalog.Ability("Strike"), duel.Catalog.Effect("Rage"));
            Ok(runtime.Apply(duel.Foe, rage, parameters: duel.Level(1)));
            using var before = runtime.Checkpoint();
            using var next = Catalog.FromToml(Duel.Pack.Replace("damage = \"Might\"", "damage = \"3 * Might\"").Replace("Rage =", "Anger ="));
            var finding = runtime.Patch(next).Single();
            Equal(("Rage", Remedy.Dropped, duel.Foe), (finding.Name, finding.Remedy, finding.Entity));
            Ok(runtime.Activate(duel.Hero, new Activation(strike, duel.Foe)));
            Equal(70, duel.FoeHealth);
            Equal(Status.ForeignId, runtime.Apply(duel.Foe, rage).Status);
            using var current = runtime.GetCatalog();
            Equal((current.Ability("Strike"), default(EffectId)), (current.Renew(strike), current.Renew(rage)));
            Fails(Status.ForeignCheckpoint, () => runtime.Rewind(before));
        }

        public static void APatchThatDoesNotFitChangesNothing(Duel duel)
        {
            var hash = duel.Runtime.GetStateHash();
            using var next = Catalog.FromToml("[templates.Orc]");
            Says("Mage", Fails(Status.InvalidContent, () => duel.Runtime.Patch(next)));
            Equal(hash, duel.Runtime.GetStateHash());
        }
    }
}
