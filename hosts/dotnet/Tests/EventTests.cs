using System;
using System.Linq;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    internal static class EventTests
    {
        public static void AnEventOutlivesLaterDrainsAndItsRuntime(Duel duel)
        {
            var (strike, hit) = (duel.Catalog.Ability("Strike"), duel.Catalog.Effect("Hit"));
            duel.Runtime.Subscribe(EventKind.Damaged);
            duel.Wait(2);
            Ok(duel.Use("Strike"));
            var kept = duel.Events().Single();
            duel.Wait(1);
            Ok(duel.Runtime.SetBase(duel.Hero, duel.Catalog.Attribute("Power"), 33));
            Ok(duel.Use("Strike"));
            Equal(1, duel.Events().Count);
            duel.Dispose();

            True(!kept.Is(out DiedEvent _));
            True(kept.Is(out DamagedEvent blow));
            Equal((EventKind.Damaged, 2, 1UL), (kept.Kind, kept.Time.Seconds, kept.Step));
            Equal((duel.Foe, duel.Hero, strike, hit), (blow.Entity, blow.Source, blow.Ability, blow.Effect));
            Equal((10, 1, 10), (blow.Amount, blow.Lets.Count, blow.Lets[0]));
            Throws<ArgumentOutOfRangeException>(() => _ = blow.Lets[1]);
        }

        public static void ALoopThatStopsOrChangesTheWorldLosesNone(Duel duel)
        {
            var (runtime, power, seen) = (duel.Runtime, duel.Catalog.Attribute("Power"), 10);
            runtime.Subscribe(EventKind.AttributeChanged);
            for (var i = 0; i < 200; i++)
            {
                Ok(runtime.AddToBase(duel.Hero, power, 1));
            }
            foreach (var stop in new[] { 11, 74, 75, 138, 999 })
            {
                foreach (ref readonly var happened in runtime.DrainEvents())
                {
                    True(happened.Is(out AttributeChangedEvent change));
                    Equal(++seen, change.NewValue);
                    if (seen == 210)
                    {
                        Ok(runtime.AddToBase(duel.Hero, power, 1));
                    }
                    if (seen == stop)
                    {
                        break;
                    }
                }
            }
            Equal(211, seen);
        }

        public static void SubscriptionsCanBeForOneEntity(Duel duel)
        {
            var runtime = duel.Runtime;
            runtime.Subscribe(EventKind.All, duel.Hero);
            Ok(duel.Use("Strike"));
            Equal(duel.Hero, duel.Events().Select(it => it.Entity).Distinct().Single());
            runtime.Unsubscribe(EventKind.All, duel.Hero);
            runtime.Subscribe(EventKind.Damaged);
            runtime.Unsubscribe(EventKind.Damaged);
            Ok(duel.Use("Nova"));
            Equal(0, duel.Events().Count);
            Throws<ArgumentException>(() => runtime.Subscribe(EventKind.Died, default));
            Fails(Status.InvalidArgument, () => runtime.Subscribe((EventKind)999));
        }

        public static void AReaderSeesWhatHasChanged(Duel duel)
        {
            using var reader = duel.Runtime.CreateChangeReader();
            var changes = new Change[4];
            Equal(2, reader.Read(changes));
            True(changes[1].Changes.HasFlag(Changes.Appeared));
            Ok(duel.Runtime.Damage(duel.Foe, 1));
            Equal((1, duel.Foe, Changes.Values), (reader.Read(changes), changes[0].Entity, changes[0].Changes));
            Equal(0, reader.Read(changes));
        }

        public static void AReplayShowsNothingTwice(Duel duel)
        {
            var runtime = duel.Runtime;
            runtime.Subscribe(EventKind.Activated);
            using var shown = new ShownEvents(runtime);
            using var before = runtime.Checkpoint();
            Ok(duel.Use("Nova"));
            Ok(duel.Use("Strike"));
            shown.Sift();
            Equal(2, duel.Events().Count);

            runtime.Rewind(before);
            shown.FollowRewind();
            duel.Wait(0.1);
            Ok(duel.Use("Strike"));
            shown.Sift();
            Equal(0, duel.Events().Count);
            True(shown.TrySettle(2, out var first));
            True(shown.TrySettle(2, out var second));
            True(!shown.TrySettle(2, out _));
            Equal((NoticeKind.Cancelled, NoticeKind.Confirmed), (first.Kind, second.Kind));
            True(first.Event!.Value.Is(out ActivatedEvent undone) && undone.Ability == duel.Catalog.Ability("Nova"));
        }

        public static void CheckpointsSayHowTheyDiffer(Duel duel)
        {
            duel.Wait(2);
            Ok(duel.Runtime.SetUser(duel.Foe, (IntPtr)5));
            using var first = duel.Runtime.Checkpoint();
            Ok(duel.Runtime.Damage(duel.Foe, 1));
            using var second = duel.Runtime.Checkpoint();
            Equal((2, 1UL, null), (first.Now.Seconds, first.Steps, first.FirstDifference(first)));
            Says("Health", first.FirstDifference(second));
            Says("99", second.GetFields());
            Ok(duel.Runtime.Despawn(duel.Foe));
            duel.Runtime.Rewind(first);
            Equal((100, (IntPtr)5), (duel.FoeHealth, duel.Runtime.GetUser(duel.Foe)));
        }
    }
}
