using System;

namespace Abilium
{
    public abstract unsafe partial class View
    {
        /// <summary>Whether an activation would pass its gates now, or the first that fails.</summary>
        public Result CanActivate(Entity source, in Activation activation) =>
            Calls.Ask(activation.Pass(Activation.Call.CanActivate, Handle, source));

        /// <summary>Whether an ability's button is usable. It asks only the gates that need no target.</summary>
        public Result CanUse(Entity source, in Activation activation) =>
            Calls.Ask(activation.Pass(Activation.Call.CanUse, Handle, source));

        /// <summary>What an ability's times, range and area come to now. No gate is asked.</summary>
        public Terms GetTerms(Entity source, in Activation activation)
        {
            Terms terms = default;
            Calls.Must(activation.Pass(Activation.Call.Terms, Handle, source, output: &terms));
            return terms;
        }

        /// <summary>What an ability would cost now, in authored order.</summary>
        public ReadOnlySpan<Cost> GetCosts(Entity source, in Activation activation, ref Cost[]? buffer)
        {
            Calls.Must(activation.List(Activation.Call.Costs, Handle, source, ref buffer, out var length));
            return buffer.AsSpan(0, length);
        }

        /// <summary>The least, usual and greatest damage and healing of an ability. No gate is asked, and nothing is drawn.</summary>
        public Tooltip GetTooltip(Entity source, in Activation activation)
        {
            Tooltip tooltip = default;
            Calls.Must(activation.Pass(Activation.Call.Tooltip, Handle, source, output: &tooltip));
            return tooltip;
        }

        /// <summary>Each number behind <see cref="GetTooltip"/>.</summary>
        public ReadOnlySpan<TooltipLine> GetTooltipLines(Entity source, in Activation activation, ref TooltipLine[]? buffer)
        {
            Calls.Must(activation.List(Activation.Call.TooltipLines, Handle, source, ref buffer, out var length));
            return buffer.AsSpan(0, length);
        }

        /// <summary>The running cast or channel, or false if there is none.</summary>
        public bool TryGetCasting(Entity entity, out Casting casting)
        {
            casting = default;
            fixed (Casting* output = &casting)
            {
                return Calls.Found(Native.abilium_casting(Handle, entity.Bits, (Raw.Casting*)output, Calls.Size<Casting>()), Status.NotBusy);
            }
        }

        /// <summary>One ability's cooldown and charges, or false if the entity does not have it.</summary>
        public bool TryGetGrant(Entity entity, AbilityId ability, out Grant grant)
        {
            grant = default;
            fixed (Grant* output = &grant)
            {
                var status = Native.abilium_grant_info(Handle, entity.Bits, ability.Bits, (Raw.Grant*)output, Calls.Size<Grant>());
                return Calls.Found(status, Status.NotGranted);
            }
        }

        /// <summary>The time left on a cooldown group, and the whole length of that cooldown. Both are zero if it is not running.</summary>
        public (Ticks Remaining, Ticks Length) GetGroupCooldown(Entity entity, GroupId group)
        {
            Ticks remaining, length;
            Calls.Must(Native.abilium_group_cooldown(Handle, entity.Bits, group.Bits, &remaining));
            Calls.Must(Native.abilium_group_cooldown_length(Handle, entity.Bits, group.Bits, &length));
            return (remaining, length);
        }

        /// <summary>An entity's abilities, in name order.</summary>
        public ReadOnlySpan<Grant> GetGrants(Entity entity, ref Grant[]? buffer) =>
            Lists.Fill(ref buffer, (Handle, entity.Bits), static (it, first, capacity, count) =>
                Native.abilium_grants(it.Handle, it.Bits, (Raw.Grant*)first, Calls.Size<Grant>(), capacity, count));

        /// <summary>An entity's instances of persistent effects, oldest first.</summary>
        public ReadOnlySpan<ActiveEffect> GetEffects(Entity entity, ref ActiveEffect[]? buffer) =>
            Lists.Fill(ref buffer, (Handle, entity.Bits), static (it, first, capacity, count) =>
                Native.abilium_effects(it.Handle, it.Bits, (Raw.ActiveEffect*)first, Calls.Size<ActiveEffect>(), capacity, count));

        /// <summary>An entity's attributes, in name order, for a character sheet.</summary>
        public ReadOnlySpan<AttributeInfo> GetAttributes(Entity entity, ref AttributeInfo[]? buffer) =>
            Lists.Fill(ref buffer, (Handle, entity.Bits), static (it, first, capacity, count) =>
                Native.abilium_attributes(it.Handle, it.Bits, (Raw.Attribute*)first, Calls.Size<AttributeInfo>(), capacity, count));

        /// <summary>How an attribute's value comes about, oldest instance first.</summary>
        public ReadOnlySpan<Contribution> GetContributions(Entity entity, AttributeId attribute, ref Contribution[]? buffer) =>
            Lists.Fill(ref buffer, (Handle, entity, attribute), static (it, first, capacity, count) =>
                Native.abilium_contributions(
                    it.Handle, it.entity.Bits, it.attribute.Bits, (Raw.Contribution*)first, Calls.Size<Contribution>(), capacity, count));

        /// <summary>The tags that an entity holds, without their parents, in name order.</summary>
        public ReadOnlySpan<TagId> GetTags(Entity entity, ref TagId[]? buffer) =>
            Lists.Fill(ref buffer, (Handle, entity.Bits), static (it, first, capacity, count) =>
                Native.abilium_tags(it.Handle, it.Bits, (DefinitionId*)first, capacity, count));
    }
}
