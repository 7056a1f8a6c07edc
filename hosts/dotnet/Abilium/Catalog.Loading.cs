using System;
using System.Collections.Generic;

namespace Abilium
{
    /// <summary>Compiled content. It never changes, so any thread may use it.</summary>
    public sealed unsafe partial class Catalog : IDisposable
    {
        private static readonly EntryPoint<Native.ReadFn> Reader = new EntryPoint<Native.ReadFn>(Read);

        internal Catalog(ulong handle, Diagnostic[] warnings) => (Handle, Warnings) = (handle, warnings);

        /// <summary>What looked wrong in the content, but did not stop it from loading.</summary>
        public IReadOnlyList<Diagnostic> Warnings { get; }

        internal ulong Handle { get; }

        /// <summary>Compiles TOML text, which cannot name other files.</summary>
        /// <exception cref="ContentException">The content has errors.</exception>
        public static Catalog FromToml(string toml)
        {
            using var pins = new Pins();
            return Create(new Raw.CatalogDef { toml = pins.Text(toml, nameof(toml)) });
        }

        /// <summary>Compiles a TOML file, or a folder of them.</summary>
        /// <param name="path">The file or the folder.</param>
        /// <param name="read">
        /// Supplies the file <paramref name="path"/> and each that it names, in place of the disk. It returns null for one
        /// that does not exist.
        /// </param>
        /// <exception cref="ContentException">The content has errors.</exception>
        public static Catalog Load(string path, Func<string, byte[]?>? read = null)
        {
            using var pins = new Pins();
            var def = new Raw.CatalogDef { path = pins.Text(path, nameof(path)) };
            if (read != null)
            {
                def.read = Reader.Address;
                def.user = pins.Keep(read);
            }
            return Create(def);
        }

        /// <summary>Frees it. Its runtimes go on working.</summary>
        public void Dispose() => Calls.Release(Native.abilium_catalog_destroy(Handle));

        private static Catalog Create(Raw.CatalogDef def)
        {
            ulong handle = 0, list = 0;
            def.size = Calls.Size<Raw.CatalogDef>();
            var status = Native.abilium_catalog_create(&def, &handle, &list);
            try
            {
                if (Calls.Found(status, Status.InvalidContent))
                {
                    return new Catalog(handle, Diagnostics(list));
                }
                throw new ContentException(Calls.LastError(), Diagnostics(list));
            }
            catch
            {
                Calls.Release(Native.abilium_catalog_destroy(handle));
                throw;
            }
            finally
            {
                Calls.Release(Native.abilium_diagnostics_destroy(list));
            }
        }

        private static Diagnostic[] Diagnostics(ulong list) =>
            list == 0 ? Array.Empty<Diagnostic>() : Array.ConvertAll(
                Lists.All<Raw.Diagnostic, ulong>(list, static (it, first, capacity, count) =>
                    Native.abilium_diagnostics_list(it, (Raw.Diagnostic*)first, Calls.Size<Raw.Diagnostic>(), capacity, count)),
                raw => new Diagnostic(raw));

        [MonoPInvokeCallback(typeof(Native.ReadFn))]
        private static byte Read(void* user, byte* path, void** data, nuint* size)
        {
            using var guard = Callbacks.Enter();
            try
            {
                if (Callbacks.Target<Func<string, byte[]?>>(user)(Utf8.Read(path)!) is { } bytes)
                {
                    *data = Reply.Bytes(bytes);
                    *size = (nuint)bytes.Length;
                    return 1;
                }
            }
            catch (Exception exception)
            {
                Callbacks.Caught(exception);
            }
            return 0;
        }
    }
}
