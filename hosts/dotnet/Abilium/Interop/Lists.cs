using System;
using System.Text;

namespace Abilium
{
    internal unsafe delegate Status ListCall<TState>(TState state, void* first, nuint capacity, nuint* count);

    /// <summary>Calls that fill an array, or say how long it has to be.</summary>
    internal static unsafe class Lists
    {
        /// <summary>Give it a static lambda, so that a buffer which is long enough means no garbage.</summary>
        public static ReadOnlySpan<T> Fill<T, TState>(ref T[]? buffer, TState state, ListCall<TState> call) where T : unmanaged
        {
            while (true)
            {
                nuint count = 0;
                var items = buffer.AsSpan();
                fixed (T* first = items)
                {
                    if (Calls.Found(call(state, first, (nuint)items.Length, &count), Status.ShortBuffer))
                    {
                        return items.Slice(0, (int)count);
                    }
                }
                Grow(ref buffer, (int)count);
            }
        }

        public static void Grow<T>(ref T[]? buffer, int count)
        {
            var length = buffer?.Length ?? 0;
            if (length < count)
            {
                buffer = new T[Math.Max(count, 2 * length)];
            }
        }

        public static T[] All<T, TState>(TState state, ListCall<TState> call) where T : unmanaged
        {
            T[]? buffer = null;
            var count = Fill(ref buffer, state, call).Length;
            Array.Resize(ref buffer, count);
            return buffer;
        }

        public static string Text<TState>(TState state, ListCall<TState> call)
        {
            var terminated = All<byte, TState>(state, call);
            return Encoding.UTF8.GetString(terminated, 0, terminated.Length - 1);
        }
    }
}
