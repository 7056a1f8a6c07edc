using System;

namespace Abilium
{
    public sealed unsafe partial class Runtime
    {
        /// <summary>Writes an attribute's base, clamped to its bounds.</summary>
        public Result SetBase(Entity entity, AttributeId attribute, double value) =>
            Calls.Ask(Native.abilium_set_base(Handle, entity.Bits, attribute.Bits, value));

        /// <summary>Adds to an attribute's base, clamped to its bounds.</summary>
        public Result AddToBase(Entity entity, AttributeId attribute, double amount) =>
            Calls.Ask(Native.abilium_add_to_base(Handle, entity.Bits, attribute.Bits, amount));

        /// <summary>Adds one loose count of a tag.</summary>
        public Result AddTag(Entity entity, TagId tag) => Calls.Ask(Native.abilium_add_tag(Handle, entity.Bits, tag.Bits));

        /// <summary>Takes one loose count of a tag. Counts that effects grant cannot be taken.</summary>
        public Result RemoveTag(Entity entity, TagId tag) => Calls.Ask(Native.abilium_remove_tag(Handle, entity.Bits, tag.Bits));

        /// <summary>Applies an effect. With no source, the recipient is its source.</summary>
        public Result Apply(Entity recipient, EffectId effect, Entity source = default, ReadOnlySpan<ParameterValue> parameters = default) =>
            Apply(recipient, effect, out _, source, parameters);

        /// <summary>Applies an effect, and gives the instance that a persistent one made or joined.</summary>
        public Result Apply(
            Entity recipient, EffectId effect, out InstanceId instance, Entity source = default, ReadOnlySpan<ParameterValue> parameters = default)
        {
            instance = default;
            fixed (ParameterValue* first = parameters)
            fixed (InstanceId* output = &instance)
            {
                var raw = new Raw.Application
                {
                    size = Calls.Size<Raw.Application>(),
                    effect = effect,
                    source = source,
                    parameters = first,
                    parameter_count = (nuint)parameters.Length,
                };
                return Calls.Ask(Native.abilium_apply(Handle, recipient.Bits, &raw, output));
            }
        }

        /// <summary>Removes every instance of an effect.</summary>
        public Result Remove(Entity entity, EffectId effect) => Calls.Ask(Native.abilium_remove_effect(Handle, entity.Bits, effect.Bits, null));

        /// <summary>Removes one instance.</summary>
        public Result Remove(Entity entity, InstanceId instance) => Calls.Ask(Native.abilium_remove_instance(Handle, entity.Bits, instance.Bits));

        /// <summary>Deals damage with no effect behind it, through its type and shields.</summary>
        public Result Damage(Entity recipient, double amount, DamageTypeId type = default, Entity source = default) =>
            Calls.Ask(Native.abilium_damage(Handle, recipient.Bits, amount, type.Bits, source.Bits));

        /// <summary>Takes health to its minimum, past any shield.</summary>
        public Result Kill(Entity entity, Entity killer = default) => Calls.Ask(Native.abilium_kill(Handle, entity.Bits, killer.Bits));

        /// <summary>Brings the dead back with this much health.</summary>
        public Result Revive(Entity entity, double health) => Calls.Ask(Native.abilium_revive(Handle, entity.Bits, health));

        /// <summary>Sets off an entity's <c>signal</c> triggers, for something that the game has decided, such as a dodge.</summary>
        public Result Signal(Entity entity, TagId tag, Entity other = default, ReadOnlySpan<ParameterValue> parameters = default)
        {
            fixed (ParameterValue* first = parameters)
            {
                var raw = new Raw.Signal
                {
                    size = Calls.Size<Raw.Signal>(),
                    tag = tag,
                    other = other,
                    parameters = first,
                    parameter_count = (nuint)parameters.Length,
                };
                return Calls.Ask(Native.abilium_signal(Handle, entity.Bits, &raw));
            }
        }

        /// <summary>Writes a typed state that is a bool. Its events name <paramref name="source"/>.</summary>
        public Result SetState(Entity entity, TagId state, bool value, Entity source = default) =>
            Write(entity, state, new Raw.Value { type = ValueKind.Bool, integer = Calls.Flag(value) }, source);

        /// <summary>Writes a typed state that is an integer.</summary>
        public Result SetState(Entity entity, TagId state, long value, Entity source = default) =>
            Write(entity, state, new Raw.Value { type = ValueKind.Integer, integer = value }, source);

        /// <summary>Writes a typed state that is a float.</summary>
        public Result SetState(Entity entity, TagId state, double value, Entity source = default) =>
            Write(entity, state, new Raw.Value { type = ValueKind.Float, number = value }, source);

        /// <summary>Writes a typed state that is a tag.</summary>
        public Result SetState(Entity entity, TagId state, TagId value, Entity source = default) =>
            Write(entity, state, new Raw.Value { type = ValueKind.Tag, tag = value }, source);

        /// <summary>Writes a typed state that is a name.</summary>
        public Result SetState(Entity entity, TagId state, string value, Entity source = default)
        {
            fixed (byte* text = Utf8.Of(value, nameof(value)))
            {
                return Write(entity, state, new Raw.Value { type = ValueKind.Text, text = text }, source);
            }
        }

        private Result Write(Entity entity, TagId state, Raw.Value value, Entity source)
        {
            value.size = Calls.Size<Raw.Value>();
            return Calls.Ask(Native.abilium_set_state(Handle, entity.Bits, state.Bits, &value, source.Bits, null));
        }
    }
}
