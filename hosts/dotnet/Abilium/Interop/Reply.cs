using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Abilium
{
    /// <summary>Each thread's room for what a callback returns, which the library reads after it has returned.</summary>
    internal sealed unsafe class Reply
    {
        [ThreadStatic]
        private static Reply? current;

        private IntPtr memory;
        private int capacity;

        ~Reply() => Marshal.FreeHGlobal(memory);

        /// <summary>Never null, even for no bytes.</summary>
        public static byte* Bytes(ReadOnlySpan<byte> bytes)
        {
            var room = Room(bytes.Length + 1);
            bytes.CopyTo(new Span<byte>(room, bytes.Length));
            return room;
        }

        public static byte* Text(string? text)
        {
            if (text == null)
            {
                return null;
            }
            var most = Encoding.UTF8.GetMaxByteCount(text.Length);
            var room = Room(most + 1);
            room[Encoding.UTF8.GetBytes(text.AsSpan(), new Span<byte>(room, most))] = 0;
            return room;
        }

        private static byte* Room(int size)
        {
            var reply = current ??= new Reply();
            if (reply.capacity < size)
            {
                var larger = Marshal.AllocHGlobal(size);
                Marshal.FreeHGlobal(reply.memory);
                (reply.memory, reply.capacity) = (larger, size);
            }
            return (byte*)reply.memory;
        }
    }
}
