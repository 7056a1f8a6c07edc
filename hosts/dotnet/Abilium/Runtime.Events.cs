using System;

namespace Abilium
{
    public sealed unsafe partial class Runtime
    {
        private readonly EventBuffer events;

        /// <summary>Records a kind of event for everyone. Kinds that nobody wants cost nothing.</summary>
        public void Subscribe(EventKind kind) => Calls.Must(Native.abilium_subscribe(Handle, 0, kind));

        /// <summary>Records a kind of event for one entity, until it is despawned.</summary>
        public void Subscribe(EventKind kind, Entity entity) => Calls.Must(Native.abilium_subscribe(Handle, Someone(entity), kind));

        /// <summary>Undoes a subscription for everyone.</summary>
        public void Unsubscribe(EventKind kind) => Calls.Must(Native.abilium_unsubscribe(Handle, 0, kind));

        /// <summary>Undoes a subscription for one entity.</summary>
        public void Unsubscribe(EventKind kind, Entity entity) => Calls.Must(Native.abilium_unsubscribe(Handle, Someone(entity), kind));

        /// <summary>
        /// Takes the events in a <c>foreach</c>, oldest first, on one thread at a time. The loop may change the runtime, and
        /// then also sees the events of that. Those that it does not reach wait for the next one.
        /// </summary>
        public EventDrain DrainEvents() => new EventDrain(events);

        /// <summary>Starts a reader of the entities that have changed. A runtime can have eight at once.</summary>
        public ChangeReader CreateChangeReader()
        {
            ulong reader;
            Calls.Must(Native.abilium_change_reader_create(Handle, &reader));
            return new ChangeReader(Handle, reader);
        }

        /// <summary>The library would take none to mean everyone.</summary>
        private static ulong Someone(Entity entity) =>
            entity.IsNone ? throw new ArgumentException("It is no entity.", nameof(entity)) : entity.Bits;
    }

    /// <summary>The events that <see cref="Runtime.DrainEvents"/> takes.</summary>
    public readonly struct EventDrain
    {
        private readonly EventBuffer buffer;

        internal EventDrain(EventBuffer buffer) => this.buffer = buffer;

        /// <summary>The event that was taken last. Copy it to keep it past the next.</summary>
        public ref readonly GameplayEvent Current => ref buffer.Current;

        /// <summary>For <c>foreach</c>.</summary>
        public EventDrain GetEnumerator() => this;

        /// <summary>Takes the next event, if there is one.</summary>
        public bool MoveNext() => buffer.MoveNext();
    }

    /// <summary>One reader's place in a runtime's change feed. Unlike events, it also sees what a load or a rewind did.</summary>
    public sealed unsafe class ChangeReader : IDisposable
    {
        private readonly ulong runtime;
        private readonly ulong handle;

        internal ChangeReader(ulong runtime, ulong handle) => (this.runtime, this.handle) = (runtime, handle);

        /// <summary>Takes entities that differ from when it last asked, and returns how many. Call it until that is 0.</summary>
        public int Read(Span<Change> changes)
        {
            nuint count;
            fixed (Change* first = changes)
            {
                Calls.Must(Native.abilium_read_changes(runtime, handle, (Raw.Change*)first, Calls.Size<Change>(), (nuint)changes.Length, &count));
            }
            return (int)count;
        }

        /// <summary>Ends it, which makes room for another.</summary>
        public void Dispose() => Calls.Release(Native.abilium_change_reader_destroy(handle));
    }

    /// <summary>Fetches events a few at a time, so that they stay in the cache however many a frame has.</summary>
    internal sealed unsafe class EventBuffer
    {
        private const int Capacity = 64;

        private readonly ulong runtime;
        private readonly GameplayEvent[] events = new GameplayEvent[Capacity];
        private int current;
        private int count;

        public EventBuffer(ulong runtime) => this.runtime = runtime;

        public ref readonly GameplayEvent Current => ref events[current];

        public bool MoveNext()
        {
            if (current + 1 >= count)
            {
                return Fetch();
            }
            current++;
            return true;
        }

        public void Clear() => count = 0;

        private bool Fetch()
        {
            nuint given;
            fixed (GameplayEvent* first = events)
            {
                Calls.Must(Native.abilium_drain_events(runtime, (Raw.Event*)first, Calls.Size<GameplayEvent>(), Capacity, &given));
            }
            (current, count) = (0, (int)given);
            GameplayEvent.Detach(events.AsSpan(0, count));
            return count > 0;
        }
    }
}
