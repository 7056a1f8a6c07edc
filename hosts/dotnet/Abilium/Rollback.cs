using System;

namespace Abilium
{
    /// <summary>
    /// A moment that its runtime can return to, any number of times. It is a struct, so that taking one in every frame makes
    /// no garbage. Disposing one copy disposes all, and disposing the default value does nothing.
    /// </summary>
    public readonly unsafe struct Checkpoint : IDisposable
    {
        internal Checkpoint(ulong handle) => Handle = handle;

        /// <summary>What the clock read.</summary>
        public Ticks Now => Info().now;

        /// <summary>How many steps had run.</summary>
        public ulong Steps => Info().steps;

        internal ulong Handle { get; }

        /// <summary>The first thing in which the two differ, or null. It copies both worlds, so use it once a hash has failed.</summary>
        public string? FirstDifference(Checkpoint other) =>
            Lists.Text((Handle, other), static (it, first, capacity, count) =>
                Native.abilium_checkpoint_difference(it.Handle, it.other.Handle, (byte*)first, capacity, count)) is { Length: > 0 } text
                ? text
                : null;

        /// <summary>All that <see cref="FirstDifference"/> compares, one field to a line, for peers to compare with a diff.</summary>
        public string GetFields() =>
            Lists.Text(Handle, static (it, first, capacity, count) => Native.abilium_checkpoint_fields(it, (byte*)first, capacity, count));

        /// <summary>Frees it, so that a later one can reuse its buffers.</summary>
        public void Dispose() => Calls.Release(Native.abilium_checkpoint_destroy(Handle));

        private Raw.CheckpointInfo Info()
        {
            Raw.CheckpointInfo info = default;
            Calls.Must(Native.abilium_checkpoint_info(Handle, &info, Calls.Size<Raw.CheckpointInfo>()));
            return info;
        }
    }

    /// <summary>Remembers the events that a game with rollback has shown, so that a replay does not show them again.</summary>
    public sealed unsafe class ShownEvents : IDisposable
    {
        private readonly ulong runtime;
        private readonly ulong handle;

        /// <summary>Makes one that has shown nothing.</summary>
        public ShownEvents(Runtime runtime)
        {
            ulong created;
            this.runtime = Calls.Given(runtime, nameof(runtime)).Handle;
            Calls.Must(Native.abilium_shown_events_create(this.runtime, &created));
            handle = created;
        }

        /// <summary>Leaves only the events that have not been shown. Call it before each frame's drain, and before any rewind.</summary>
        public void Sift() => Calls.Must(Native.abilium_shown_events_sift(runtime, handle));

        /// <summary>Call this just after each rewind.</summary>
        public void FollowRewind() => Calls.Must(Native.abilium_shown_events_follow_rewind(runtime, handle));

        /// <summary>
        /// Confirms or cancels the next event from before <paramref name="steps"/>, which no rewind will reach any more.
        /// Events are remembered until then, so call it until it returns false.
        /// </summary>
        public bool TrySettle(ulong steps, out Notice notice)
        {
            Raw.Notice raw = default;
            nuint count;
            Calls.Must(Native.abilium_shown_events_settle(handle, steps, &raw, Calls.Size<Raw.Notice>(), 1, &count));
            notice = new Notice(raw);
            return count != 0;
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => Calls.Release(Native.abilium_shown_events_destroy(handle));
    }

    public sealed unsafe partial class Runtime
    {
        /// <summary>Remembers all that decides the future. The first copies every entity, and each later one costs what has changed.</summary>
        public Checkpoint Checkpoint()
        {
            ulong checkpoint;
            Calls.Must(Native.abilium_checkpoint_create(Handle, &checkpoint));
            return new Checkpoint(checkpoint);
        }

        /// <summary>Returns to a checkpoint. Entities that were despawned since come back under their old handles. It makes no events.</summary>
        public void Rewind(Checkpoint checkpoint) => Calls.Must(Native.abilium_rewind(Handle, checkpoint.Handle));
    }
}
