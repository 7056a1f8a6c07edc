using System;
using System.Collections.Generic;
using System.Numerics;
using Abilium;

namespace Horde
{
    /// <summary>Units that act once a second, and are replaced when they die, as in benches/horde/on_abilium/game.rs.</summary>
    internal sealed class Game : IDisposable
    {
        private const int Mage = 3;

        private static readonly string[] Classes = { "Grunt", "Rogue", "Vampire", "Mage", "Captain" };
        private static readonly Ticks Frame = Ticks.Frame(60);

        private readonly Runtime runtime;
        private readonly Crowd crowd;
        private readonly TemplateId[] templates;
        private readonly AbilityId attack, fireball;
        private readonly List<int>[] turns;
        private readonly Order[] orders;

        /// <summary>By slot. A unit's user number is its slot.</summary>
        private readonly Entity[] units;

        // These three go by Entity.Index, so that moving everyone walks the library's memory nearly in order. Each death is
        // replaced at once, so they have no gaps.
        private readonly Entity[] entities;
        private readonly Transform[] transforms;
        private readonly Vector2[] velocities;

        // One batch of spawns.
        private readonly List<int> vacant;
        private readonly List<Entity> dead;
        private readonly Spawn[] spawns;
        private readonly Vector2[] headings;
        private readonly Entity[] spawned;

        /// <summary>Spawns over one second, so that the units' timers are out of phase.</summary>
        public Game(Catalog catalog, int count)
        {
            (runtime, crowd) = (new Runtime(catalog), new Crowd(count));
            templates = Array.ConvertAll(Classes, catalog.Template);
            (attack, fireball) = (catalog.Ability("Attack"), catalog.Ability("Fireball"));
            (units, entities, transforms, velocities) = (new Entity[count], new Entity[count], new Transform[count], new Vector2[count]);
            (vacant, dead) = (new List<int>(count), new List<Entity>(count));
            (spawns, headings, spawned) = (new Spawn[count], new Vector2[count], new Entity[count]);
            runtime.Subscribe(EventKind.Damaged);
            runtime.Subscribe(EventKind.Applied);
            runtime.Subscribe(EventKind.Died);
            foreach (var turn in crowd.Turns())
            {
                Fill(turn);
                runtime.Step(Frame);
            }
            (turns, orders) = (crowd.Turns(), new Order[count]);
        }

        /// <summary>A sum of what the events said, so that reading them cannot be optimised away.</summary>
        public double Seen { get; private set; }

        public ulong Hash => runtime.GetStateHash();

        /// <summary>Plays one frame, and returns how many blows were dealt.</summary>
        public int Play(int frame, bool isMoving)
        {
            using var scope = runtime.BeginChanging();
            if (isMoving)
            {
                crowd.Walk(transforms, velocities);
                Must(runtime.SetPositions<Transform>(entities, transforms, 0));
            }
            var count = 0;
            foreach (var slot in turns[frame % 60])
            {
                orders[count++] = new Order(units[slot], Crowd.ClassOf(slot) == Mage ? fireball : attack, units[crowd.FoeOf(slot)]);
            }
            runtime.Activate(orders.AsSpan(0, count));
            runtime.Step(Frame);
            var blows = Present();
            foreach (var entity in dead)
            {
                vacant.Add((int)runtime.GetUser(entity));
                Must(runtime.Despawn(entity));
            }
            Fill(vacant);
            dead.Clear();
            vacant.Clear();
            return blows;
        }

        public void Dispose() => runtime.Dispose();

        private static void Must(Result result)
        {
            if (!result.IsOk)
            {
                throw new InvalidOperationException($"The game went wrong: {result}");
            }
        }

        private int Present()
        {
            var blows = 0;
            foreach (ref readonly var happened in runtime.DrainEvents())
            {
                Seen += (uint)happened.Entity.Bits;
                if (happened.Is(out DamagedEvent blow))
                {
                    Seen += blow.Amount + (blow.Lets.Count > 0 ? blow.Lets[0] : 0);
                    blows++;
                }
                else if (happened.Kind == EventKind.Died)
                {
                    dead.Add(happened.Entity);
                }
            }
            return blows;
        }

        private void Fill(List<int> slots)
        {
            for (var i = 0; i < slots.Count; i++)
            {
                var (slot, (at, velocity)) = (slots[i], crowd.Place());
                headings[i] = velocity;
                spawns[i] = new Spawn(templates[Crowd.ClassOf(slot)], new Position(at.X, at.Y, at.Z))
                {
                    Team = new Team(1 + (uint)slot % 2),
                    User = (IntPtr)slot,
                };
            }
            Must(runtime.Spawn(spawns.AsSpan(0, slots.Count), spawned.AsSpan(0, slots.Count)));
            for (var i = 0; i < slots.Count; i++)
            {
                var (index, at) = (spawned[i].Index, spawns[i].Position);
                units[slots[i]] = entities[index] = spawned[i];
                transforms[index] = new Transform { Position = new Vector3(at.X, at.Y, at.Z), Rotation = Quaternion.Identity };
                velocities[index] = headings[i];
            }
        }
    }
}
