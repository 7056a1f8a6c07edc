using System;

namespace Abilium
{
    /// <summary>A world of entities, and the rules that run on it. Any thread may call it.</summary>
    public sealed unsafe partial class Runtime : View, IDisposable
    {
        private readonly Pins callbacks = new Pins();

        /// <summary>Makes an empty world, and starts its threads.</summary>
        public Runtime(Catalog catalog, RuntimeOptions? options = null)
        {
            try
            {
                Handle = Create(Calls.Given(catalog, nameof(catalog)), options ?? new RuntimeOptions());
            }
            catch
            {
                callbacks.Dispose();
                throw;
            }
            events = new EventBuffer(Handle);
        }

        /// <summary>How many steps have run.</summary>
        public ulong Steps
        {
            get
            {
                ulong steps;
                Calls.Must(Native.abilium_steps(Handle, &steps));
                return steps;
            }
        }

        /// <summary>Lets time pass: timed work, casts and channels, and then queued activations.</summary>
        public void Step(Ticks elapsed) => Calls.Must(Native.abilium_step(Handle, elapsed.Count));

        /// <summary>A hash of all gameplay state, for desync checks. It reads every entity.</summary>
        public ulong GetStateHash()
        {
            ulong hash;
            Calls.Must(Native.abilium_state_hash(Handle, &hash));
            return hash;
        }

        /// <summary>Keeps the runtime locked for this thread's reads. Other threads can read meanwhile, and nothing can change.</summary>
        public Scope BeginReading() => new Scope(Handle, Native.abilium_begin_reading(Handle));

        /// <summary>Keeps the runtime to this thread, for any calls. Each change still commits on its own.</summary>
        public Scope BeginChanging() => new Scope(Handle, Native.abilium_begin_changing(Handle));

        /// <summary>The content that it has now, which you dispose. It also takes ids from before a patch.</summary>
        public Catalog GetCatalog()
        {
            ulong catalog;
            Calls.Must(Native.abilium_runtime_catalog(Handle, &catalog));
            return new Catalog(catalog, Array.Empty<Diagnostic>());
        }

        /// <summary>
        /// Gives the running world new content, whole or not at all, and returns what was dropped or reset. An earlier id
        /// goes on working while its name exists, and earlier checkpoints are refused.
        /// </summary>
        public Finding[] Patch(Catalog catalog)
        {
            ulong report = 0;
            var status = Native.abilium_patch(Handle, Calls.Given(catalog, nameof(catalog)).Handle, &report);
            try
            {
                Calls.Must(status);
                return Array.ConvertAll(
                    Lists.All<Raw.Finding, ulong>(report, static (it, first, capacity, count) =>
                        Native.abilium_report_list(it, (Raw.Finding*)first, Calls.Size<Raw.Finding>(), capacity, count)),
                    raw => new Finding(raw));
            }
            finally
            {
                Calls.Release(Native.abilium_report_destroy(report));
            }
        }

        /// <summary>Frees the world, once other threads' calls are over. It throws in a scope or a callback.</summary>
        public void Dispose()
        {
            var status = Native.abilium_runtime_destroy(Handle);
            Calls.Release(status);
            // Only the call that destroyed it has waited for the callbacks on other threads.
            if (status == Status.Ok)
            {
                callbacks.Dispose();
                events.Clear();
            }
        }

        private ulong Create(Catalog catalog, RuntimeOptions options)
        {
            using var strings = new Pins();
            var extensions = ExtensionView.Register(options, strings, callbacks);
            var sections = SaveHooks.Sections(options, strings, callbacks);
            fixed (Raw.Extension* firstExtension = extensions)
            fixed (Raw.HostSection* firstSection = sections)
            {
                var saving = SaveHooks.Saving(options, strings, callbacks);
                saving.sections = firstSection;
                saving.section_count = (nuint)sections.Length;
                var def = new Raw.RuntimeDef
                {
                    size = Calls.Size<Raw.RuntimeDef>(),
                    catalog = catalog.Handle,
                    seed = options.Seed,
                    threads = (uint)Calls.Count(options.Threads, nameof(options.Threads)),
                    extensions = firstExtension,
                    extension_count = (nuint)extensions.Length,
                    saving = &saving,
                };
                ulong handle;
                Calls.Must(Native.abilium_runtime_create(&def, &handle));
                return handle;
            }
        }
    }

    /// <summary>A thread's hold on a runtime's lock, which spares each call taking it. It cannot be kept across an <c>await</c>.</summary>
    public ref struct Scope
    {
        private ulong runtime;

        internal Scope(ulong runtime, Status begun)
        {
            Calls.Must(begun);
            this.runtime = runtime;
        }

        /// <summary>Ends it.</summary>
        public void Dispose()
        {
            // A fault in the library ends the scope itself, and its exception must not be replaced by another.
            if (runtime != 0)
            {
                Calls.Found(Native.abilium_end_scope(runtime), Status.InvalidArgument);
                runtime = 0;
            }
        }
    }
}
