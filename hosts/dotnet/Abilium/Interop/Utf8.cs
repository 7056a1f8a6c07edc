using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Abilium
{
    internal static unsafe class Utf8
    {
        public static string? Read(byte* text) => text == null ? null : Marshal.PtrToStringUTF8((IntPtr)text);

        /// <summary>The bytes with a NUL after them.</summary>
        public static byte[] Of(string text, string name) =>
            Calls.Given(text, name).Contains('\0')
                ? throw new ArgumentException("It cannot contain a NUL.", name)
                : Encoding.UTF8.GetBytes(text + '\0');
    }

    /// <summary>Keeps strings in place for a call that takes more of them than <c>fixed</c> can name.</summary>
    internal sealed unsafe class Pins : IDisposable
    {
        private readonly List<GCHandle> handles = new List<GCHandle>();

        public byte* Text(string text, string name)
        {
            var handle = GCHandle.Alloc(Utf8.Of(text, name), GCHandleType.Pinned);
            handles.Add(handle);
            return (byte*)handle.AddrOfPinnedObject();
        }

        /// <summary>A user pointer, from which <see cref="Callbacks.Target"/> gets the object back.</summary>
        public void* Keep(object target)
        {
            var handle = GCHandle.Alloc(target);
            handles.Add(handle);
            return (void*)GCHandle.ToIntPtr(handle);
        }

        public void Dispose()
        {
            lock (handles)
            {
                handles.ForEach(handle => handle.Free());
                handles.Clear();
            }
        }
    }
}
