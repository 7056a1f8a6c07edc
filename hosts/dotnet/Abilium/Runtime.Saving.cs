using System;
using System.Linq;

namespace Abilium
{
    /// <summary>How a load goes.</summary>
    [Flags]
    public enum LoadOptions
    {
        /// <summary>A record that does not fit the content fails, and the others load.</summary>
        None = 0,

        /// <summary>Drops or resets what no longer fits the content, where otherwise the record fails.</summary>
        Reconcile = 1,

        /// <summary>Tries every record first, and throws with nothing changed if any would fail.</summary>
        AllOrNothing = 2,

        /// <summary>Leaves alone the placed entities that have no record, where otherwise they are reset.</summary>
        KeepUnsaved = 4,

        /// <summary>Gives saved entities what a patch has changed in their templates, and their levels' new positions.</summary>
        AdoptPatches = 8,
    }

    public sealed unsafe partial class Runtime
    {
        /// <summary>Captures the whole world. Queued activations are left out, so save just after a step.</summary>
        /// <param name="hostData">Up to 65,536 bytes of your own, such as a title and the date for a menu of slots.</param>
        public Save Save(ReadOnlySpan<byte> hostData = default)
        {
            ulong plain = 0, whole;
            var status = Native.abilium_save_create(Handle, &plain, null, 0);
            try
            {
                Calls.Must(status);
                fixed (byte* data = hostData)
                {
                    Calls.Must(Native.abilium_save_with_host_data(plain, data, (nuint)hostData.Length, &whole));
                }
                return new Save(whole);
            }
            finally
            {
                Calls.Release(Native.abilium_save_destroy(plain));
            }
        }

        /// <summary>
        /// Makes the world what it was in a save, and returns what became of each record. One that fails is no error unless
        /// the load is all or nothing. Saves keep no handles, so afterwards ask <see cref="View.Find"/>.
        /// </summary>
        public LoadedRecord[] Load(Save save, LoadOptions options = LoadOptions.None)
        {
            var raw = new Raw.LoadOptions
            {
                size = Calls.Size<Raw.LoadOptions>(),
                reconciles = Calls.Flag(options.HasFlag(LoadOptions.Reconcile)),
                is_all_or_nothing = Calls.Flag(options.HasFlag(LoadOptions.AllOrNothing)),
                keeps_unsaved = Calls.Flag(options.HasFlag(LoadOptions.KeepUnsaved)),
                flags = options.HasFlag(LoadOptions.AdoptPatches) ? Raw.LoadAdoptsPatches : 0,
            };
            ulong report = 0;
            var status = Native.abilium_load(Handle, Calls.Given(save, nameof(save)).Handle, &raw, &report);
            return Records(status, report);
        }

        /// <summary>Streams a region out: captures its entities, holds their records, and despawns them.</summary>
        public Export Unload(Region region, Absence absence = Absence.Frozen)
        {
            Export captured = default;
            Calls.Must(Native.abilium_unload_region(Handle, region.Bits, absence, (Raw.Export*)&captured, Calls.Size<Export>()));
            return captured;
        }

        /// <summary>Streams a region in. Spawn its placed entities first.</summary>
        public LoadedRecord[] Load(Region region)
        {
            ulong report = 0;
            var status = Native.abilium_load_region(Handle, region.Bits, &report);
            return Records(status, report);
        }

        /// <summary>Takes what became of the records of placed entities that were spawned after their load.</summary>
        public LoadedRecord[] TakeLoadedRecords()
        {
            ulong report = 0;
            var status = Native.abilium_take_import(Handle, &report);
            return Records(status, report);
        }

        private static LoadedRecord[] Records(Status status, ulong report)
        {
            try
            {
                Callbacks.Rethrow();
                // Reading the report replaces the thread's last error.
                var failure = status == Status.Ok ? null : Calls.Failure(status);
                var records = Array.ConvertAll(
                    Lists.All<Raw.Record, ulong>(report, static (it, first, capacity, count) =>
                        Native.abilium_import_list(it, (Raw.Record*)first, Calls.Size<Raw.Record>(), capacity, count)),
                    raw => new LoadedRecord(raw));
                if (failure == null)
                {
                    return records;
                }
                throw records.FirstOrDefault(it => it.IsFailure).Message is { } first
                    ? new AbiliumException(status, $"{failure.Message}\n{first}")
                    : failure;
            }
            finally
            {
                Calls.Release(Native.abilium_import_destroy(report));
            }
        }
    }
}
