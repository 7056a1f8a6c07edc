using System;

namespace Abilium
{
    public sealed unsafe partial class Catalog
    {
        /// <summary>The attribute that damage comes off, or none if the content has no <c>[death]</c>.</summary>
        public AttributeId Health
        {
            get
            {
                AttributeId health;
                Calls.Must(Native.abilium_catalog_health(Handle, (DefinitionId*)&health));
                return health;
            }
        }

        /// <summary>The ability of this name, regardless of ASCII case. An unknown name throws.</summary>
        public AbilityId Ability(string name) => Find<AbilityId>(name);

        /// <summary>The attribute of this name.</summary>
        public AttributeId Attribute(string name) => Find<AttributeId>(name);

        /// <summary>The damage type of this name.</summary>
        public DamageTypeId DamageType(string name) => Find<DamageTypeId>(name);

        /// <summary>The effect of this name.</summary>
        public EffectId Effect(string name) => Find<EffectId>(name);

        /// <summary>The cooldown group of this name.</summary>
        public GroupId Group(string name) => Find<GroupId>(name);

        /// <summary>The parameter of this name.</summary>
        public ParameterId Parameter(string name) => Find<ParameterId>(name);

        /// <summary>The tag, or the typed state, of this name.</summary>
        public TagId Tag(string name) => Find<TagId>(name);

        /// <summary>The template of this name.</summary>
        public TemplateId Template(string name) => Find<TemplateId>(name);

        /// <summary>Looks a name up, and returns false if it is not declared.</summary>
        public bool TryFind<T>(string name, out T id) where T : unmanaged, IDefinitionId =>
            Calls.Found(Look(name, out id), Status.UnknownName);

        /// <summary>Every id of one kind, in the order of their names.</summary>
        public T[] All<T>() where T : unmanaged, IDefinitionId =>
            Lists.All<T, (ulong Handle, Kind Kind)>((Handle, KindOf<T>()), static (it, first, capacity, count) =>
                Native.abilium_catalog_ids(it.Handle, it.Kind, (DefinitionId*)first, capacity, count));

        /// <summary>
        /// The id by which a catalog from <see cref="Runtime.GetCatalog"/> knows one from before a patch, or none if its
        /// name has gone. Renew an id that you keep before comparing it with a new one.
        /// </summary>
        public T Renew<T>(T id) where T : unmanaged, IDefinitionId
        {
            KindOf<T>();
            T renewed = default;
            var status = Native.abilium_catalog_current_id(Handle, id.Bits, (DefinitionId*)&renewed);
            return Calls.Found(status, Status.ForeignId) ? renewed : default;
        }

        /// <summary>The declared name of an id.</summary>
        public string GetName(DefinitionId id)
        {
            byte* name;
            Calls.Must(Native.abilium_catalog_name(Handle, id.Bits, &name));
            return Utf8.Read(name)!;
        }

        /// <summary>How an ability is used.</summary>
        public AbilityInfo GetInfo(AbilityId ability)
        {
            Raw.AbilityInfo raw = default;
            Calls.Must(Native.abilium_catalog_ability(Handle, ability.Bits, &raw, Calls.Size<Raw.AbilityInfo>()));
            return new AbilityInfo(raw);
        }

        /// <summary>What an effect is.</summary>
        public EffectInfo GetInfo(EffectId effect)
        {
            Raw.EffectInfo raw = default;
            Calls.Must(Native.abilium_catalog_effect(Handle, effect.Bits, &raw, Calls.Size<Raw.EffectInfo>()));
            return new EffectInfo(raw);
        }

        /// <summary>An ability's <c>tags</c>.</summary>
        public TagId[] GetTags(AbilityId ability) =>
            Lists.All<TagId, (ulong Handle, ulong Id)>((Handle, ability.Bits), static (it, first, capacity, count) =>
                Native.abilium_catalog_ability_tags(it.Handle, it.Id, (DefinitionId*)first, capacity, count));

        /// <summary>An effect's <c>tags</c>.</summary>
        public TagId[] GetTags(EffectId effect) =>
            Lists.All<TagId, (ulong Handle, ulong Id)>((Handle, effect.Bits), static (it, first, capacity, count) =>
                Native.abilium_catalog_effect_tags(it.Handle, it.Id, (DefinitionId*)first, capacity, count));

        /// <summary>The names of an effect's <c>let</c> values, or of its pulse's, in the order in which events have them.</summary>
        public string[] GetLetNames(EffectId effect, bool ofPulse = false) =>
            Array.ConvertAll(
                Lists.All<IntPtr, (ulong Handle, ulong Id, bool OfPulse)>((Handle, effect.Bits, ofPulse), static (it, first, capacity, count) =>
                    Native.abilium_catalog_let_names(it.Handle, it.Id, Calls.Flag(it.OfPulse), (byte**)first, capacity, count)),
                name => Utf8.Read((byte*)name)!);

        /// <summary>A value in a definition's <c>meta</c>, or null if there is none.</summary>
        /// <param name="id">The definition.</param>
        /// <param name="path">Keys and positions joined by dots, such as "sounds.0"; or "" for the whole of it.</param>
        public Meta? GetMeta(DefinitionId id, string path)
        {
            Raw.Meta raw = default;
            fixed (byte* text = Utf8.Of(path, nameof(path)))
            {
                var status = Native.abilium_catalog_meta(Handle, id.Bits, text, &raw, Calls.Size<Raw.Meta>());
                return Calls.Found(status, Status.NotFound) ? new Meta(raw) : (Meta?)null;
            }
        }

        /// <summary>A refusal in words, for logs.</summary>
        public string Describe(in Refusal refusal) =>
            Lists.Text((Handle, refusal.raw), static (it, first, capacity, count) =>
                Native.abilium_catalog_describe(it.Handle, &it.raw, Calls.Size<Raw.Refusal>(), (byte*)first, capacity, count));

        private static Kind KindOf<T>() where T : struct => default(T) switch
        {
            AbilityId => Kind.Ability,
            AttributeId => Kind.Attribute,
            DamageTypeId => Kind.DamageType,
            EffectId => Kind.Effect,
            GroupId => Kind.Group,
            ParameterId => Kind.Parameter,
            TagId => Kind.Tag,
            TemplateId => Kind.Template,
            _ => throw new ArgumentException($"{typeof(T).Name} is not the id of one kind of definition."),
        };

        private T Find<T>(string name) where T : unmanaged
        {
            Calls.Must(Look(name, out T id));
            return id;
        }

        private Status Look<T>(string name, out T id) where T : unmanaged
        {
            id = default;
            fixed (byte* text = Utf8.Of(name, nameof(name)))
            fixed (T* found = &id)
            {
                return Native.abilium_catalog_id(Handle, KindOf<T>(), text, (DefinitionId*)found);
            }
        }
    }
}
