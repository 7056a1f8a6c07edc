using System;

namespace Abilium
{
    /// <summary>Data of the game's that is saved with each entity. Its methods may not use the runtime.</summary>
    public interface IHostSection
    {
        /// <summary>Its name in saves.</summary>
        string Name { get; }

        /// <summary>The version of what <see cref="Save"/> gives.</summary>
        uint Version { get; }

        /// <summary>An entity's bytes, which are copied at once, or an empty span if it has none.</summary>
        ReadOnlySpan<byte> Save(Links links, Entity entity);

        /// <summary>Null if saved bytes can be restored, or a message that fails the entity's record.</summary>
        string? Check(uint version, ReadOnlySpan<byte> data);

        /// <summary>Gives an entity its bytes, once every entity of the load exists. They are empty if it had none.</summary>
        void Restore(Links links, Entity entity, uint version, ReadOnlySpan<byte> data);
    }

    /// <summary>Turns entities into stable ids and back during a save or a load. It is valid until the callback returns.</summary>
    public readonly unsafe struct Links
    {
        private readonly ulong handle;

        internal Links(ulong handle) => this.handle = handle;

        /// <summary>An entity's stable id, or <see cref="StableId.Nobody"/> if it is not in the world.</summary>
        public StableId GetId(Entity entity)
        {
            StableId id;
            return Calls.Found(Native.abilium_links_id(handle, entity.Bits, &id), Status.InvalidEntity) ? id : StableId.Nobody;
        }

        /// <summary>The entity with this id. If there is none, a load lists it in <see cref="LoadedRecord.Unresolved"/>.</summary>
        public Entity Resolve(StableId id)
        {
            Entity entity;
            return Calls.Found(Native.abilium_links_resolve(handle, id.Bits, &entity), Status.InvalidEntity) ? entity : default;
        }

        /// <summary>As <see cref="View.GetUser"/>.</summary>
        public IntPtr GetUser(Entity entity)
        {
            void* user;
            Calls.Must(Native.abilium_user(handle, entity.Bits, &user));
            return (IntPtr)user;
        }

        /// <summary>As <see cref="Runtime.SetUser"/>, to give a loaded entity its object.</summary>
        public void SetUser(Entity entity, IntPtr user) => Calls.Must(Native.abilium_set_user(handle, entity.Bits, (void*)user));
    }

    /// <summary>One record of an old save, for a migrator to change.</summary>
    public sealed class SavedEntity
    {
        internal unsafe SavedEntity(in Raw.SavedEntity raw) =>
            (Id, Template, Region, Position) = (raw.id, Utf8.Read(raw.template_name)!, raw.region, raw.position);

        /// <summary>Its stable id.</summary>
        public StableId Id { get; }

        /// <summary>The name of its template.</summary>
        public string Template { get; set; }

        /// <summary>Its region.</summary>
        public Region Region { get; set; }

        /// <summary>Where it stood.</summary>
        public Position Position { get; set; }

        /// <summary>Set it to leave the entity out.</summary>
        public bool IsDiscarded { get; set; }
    }
}
