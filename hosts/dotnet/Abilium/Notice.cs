namespace Abilium
{
    /// <summary>What a game that predicts has to know, besides events. It can be copied and kept.</summary>
    public readonly unsafe struct Notice
    {
        internal Notice(in Raw.Notice raw)
        {
            (Kind, Entity, Id, Ability) = (raw.kind, raw.entity, raw.id, raw.ability);
            Event = raw.@event == null ? (GameplayEvent?)null : GameplayEvent.Copy(raw.@event);
            Refusal = raw.refusal == null ? (Refusal?)null : new Refusal(*raw.refusal);
        }

        /// <summary>What it says.</summary>
        public NoticeKind Kind { get; }

        /// <summary>Whom it is about.</summary>
        public Entity Entity { get; }

        /// <summary>The stable id of an entity that has appeared or disappeared.</summary>
        public StableId Id { get; }

        /// <summary>The ability that was refused, or none.</summary>
        public AbilityId Ability { get; }

        /// <summary>The real event if one is confirmed, the shown one if it is cancelled, and otherwise null.</summary>
        public GameplayEvent? Event { get; }

        /// <summary>Why the server refused an action, or null. It has only its status, subject and effect.</summary>
        public Refusal? Refusal { get; }
    }
}
