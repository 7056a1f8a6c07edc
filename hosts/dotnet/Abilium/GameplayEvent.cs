using System;
using System.Runtime.InteropServices;

namespace Abilium
{
    /// <summary>Something that happened to one entity. <c>Is</c> gives the details of its kind. It can be copied and kept.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe partial struct GameplayEvent
    {
        // The raw event comes first, so that the library can write straight into an array of these. To it, the other fields
        // are those of a later release.
        internal readonly Raw.Event raw;
        internal readonly Lets lets;
        private readonly Refusal refusal;

        internal Refusal? Refusal => raw.refusal == null ? (Refusal?)null : refusal;

        internal static GameplayEvent Copy(Raw.Event* raw)
        {
            GameplayEvent copy = default;
            *(Raw.Event*)&copy = *raw;
            Detach(new Span<GameplayEvent>(&copy, 1));
            return copy;
        }

        /// <summary>Copies into each event what it points at, which the library frees at its next drain.</summary>
        internal static void Detach(Span<GameplayEvent> events)
        {
            fixed (GameplayEvent* first = events)
            {
                for (var it = first; it < first + events.Length; it++)
                {
                    (&it->lets)->Fill(it->raw.lets, (int)it->raw.let_count);
                    if (it->raw.refusal != null)
                    {
                        *(Raw.Refusal*)&it->refusal = *it->raw.refusal;
                    }
                }
            }
        }
    }

    /// <summary>An effect's <c>let</c> values, in the order of <see cref="Catalog.GetLetNames"/>.</summary>
    public unsafe struct Lets
    {
        private fixed double values[Raw.MostLets];

        /// <summary>How many there are.</summary>
        public int Count { get; private set; }

        /// <summary>One of them.</summary>
        public readonly double this[int index] =>
            (uint)index < (uint)Count ? values[index] : throw new ArgumentOutOfRangeException(nameof(index), index, $"There are {Count}.");

        internal void Fill(double* first, int count)
        {
            Count = Math.Min(count, Raw.MostLets);
            for (var i = 0; i < Count; i++)
            {
                values[i] = first[i];
            }
        }
    }
}
