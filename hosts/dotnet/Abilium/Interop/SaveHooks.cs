using System;
using System.Linq;

namespace Abilium
{
    /// <summary>The entry points through which a save or a load reaches the game.</summary>
    internal sealed unsafe class SaveHooks
    {
        private static readonly EntryPoint<Native.SaveFn> SaveEntry = new EntryPoint<Native.SaveFn>(Save);
        private static readonly EntryPoint<Native.CheckFn> CheckEntry = new EntryPoint<Native.CheckFn>(Check);
        private static readonly EntryPoint<Native.RestoreFn> RestoreEntry = new EntryPoint<Native.RestoreFn>(Restore);
        private static readonly EntryPoint<Native.MigrateFn> MigrateEntry = new EntryPoint<Native.MigrateFn>(Migrate);
        private static readonly EntryPoint<Native.EntityFn> AfterRestoreEntry = new EntryPoint<Native.EntityFn>(AfterRestore);

        private readonly Action<uint, SavedEntity>? migrate;
        private readonly Action<Links, Entity>? afterRestore;

        private SaveHooks(RuntimeOptions options) => (migrate, afterRestore) = (options.Migrate, options.AfterRestore);

        public static Raw.Saving Saving(RuntimeOptions options, Pins strings, Pins callbacks) => new Raw.Saving
        {
            size = Calls.Size<Raw.Saving>(),
            world_name = options.WorldName == null ? null : strings.Text(options.WorldName, nameof(options.WorldName)),
            game_version = options.GameVersion,
            oldest_version = options.OldestVersion,
            migrate = options.Migrate == null ? IntPtr.Zero : MigrateEntry.Address,
            after_restore = options.AfterRestore == null ? IntPtr.Zero : AfterRestoreEntry.Address,
            user = callbacks.Keep(new SaveHooks(options)),
            recreates_placed = Calls.Flag(options.RecreatesPlaced),
        };

        public static Raw.HostSection[] Sections(RuntimeOptions options, Pins strings, Pins callbacks) =>
            options.Sections.Select(section => new Raw.HostSection
            {
                size = Calls.Size<Raw.HostSection>(),
                name = strings.Text(Calls.Given(section, nameof(options.Sections)).Name, nameof(section.Name)),
                version = section.Version,
                save = SaveEntry.Address,
                check = CheckEntry.Address,
                restore = RestoreEntry.Address,
                user = callbacks.Keep(section),
            }).ToArray();

        [MonoPInvokeCallback(typeof(Native.SaveFn))]
        private static byte* Save(void* user, ulong links, ulong entity, void** data, nuint* size)
        {
            using var guard = Callbacks.Enter();
            try
            {
                var bytes = Callbacks.Target<IHostSection>(user).Save(new Links(links), new Entity(entity));
                *data = bytes.IsEmpty ? null : Reply.Bytes(bytes);
                *size = (nuint)bytes.Length;
                return null;
            }
            catch (Exception exception)
            {
                return Callbacks.Caught(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.CheckFn))]
        private static byte* Check(void* user, uint version, void* data, nuint size)
        {
            using var guard = Callbacks.Enter();
            try
            {
                return Reply.Text(Callbacks.Target<IHostSection>(user).Check(version, new ReadOnlySpan<byte>(data, (int)size)));
            }
            catch (Exception exception)
            {
                return Callbacks.Caught(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.RestoreFn))]
        private static void Restore(void* user, ulong links, ulong entity, uint version, void* data, nuint size)
        {
            using var guard = Callbacks.Enter();
            try
            {
                var bytes = new ReadOnlySpan<byte>(data, (int)size);
                Callbacks.Target<IHostSection>(user).Restore(new Links(links), new Entity(entity), version, bytes);
            }
            catch (Exception exception)
            {
                Callbacks.Caught(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.MigrateFn))]
        private static byte* Migrate(void* user, uint from, Raw.SavedEntity* raw)
        {
            using var guard = Callbacks.Enter();
            try
            {
                var saved = new SavedEntity(*raw);
                var template = saved.Template;
                Callbacks.Target<SaveHooks>(user).migrate!(from, saved);
                if (saved.Template != template)
                {
                    raw->template_name = Reply.Bytes(Utf8.Of(saved.Template, nameof(saved.Template)));
                }
                (raw->region, raw->position, raw->is_discarded) = (saved.Region, saved.Position, Calls.Flag(saved.IsDiscarded));
                return null;
            }
            catch (Exception exception)
            {
                return Callbacks.Caught(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.EntityFn))]
        private static void AfterRestore(void* user, ulong links, ulong entity)
        {
            using var guard = Callbacks.Enter();
            try
            {
                Callbacks.Target<SaveHooks>(user).afterRestore!(new Links(links), new Entity(entity));
            }
            catch (Exception exception)
            {
                Callbacks.Caught(exception);
            }
        }
    }
}
