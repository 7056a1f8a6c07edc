using System;

namespace Abilium
{
    /// <summary>Something that happened to one entity. <c>Is</c> gives the details of its kind. It can be copied and kept.</summary>
    public readonly unsafe partial struct GameplayEvent
    {
        internal readonly Raw.Event raw;
        internal readonly Lets lets;
        private readonly Refusal refusal;

        /// <summary>Copies what <paramref name="raw"/> points at, which the library frees at its next drain.</summary>
        internal GameplayEvent(in Raw.Event raw)
        {
            this.raw = raw;
            lets = new Lets(raw.lets, (int)raw.let_count);
            refusal = raw.refusal == null ? default : new Refusal(*raw.refusal);
        }

        internal Refusal? Refusal => raw.refusal == null ? (Refusal?)null : refusal;
    }

    /// <summary>An effect's <c>let</c> values, in the order of <see cref="Catalog.GetLetNames"/>.</summary>
    public unsafe struct Lets
    {
        private fixed double values[Raw.MostLets];

        internal Lets(double* first, int count)
        {
            Count = Math.Min(count, Raw.MostLets);
            for (var i = 0; i < Count; i++)
            {
                values[i] = first[i];
            }
        }

        /// <summary>How many there are.</summary>
        public int Count { get; }

        /// <summary>One of them.</summary>
        public readonly double this[int index] =>
            (uint)index < (uint)Count ? values[index] : throw new ArgumentOutOfRangeException(nameof(index), index, $"There are {Count}.");
    }
}
