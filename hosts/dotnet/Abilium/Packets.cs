using System;
using System.Runtime.InteropServices;

namespace Abilium
{
    /// <summary>
    /// Handed a packet to carry to or from a client. It may not use the server or the client that is sending, nor a server's
    /// runtime. Keep the delegate in a field, since making one is garbage.
    /// </summary>
    public delegate void PacketHandler(ulong client, ReadOnlySpan<byte> packet);

    /// <summary>Lends a handler to the library for one send.</summary>
    internal readonly unsafe ref struct Delivery
    {
        private static readonly EntryPoint<Native.PacketFn> Entry = new EntryPoint<Native.PacketFn>(Deliver);

        public Delivery(PacketHandler deliver) => User = (void*)GCHandle.ToIntPtr(GCHandle.Alloc(Calls.Given(deliver, nameof(deliver))));

        public static IntPtr Address { get; } = Entry.Address;

        public void* User { get; }

        public void Dispose() => GCHandle.FromIntPtr((IntPtr)User).Free();

        [MonoPInvokeCallback(typeof(Native.PacketFn))]
        private static void Deliver(void* user, ulong client, void* data, nuint size)
        {
            using var guard = Callbacks.Enter();
            try
            {
                Callbacks.Target<PacketHandler>(user)(client, new ReadOnlySpan<byte>(data, (int)size));
            }
            catch (Exception exception)
            {
                Callbacks.Caught(exception);
            }
        }
    }
}
