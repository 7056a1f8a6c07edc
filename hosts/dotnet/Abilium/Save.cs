using System;

namespace Abilium
{
    /// <summary>A whole world at one moment. It does not need its runtime, so another thread can write it out.</summary>
    public sealed unsafe class Save : IDisposable
    {
        internal Save(ulong handle) => Handle = handle;

        /// <summary>What it is of.</summary>
        public SaveInfo Info
        {
            get
            {
                Raw.SaveInfo raw = default;
                Calls.Must(Native.abilium_save_info(Handle, &raw, Calls.Size<Raw.SaveInfo>()));
                return new SaveInfo(raw);
            }
        }

        internal ulong Handle { get; }

        /// <summary>Reads what <see cref="ToBytes"/> gave, in this or an earlier release.</summary>
        public static Save FromBytes(ReadOnlySpan<byte> bytes)
        {
            ulong handle;
            fixed (byte* data = bytes)
            {
                Calls.Must(Native.abilium_save_from_bytes(data, (nuint)bytes.Length, &handle));
            }
            return new Save(handle);
        }

        /// <summary>Reads a slot folder that <see cref="Flush"/> wrote.</summary>
        public static Save FromFolder(string folder)
        {
            ulong handle;
            fixed (byte* path = Utf8.Of(folder, nameof(folder)))
            {
                Calls.Must(Native.abilium_save_from_folder(path, &handle));
            }
            return new Save(handle);
        }

        /// <summary>The game's own bytes in a slot folder, for a menu of slots. It reads only the manifest.</summary>
        public static byte[] ReadHostData(string folder) =>
            Lists.All<byte, byte[]>(Utf8.Of(folder, nameof(folder)), static (it, first, capacity, count) =>
            {
                fixed (byte* path = it)
                {
                    return Native.abilium_host_data_from_folder(path, (byte*)first, capacity, count);
                }
            });

        /// <summary>The bytes that <see cref="Runtime.Save"/> was given.</summary>
        public byte[] GetHostData() =>
            Lists.All<byte, ulong>(Handle, static (it, first, capacity, count) => Native.abilium_save_host_data(it, (byte*)first, capacity, count));

        /// <summary>The save in one piece, with a header and a checksum.</summary>
        public byte[] ToBytes()
        {
            void* data;
            nuint size;
            Calls.Must(Native.abilium_save_bytes(Handle, &data, &size));
            return new ReadOnlySpan<byte>(data, checked((int)size)).ToArray();
        }

        /// <summary>Stores it in a slot folder. Wherever this is cut off, the slot opens whole, as the old save or the new one.</summary>
        public void Flush(string folder)
        {
            fixed (byte* path = Utf8.Of(folder, nameof(folder)))
            {
                Calls.Must(Native.abilium_save_flush(Handle, path, null));
            }
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => Calls.Release(Native.abilium_save_destroy(Handle));
    }
}
