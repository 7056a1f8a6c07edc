using System;
using System.Buffers;

namespace Abilium
{
    /// <summary>The target effects of an ability with <c>deliver = "host"</c>: a projectile, a trap, a delayed strike.</summary>
    public readonly struct Payload
    {
        internal Payload(in Raw.Payload raw, ReadOnlyMemory<byte> data)
        {
            (Ability, Source, Target, Origin, Data) = (raw.ability, raw.source, raw.target, raw.origin, data);
            Point = raw.has_point != 0 ? raw.point : (Position?)null;
        }

        /// <summary>The ability that launched it.</summary>
        public AbilityId Ability { get; }

        /// <summary>Who launched it.</summary>
        public StableId Source { get; }

        /// <summary>The entity that it was aimed at, or <see cref="StableId.Nobody"/>.</summary>
        public StableId Target { get; }

        /// <summary>Where the source stood.</summary>
        public Position Origin { get; }

        /// <summary>The point that it was aimed at, or null.</summary>
        public Position? Point { get; }

        /// <summary>The bytes to land it with, which lie in the buffer that it was taken with. They can go in a save.</summary>
        public ReadOnlyMemory<byte> Data { get; }
    }

    /// <summary>One activation of a batch.</summary>
    public readonly struct Order
    {
        /// <summary>Who uses which ability, with or without a target.</summary>
        public Order(Entity source, AbilityId ability, Entity target = default) => (Source, Ability, Target) = (source, ability, target);

        /// <summary>Who uses the ability.</summary>
        public Entity Source { get; }

        /// <summary>The ability.</summary>
        public AbilityId Ability { get; }

        /// <summary>The entity that is aimed at, or none.</summary>
        public Entity Target { get; }
    }

    public sealed unsafe partial class Runtime
    {
        /// <summary>Gives an entity an ability.</summary>
        public Result Grant(Entity entity, AbilityId ability) => Calls.Ask(Native.abilium_grant(Handle, entity.Bits, ability.Bits));

        /// <summary>Takes an ability away, with its cooldown and charges, and cancels its cast or channel.</summary>
        public Result Revoke(Entity entity, AbilityId ability) => Calls.Ask(Native.abilium_revoke(Handle, entity.Bits, ability.Bits));

        /// <summary>Uses an ability: commits it at once, or begins its cast.</summary>
        public Result Activate(Entity source, in Activation activation) => Calls.Ask(activation.Pass(Activation.Call.Activate, Handle, source));

        /// <summary>Uses an ability, and says how far it has got.</summary>
        public Result Activate(Entity source, in Activation activation, out Outcome outcome)
        {
            outcome = default;
            fixed (Outcome* output = &outcome)
            {
                return Calls.Ask(activation.Pass(Activation.Call.Activate, Handle, source, output: output));
            }
        }

        /// <summary>Uses many abilities in one call, in order, which is faster for a crowd. It tries each, and returns the first refusal.</summary>
        /// <param name="orders">Who uses what on whom.</param>
        /// <param name="statuses">Gets each one's status, unless it is empty.</param>
        public Result Activate(ReadOnlySpan<Order> orders, Span<Status> statuses = default)
        {
            Calls.Match(orders.Length, statuses.Length, nameof(statuses), mayBeEmpty: true);
            var commands = ArrayPool<Raw.Command>.Shared.Rent(orders.Length);
            for (var i = 0; i < orders.Length; i++)
            {
                commands[i] = new Raw.Command
                {
                    size = Calls.Size<Raw.Command>(),
                    kind = CommandKind.Activate,
                    entity = orders[i].Source,
                    id = orders[i].Ability,
                    other = orders[i].Target,
                };
            }
            fixed (Raw.Command* first = commands)
            fixed (Status* each = statuses)
            {
                var status = Native.abilium_run(Handle, first, (nuint)orders.Length, each);
                ArrayPool<Raw.Command>.Shared.Return(commands);
                return Calls.Ask(status);
            }
        }

        /// <summary>
        /// Queues an activation for the next step, without waiting for one that is running. It ends in one
        /// <see cref="CompletedEvent"/> with this request.
        /// </summary>
        /// <param name="source">Who uses the ability.</param>
        /// <param name="activation">What to use.</param>
        /// <param name="order">Lower ones run first. Give each thread its own, and the result does not depend on timing.</param>
        /// <param name="request">Its id, or none if the queue is full.</param>
        public Result Enqueue(Entity source, in Activation activation, ulong order, out RequestId request)
        {
            request = default;
            fixed (RequestId* output = &request)
            {
                return Calls.Ask(activation.Pass(Activation.Call.Queue, Handle, source, order, output));
            }
        }

        /// <summary>Lets go of an ability with <c>hold</c>. A target, a point or a list replaces the aim.</summary>
        public Result Release(Entity source, in Activation activation) => Calls.Ask(activation.Pass(Activation.Call.Release, Handle, source));

        /// <summary>Stops an entity's cast or channel at its own wish.</summary>
        public Result Cancel(Entity entity) => Calls.Ask(Native.abilium_cancel(Handle, entity.Bits));

        /// <summary>Stops an entity's cast or channel against its wish.</summary>
        public Result Interrupt(Entity entity) => Calls.Ask(Native.abilium_interrupt(Handle, entity.Bits));

        /// <summary>Runs an activation, lists the events that it would give, and rolls it back. A refusal gives none.</summary>
        public Result Preview(Entity source, in Activation activation, ref GameplayEvent[]? buffer, out int count)
        {
            var result = Calls.Ask(activation.List(Activation.Call.Preview, Handle, source, ref buffer, out count));
            GameplayEvent.Detach(buffer.AsSpan(0, count));
            return result;
        }

        /// <summary>
        /// Takes the oldest payload, and copies its bytes into <paramref name="buffer"/>, which is replaced if it is too short.
        /// Give each projectile a buffer of its own, and take them on one thread at a time.
        /// </summary>
        public bool TryTakePayload(ref byte[]? buffer, out Payload payload)
        {
            Raw.Payload raw = default;
            nuint count;
            Calls.Must(Native.abilium_drain_payloads(Handle, &raw, Calls.Size<Raw.Payload>(), 1, &count));
            var data = new ReadOnlySpan<byte>(raw.data, (int)raw.data_size);
            Lists.Grow(ref buffer, data.Length);
            data.CopyTo(buffer);
            payload = new Payload(raw, buffer.AsMemory(0, data.Length));
            return count != 0;
        }

        /// <summary>Lands a payload on an entity. No gate is passed again, and the source need not exist.</summary>
        /// <param name="payload">Its <see cref="Payload.Data"/>.</param>
        /// <param name="entity">Whom it hits.</param>
        /// <param name="parameters">Parameters to override or add, such as a headshot's.</param>
        /// <param name="respectsAffects">Refuses an entity whom the ability's <c>affects</c> and <c>allow_self</c> rule out.</param>
        public Result Land(ReadOnlySpan<byte> payload, Entity entity, ReadOnlySpan<ParameterValue> parameters = default, bool respectsAffects = false) =>
            Land(payload, new Raw.Landing { entity = entity, respects_affects = Calls.Flag(respectsAffects) }, parameters);

        /// <summary>Lands a payload with an area on a point.</summary>
        public Result Land(ReadOnlySpan<byte> payload, Position point, ReadOnlySpan<ParameterValue> parameters = default) =>
            Land(payload, new Raw.Landing { point = &point }, parameters);

        private Result Land(ReadOnlySpan<byte> payload, Raw.Landing landing, ReadOnlySpan<ParameterValue> parameters)
        {
            fixed (byte* data = payload)
            fixed (ParameterValue* first = parameters)
            {
                landing.size = Calls.Size<Raw.Landing>();
                landing.data = data;
                landing.data_size = (nuint)payload.Length;
                landing.parameters = first;
                landing.parameter_count = (nuint)parameters.Length;
                return Calls.Ask(Native.abilium_land_with(Handle, &landing, null, 0));
            }
        }
    }
}
