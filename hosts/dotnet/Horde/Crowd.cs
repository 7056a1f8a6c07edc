using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Horde
{
    /// <summary>A position, and a rotation that only takes up room.</summary>
    internal struct Transform
    {
        public Vector3 Position;
        public Quaternion Rotation;
    }

    /// <summary>The game's own side, as in benches/horde/crowd.rs. It draws the same numbers in the same order.</summary>
    internal sealed class Crowd
    {
        private readonly float side;
        private ulong random = 1;

        public Crowd(int units) => (Units, side) = (units, MathF.Sqrt(units * 10f));

        public int Units { get; }

        /// <summary>Grunt, rogue, vampire, mage or captain.</summary>
        public static int ClassOf(int slot) => (slot / 2 % 100) switch { < 60 => 0, < 80 => 1, < 94 => 2, < 99 => 3, _ => 4 };

        public (Vector3 Position, Vector2 Velocity) Place()
        {
            var position = new Vector3(Unit() * side, Unit() * side, 0);
            var angle = Unit() * MathF.Tau;
            // Rust draws one of hecs' archetypes here.
            Next();
            return (position, new Vector2(4 * MathF.Cos(angle), 4 * MathF.Sin(angle)));
        }

        public void Walk(Span<Transform> transforms, Span<Vector2> velocities)
        {
            var most = side;
            for (var i = 0; i < transforms.Length; i++)
            {
                ref var at = ref transforms[i].Position;
                ref var speed = ref velocities[i];
                var stride = speed / 60;
                float x = at.X + stride.X, y = at.Y + stride.Y;
                at.X = x;
                at.Y = y;
                if (x < 0 || x > most)
                {
                    speed.X = -speed.X;
                }
                if (y < 0 || y > most)
                {
                    speed.Y = -speed.Y;
                }
            }
        }

        /// <summary>The slots of each of a second's 60 frames.</summary>
        public List<int>[] Turns()
        {
            var turns = Enumerable.Range(0, 60).Select(_ => new List<int>()).ToArray();
            for (var slot = 0; slot < Units; slot++)
            {
                turns[Below(60)].Add(slot);
            }
            return turns;
        }

        public int FoeOf(int slot) => Below(Units / 2) * 2 + (~slot & 1);

        private int Below(int count) => (int)((Next() >> 32) * (ulong)count >> 32);

        private float Unit() => (float)((Next() >> 11) / (double)(1UL << 53));

        /// <summary>SplitMix64.</summary>
        private ulong Next()
        {
            var z = random += 0x9e3779b97f4a7c15;
            z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
            z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
            return z ^ (z >> 31);
        }
    }
}
