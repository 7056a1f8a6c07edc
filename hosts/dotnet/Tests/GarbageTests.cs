using System;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    /// <summary>A steady frame allocates nothing on the managed heap.</summary>
    internal static class GarbageTests
    {
        public static void TheMeasureSeesOneSmallObjectInAFrame() => True(Garbage(() => GC.KeepAlive(new object())) >= 200 * 16);

        public static void AFightMakesNone()
        {
            var asked = 0;
            using var duel = ExtensionTests.With(policy: (ExtensionView view, in Attempt it) =>
                view.Contains(it.Target) && ++asked % 2 == 0 ? "it is out of sight" : null);
            var (runtime, hero, catalog) = (duel.Runtime, duel.Hero, duel.Catalog);
            var (strike, nova, arrow, level) = (catalog.Ability("Strike"), catalog.Ability("Nova"), catalog.Ability("Arrow"), catalog.Parameter("Level"));
            var (burn, hunger, spawns, wave) = (catalog.Effect("Burn"), catalog.Tag("Hunger"), new Spawn[] { duel.Mage, duel.Mage }, new Entity[2]);
            var (blows, refusals) = (0, 0);
            byte[]? bytes = null;
            runtime.Subscribe(EventKind.All);
            Equal(0, Garbage(() =>
            {
                using var scope = runtime.BeginChanging();
                Ok(runtime.Spawn(spawns, wave));
                Ok(runtime.SetPositions(wave, stackalloc[] { new Position(1, 1, 0), new Position(1, 2, 0) }));
                Ok(runtime.SetBase(hero, duel.Mana, 100));
                Ok(runtime.SetState(hero, hunger, blows % 10));
                Ok(runtime.Apply(wave[0], burn, hero));
                Ok(runtime.Activate(hero, new Activation(nova) { Targets = wave, Parameters = stackalloc[] { new ParameterValue(level, 2) } }));
                Ok(runtime.Activate(hero, new Activation(arrow, wave[1]), out _));
                True(runtime.TryTakePayload(ref bytes, out var payload));
                Ok(runtime.Land(payload.Data.Span, wave[1]));
                refusals += runtime.Activate(hero, new Activation(strike, wave[0])).Refusal.HasValue ? 1 : 0;
                Ok(runtime.Enqueue(hero, new Activation(strike, wave[0]), 0, out _));
                runtime.Step(Ticks.Frame(4));
                foreach (ref readonly var happened in runtime.DrainEvents())
                {
                    blows += happened.Is(out DamagedEvent blow) && blow.Lets.Count > 0 && blow.Lets[0] == 10 ? 1 : 0;
                }
                Ok(runtime.Despawn(wave[0]));
                Ok(runtime.Despawn(wave[1]));
                Ok(runtime.Despawn(runtime.Spawn(duel.Mage)));
            }));
            True(blows > 200 && refusals > 100 && asked > 100);
        }

        public static void AHudMakesNone(Duel duel)
        {
            var (runtime, hero, foe, fireball) = (duel.Runtime, duel.Hero, duel.Foe, duel.Catalog.Ability("Fireball"));
            var (both, group, mark) = (new[] { hero, foe }, duel.Catalog.Group("Global"), duel.Catalog.Tag("Mark"));
            (Grant[]? grants, ActiveEffect[]? effects, Cost[]? costs, TooltipLine[]? lines) = (null, null, null, null);
            (GameplayEvent[]? events, AttributeInfo[]? attributes, TagId[]? tags, Entity[]? all) = (null, null, null, null);
            using var reader = runtime.CreateChangeReader();
            Ok(runtime.Apply(foe, duel.Catalog.Effect("Burn")));
            Equal(0, Garbage(() =>
            {
                var aimed = new Activation(fireball, foe);
                Ok(runtime.Preview(hero, aimed, ref events, out _));
                reader.Read(stackalloc Change[4]);
                using var scope = runtime.BeginReading();
                True(runtime.GetValues(both, duel.Health, stackalloc double[2]) && runtime.GetPositions(both, stackalloc Position[2]));
                True(runtime.GetValue(foe, duel.Health) == runtime.GetBounds(foe, duel.Health).Max && !runtime.HasTag(foe, mark));
                True(runtime.GetGrants(hero, ref grants).Length == 6 && runtime.GetEffects(foe, ref effects).Length == 1);
                True(runtime.GetAttributes(foe, ref attributes).Length == 3 && runtime.GetTags(foe, ref tags).Length == 1);
                True(runtime.CanUse(hero, fireball).IsOk && !runtime.CanActivate(hero, fireball).IsOk && !runtime.TryGetCasting(hero, out _));
                True(runtime.GetCosts(hero, aimed, ref costs).Length == 1 && runtime.GetTooltipLines(hero, aimed, ref lines).Length == 3);
                True(runtime.GetTerms(hero, aimed).Cast.Seconds == 1 && runtime.GetTooltip(hero, aimed).Damage.Usual > 0);
                True(runtime.GetGroupCooldown(hero, group).Remaining.Count == 0 && duel.Catalog.GetInfo(fireball).Group == group);
                True(runtime.Search(new Search(default, 5), stackalloc Entity[4]) == 2 && runtime.GetEntities(ref all).Length == 2);
                True(runtime.Find(runtime.GetInfo(foe).Id) == foe && runtime.GetUser(foe) == IntPtr.Zero);
            }));
        }

        public static void RollbackMakesNone(Duel duel)
        {
            var (runtime, nova, settled) = (duel.Runtime, duel.Catalog.Ability("Nova"), 0);
            using var shown = new ShownEvents(runtime);
            runtime.Subscribe(EventKind.Activated);
            Equal(0, Garbage(() =>
            {
                using var checkpoint = runtime.Checkpoint();
                for (var replay = 0; replay < 2; replay++)
                {
                    runtime.Rewind(checkpoint);
                    shown.FollowRewind();
                    Ok(runtime.Activate(duel.Hero, nova));
                    runtime.Step(Ticks.Frame(60));
                    shown.Sift();
                    foreach (ref readonly var happened in runtime.DrainEvents())
                    {
                        Equal(0, replay);
                    }
                }
                True(runtime.GetStateHash() != 0);
                while (shown.TrySettle(runtime.Steps, out _))
                {
                    settled++;
                }
            }));
            True(settled > 200);
        }

        public static void MultiplayerMakesNone(Duel duel)
        {
            using var game = new Session(duel);
            var nova = duel.Catalog.Ability("Nova");
            Equal(0, Garbage(() =>
            {
                Ok(duel.Runtime.SetBase(duel.Foe, duel.Health, 100));
                Ok(game.Client.Activate(game.Hero, new Activation(nova, game.Foe)));
                game.Run(2);
            }));
            True(game.Blows > 200 && game[NoticeKind.Confirmed].Event.HasValue);
        }

        /// <summary>The bytes that 200 frames allocate, after some in which buffers grow and methods are compiled.</summary>
        private static long Garbage(Action frame)
        {
            long before = 0;
            for (var i = -40; i < 200; i++)
            {
                before = i == 0 ? GC.GetAllocatedBytesForCurrentThread() : before;
                frame();
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
    }
}
