using System;

namespace Abilium
{
    /// <summary>
    /// All that can be read: of a <see cref="Runtime"/>, or in an extension. A read of a stale entity throws, so ask
    /// <see cref="Contains"/> about one that may have gone.
    /// </summary>
    /// <remarks>A read that gives a list takes a buffer, which may be null, and replaces it if it is too short.</remarks>
    public abstract unsafe partial class View
    {
        private protected View()
        {
        }

        /// <summary>What the clock reads.</summary>
        public Ticks Now
        {
            get
            {
                Ticks now;
                Calls.Must(Native.abilium_now(Handle, &now));
                return now;
            }
        }

        internal ulong Handle { get; private protected set; }

        /// <summary>Whether an entity is in the world, dead or alive.</summary>
        public bool Contains(Entity entity)
        {
            void* user;
            return Calls.Found(Native.abilium_user(Handle, entity.Bits, &user), Status.InvalidEntity);
        }

        /// <summary>The entity with this stable id, or none if it is not in the world.</summary>
        public Entity Find(StableId id)
        {
            Entity entity;
            return Calls.Found(Native.abilium_find(Handle, id.Bits, &entity), Status.InvalidEntity) ? entity : default;
        }

        /// <summary>Every entity, in the order of their stable ids.</summary>
        public ReadOnlySpan<Entity> GetEntities(ref Entity[]? buffer) =>
            Lists.Fill(ref buffer, Handle, static (it, first, capacity, count) =>
                Native.abilium_entities(it, (Entity*)first, capacity, count));

        /// <summary>Who and where an entity is.</summary>
        public EntityInfo GetInfo(Entity entity)
        {
            EntityInfo info = default;
            Calls.Must(Native.abilium_entity_info(Handle, entity.Bits, (Raw.EntityInfo*)&info, Calls.Size<EntityInfo>()));
            return info;
        }

        /// <summary>The game's own number for an entity, or zero.</summary>
        public IntPtr GetUser(Entity entity)
        {
            void* user;
            Calls.Must(Native.abilium_user(Handle, entity.Bits, &user));
            return (IntPtr)user;
        }

        /// <summary>An attribute's current value. It throws if the entity does not have the attribute.</summary>
        public double GetValue(Entity entity, AttributeId attribute)
        {
            double value;
            Calls.Must(Native.abilium_value(Handle, entity.Bits, attribute.Bits, &value));
            return value;
        }

        /// <summary>An attribute's current value, or false if the entity is stale or does not have the attribute.</summary>
        public bool TryGetValue(Entity entity, AttributeId attribute, out double value)
        {
            double found = 0;
            var isFound = IsRead(Native.abilium_value(Handle, entity.Bits, attribute.Bits, &found));
            value = found;
            return isFound;
        }

        /// <summary>One attribute of many entities, in one call. It returns false if any has failed, and gives those NaN.</summary>
        public bool GetValues(ReadOnlySpan<Entity> entities, AttributeId attribute, Span<double> values)
        {
            Calls.Match(entities.Length, values.Length, nameof(values));
            fixed (Entity* first = entities)
            fixed (double* output = values)
            {
                return IsRead(Native.abilium_values(Handle, first, (nuint)entities.Length, attribute.Bits, output, sizeof(double), null));
            }
        }

        /// <summary>The positions of many entities, in one call. It returns false if any is stale, and gives those NaN.</summary>
        public bool GetPositions(ReadOnlySpan<Entity> entities, Span<Position> positions)
        {
            Calls.Match(entities.Length, positions.Length, nameof(positions));
            fixed (Entity* first = entities)
            fixed (Position* output = positions)
            {
                return IsRead(Native.abilium_positions(Handle, first, (nuint)entities.Length, output, Calls.Size<Position>(), null));
            }
        }

        /// <summary>An attribute's base, without the contributions of effects.</summary>
        public double GetBase(Entity entity, AttributeId attribute)
        {
            double value;
            Calls.Must(Native.abilium_base(Handle, entity.Bits, attribute.Bits, &value));
            return value;
        }

        /// <summary>An attribute's minimum and maximum now, which are infinite where it has none.</summary>
        public (double Min, double Max) GetBounds(Entity entity, AttributeId attribute)
        {
            double min, max;
            Calls.Must(Native.abilium_bounds(Handle, entity.Bits, attribute.Bits, &min, &max));
            return (min, max);
        }

        /// <summary>Whether an entity holds this tag or one below it.</summary>
        public bool HasTag(Entity entity, TagId tag)
        {
            byte has;
            Calls.Must(Native.abilium_has_tag(Handle, entity.Bits, tag.Bits, &has));
            return has != 0;
        }

        /// <summary>An effect's stacks, summed over its instances.</summary>
        public int GetStacks(Entity entity, EffectId effect)
        {
            uint stacks;
            Calls.Must(Native.abilium_stacks(Handle, entity.Bits, effect.Bits, &stacks));
            return (int)stacks;
        }

        /// <summary>One typed state. It throws if the entity's profile does not have it.</summary>
        public StateInfo GetState(Entity entity, TagId state)
        {
            StateInfo info = default;
            Calls.Must(Native.abilium_state(Handle, entity.Bits, state.Bits, (Raw.State*)&info, Calls.Size<StateInfo>()));
            return info;
        }

        /// <summary>The text of a typed state.</summary>
        public string GetStateText(Entity entity, TagId state) =>
            Lists.Text((Handle, entity, state), static (it, first, capacity, count) =>
                Native.abilium_state_text(it.Handle, it.entity.Bits, it.state.Bits, (byte*)first, capacity, count));

        /// <summary>Fills <paramref name="found"/>, which holds at most 256, with the nearest that match, and returns how many.</summary>
        public int Search(in Search search, Span<Entity> found) => search.Run(Handle, found);

        private static bool IsRead(Status status) =>
            Calls.Found(status == Status.InvalidEntity ? Status.NotFound : status, Status.NotFound);
    }
}
