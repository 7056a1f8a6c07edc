using System;
using System.Globalization;

namespace Abilium
{
    /// <summary>A moment or a span of game time. Milliseconds and the usual frame rates are exact.</summary>
    public readonly struct Ticks : IEquatable<Ticks>
    {
        /// <summary>How many ticks one second has.</summary>
        public const long PerSecond = 705_600_000;

        /// <summary>Exactly this many ticks.</summary>
        public Ticks(long count) => Count = count;

        /// <summary>What is left of an effect that never expires.</summary>
        public static Ticks Forever => new Ticks(long.MaxValue);

        /// <summary>The exact number of ticks.</summary>
        public long Count { get; }

        /// <summary>In seconds. It is infinite for <see cref="Forever"/>.</summary>
        public double Seconds => Native.abilium_time_to_seconds(Count);

        /// <summary>Whether the two are the same.</summary>
        public static bool operator ==(Ticks left, Ticks right) => left.Count == right.Count;

        /// <summary>Whether the two differ.</summary>
        public static bool operator !=(Ticks left, Ticks right) => left.Count != right.Count;

        /// <summary>The nearest tick. NaN gives a negative time, which a step refuses.</summary>
        public static Ticks FromSeconds(double seconds) => new Ticks(Native.abilium_time_from_seconds(seconds));

        /// <summary>One frame at so many a second, to the nearest tick.</summary>
        public static Ticks Frame(int hertz) =>
            hertz > 0
                ? new Ticks((PerSecond + hertz / 2) / hertz)
                : throw new ArgumentOutOfRangeException(nameof(hertz), hertz, "It must be positive.");

        /// <inheritdoc/>
        public bool Equals(Ticks other) => Count == other.Count;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Ticks other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Count.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => Seconds.ToString(CultureInfo.InvariantCulture) + " s";
    }
}
