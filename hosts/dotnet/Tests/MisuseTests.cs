using System;
using System.Runtime.CompilerServices;
using System.Threading;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    internal static class MisuseTests
    {
        public static void EveryOwnerThrowsOnceItIsDisposedAndCanBeDisposedAgain(Duel duel)
        {
            var runtime = duel.Runtime;
            using var empty = new Runtime(duel.Catalog);
            var (save, checkpoint, reader) = (runtime.Save(), runtime.Checkpoint(), runtime.CreateChangeReader());
            var (shown, server, client) = (new ShownEvents(runtime), new Server(runtime), new Client(empty, 1));
            runtime.Subscribe(EventKind.All);
            Ok(duel.Use("Strike"));
            True(runtime.DrainEvents().MoveNext());
            var uses = new (IDisposable Owner, Action Use)[]
            {
                (save, () => save.ToBytes()),
                (checkpoint, () => runtime.Rewind(checkpoint)),
                (reader, () => reader.Read(new Change[1])),
                (shown, shown.Sift),
                (server, server.RunActions),
                (client, () => client.Step(default)),
                (duel.Catalog, () => duel.Catalog.Ability("Strike")),
                (runtime, () => duel.Wait(1)),
                (runtime, () => runtime.DrainEvents().MoveNext()),
                (default(Checkpoint), () => _ = default(Checkpoint).Steps),
            };
            foreach (var (owner, use) in uses)
            {
                owner.Dispose();
                Throws<ObjectDisposedException>(use);
                owner.Dispose();
            }
        }

        public static void AStaleEntityIsRefusedAndCannotBeRead(Duel duel)
        {
            var (runtime, crate) = (duel.Runtime, duel.Runtime.Spawn(duel.Catalog.Template("Crate")));
            True(runtime.TryGetValue(duel.Foe, duel.Health, out var health) && health == 100);
            Ok(runtime.Despawn(duel.Foe));
            True(!runtime.Contains(duel.Foe) && !runtime.Contains(default) && !runtime.TryGetValue(duel.Foe, duel.Health, out _));
            True(!runtime.TryGetValue(crate, duel.Catalog.Attribute("Power"), out _));
            Equal((Status.InvalidTarget, Status.InvalidEntity), (duel.Use("Strike").Status, runtime.Despawn(duel.Foe).Status));
            Fails(Status.InvalidEntity, () => _ = duel.FoeHealth);
        }

        public static void BadArgumentsThrow(Duel duel)
        {
            var (runtime, two) = (duel.Runtime, new[] { duel.Hero, duel.Foe });
            Fails(Status.InvalidArgument, () => runtime.Spawn(default(Spawn)));
            Fails(Status.InvalidArgument, () => runtime.Activate(duel.Hero, default));
            Fails(Status.InvalidDuration, () => duel.Wait(double.NaN));
            Throws<ArgumentException>(() => runtime.SetPositions(two, new Position[1]));
            Throws<ArgumentException>(() => runtime.SetPositions(two, new Position[2], new Status[1]));
            Throws<ArgumentException>(() => runtime.GetValues(two, duel.Health, new double[1]));
            Throws<ArgumentException>(() => runtime.GetPositions(two, new Position[1]));
            Throws<ArgumentException>(() => runtime.Spawn(new Spawn[3], two));
            Throws<ArgumentOutOfRangeException>(() => runtime.Reserve(duel.Mage, -1));
            Throws<ArgumentOutOfRangeException>(() => new Runtime(duel.Catalog, new RuntimeOptions { Threads = -1 }).Dispose());
            Throws<ArgumentNullException>(() => new Runtime(null!).Dispose());
        }

        public static void AScopeHoldsOffOtherThreadsUntilItEnds(Duel duel)
        {
            var other = new Thread(() => duel.Runtime.Damage(duel.Foe, 1));
            using (duel.Runtime.BeginReading())
            {
                other.Start();
                True(!other.Join(100));
                Equal(100, duel.FoeHealth);
                Fails(Status.InCallback, () => duel.Wait(1));
                Fails(Status.InCallback, duel.Runtime.Dispose);
                Fails(Status.InvalidArgument, () => duel.Runtime.BeginChanging().Dispose());
            }
            other.Join();
            Equal(99, duel.FoeHealth);
        }

        public static void ADisposedRuntimeLetsGoOfItsCallbacks(Duel duel)
        {
            (Runtime? runtime, WeakReference? callback) = (null, null);
            // On a thread of its own, since Mono takes any stale word on a live stack for a reference.
            var maker = new Thread(() => (runtime, callback) = WithACallback(duel.Catalog));
            maker.Start();
            maker.Join();
            GC.Collect();
            var disposer = new Thread(() => runtime!.Dispose());
            disposer.Start();
            disposer.Join();
            GC.Collect();
            True(!callback!.IsAlive);
            GC.KeepAlive(runtime);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static (Runtime, WeakReference) WithACallback(Catalog catalog)
        {
            var target = new object();
            return (new Runtime(catalog, new RuntimeOptions { AfterRestore = (_, _) => GC.KeepAlive(target) }), new WeakReference(target));
        }
    }
}
