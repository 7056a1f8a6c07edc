using System;

namespace Abilium
{
    /// <summary>An ability to use, and where it is aimed. An <see cref="AbilityId"/> converts to one that has no aim.</summary>
    public unsafe ref struct Activation
    {
        private ReadOnlySpan<Entity> targets;
        private bool hasTargets;

        /// <summary>An ability, with or without a target.</summary>
        public Activation(AbilityId ability, Entity target = default) : this()
        {
            Ability = ability;
            Target = target;
        }

        /// <summary>The calls that take an activation.</summary>
        internal enum Call
        {
            Activate, Release, CanActivate, CanUse, Terms, Costs, Tooltip, TooltipLines, Preview, Queue,
            ClientActivate, ClientRequest, ClientRelease,
        }

        /// <summary>The ability.</summary>
        public AbilityId Ability { get; set; }

        /// <summary>The entity that is aimed at, or none.</summary>
        public Entity Target { get; set; }

        /// <summary>The centre of an area that has no target, and the origin of the effects.</summary>
        public Position? Point { get; set; }

        /// <summary>The recipients, in place of the ability's area. Once this is set, an empty span hits nobody.</summary>
        public ReadOnlySpan<Entity> Targets
        {
            readonly get => targets;
            set
            {
                targets = value;
                hasTargets = true;
            }
        }

        /// <summary>Parameters to override or add.</summary>
        public ReadOnlySpan<ParameterValue> Parameters { get; set; }

        /// <summary>Uses it on nobody, as a swing that has missed. It needs no target, and costs as usual.</summary>
        public bool IsMiss { get; set; }

        /// <summary>The ability, aimed at nothing.</summary>
        public static implicit operator Activation(AbilityId ability) => new Activation(ability);

        /// <summary>Pins the lists for one call. A lambda could not capture a ref struct, hence the switch.</summary>
        /// <param name="call">Which call to make.</param>
        /// <param name="handle">Its runtime or view.</param>
        /// <param name="source">Who uses the ability.</param>
        /// <param name="extra">The capacity of a list, the order of a command, or a client.</param>
        /// <param name="output">What the call fills in.</param>
        /// <param name="count">Gets the length of a list.</param>
        internal readonly Status Pass(Call call, ulong handle, Entity source, ulong extra = 0, void* output = null, nuint* count = null)
        {
            var (point, who, capacity) = (Point.GetValueOrDefault(), source.Bits, (nuint)extra);
            fixed (Entity* firstTarget = targets)
            fixed (ParameterValue* firstParameter = Parameters)
            {
                var raw = new Raw.Activation
                {
                    size = Calls.Size<Raw.Activation>(),
                    ability = Ability,
                    target = Target,
                    point = Point.HasValue ? &point : null,
                    targets = firstTarget,
                    target_count = (nuint)targets.Length,
                    has_targets = Calls.Flag(hasTargets),
                    parameters = firstParameter,
                    parameter_count = (nuint)Parameters.Length,
                    is_miss = Calls.Flag(IsMiss),
                };
                return call switch
                {
                    Call.Activate => Native.abilium_activate(handle, who, &raw, (Raw.Outcome*)output, Calls.Size<Outcome>()),
                    Call.Release => Native.abilium_release(handle, who, &raw, (Raw.Outcome*)output, Calls.Size<Outcome>()),
                    Call.CanActivate => Native.abilium_can_activate(handle, who, &raw),
                    Call.CanUse => Native.abilium_can_use(handle, who, &raw),
                    Call.Terms => Native.abilium_terms(handle, who, &raw, (Raw.Terms*)output, Calls.Size<Terms>()),
                    Call.Costs => Native.abilium_costs(handle, who, &raw, (Raw.Cost*)output, Calls.Size<Cost>(), capacity, count),
                    Call.Tooltip => Native.abilium_tooltip(handle, who, &raw, (Raw.Tooltip*)output, Calls.Size<Tooltip>()),
                    Call.TooltipLines => Native.abilium_tooltip_lines(
                        handle, who, &raw, (Raw.TooltipLine*)output, Calls.Size<TooltipLine>(), capacity, count),
                    Call.Preview => Native.abilium_preview(
                        handle, who, &raw, (Raw.Event*)output, Calls.Size<GameplayEvent>(), capacity, count),
                    Call.Queue => Queue(handle, source, raw, extra, (RequestId*)output),
                    Call.ClientActivate => Native.abilium_client_activate(handle, extra, who, &raw),
                    Call.ClientRequest => Native.abilium_client_request(handle, extra, who, &raw),
                    Call.ClientRelease => Native.abilium_client_release(handle, extra, who, &raw),
                    _ => throw new ArgumentOutOfRangeException(nameof(call)),
                };
            }
        }

        /// <summary>Makes a call that gives a list, with a longer buffer if it needs one.</summary>
        internal readonly Status List<T>(Call call, ulong handle, Entity source, ref T[]? buffer, out int length) where T : unmanaged
        {
            while (true)
            {
                nuint count = 0;
                var items = buffer.AsSpan();
                fixed (T* first = items)
                {
                    var status = Pass(call, handle, source, (ulong)items.Length, first, &count);
                    length = (int)count;
                    if (status != Status.ShortBuffer)
                    {
                        return status;
                    }
                }
                Lists.Grow(ref buffer, length);
            }
        }

        private static Status Queue(ulong handle, Entity source, in Raw.Activation raw, ulong order, RequestId* request)
        {
            var command = new Raw.Command
            {
                size = Calls.Size<Raw.Command>(),
                kind = CommandKind.Activate,
                entity = source,
                other = raw.target,
                id = raw.ability,
                order = order,
                point = raw.point,
                targets = raw.targets,
                target_count = raw.target_count,
                has_targets = raw.has_targets,
                parameters = raw.parameters,
                parameter_count = raw.parameter_count,
                is_miss = raw.is_miss,
            };
            return Native.abilium_push(handle, &command, 1, request, null);
        }
    }
}
