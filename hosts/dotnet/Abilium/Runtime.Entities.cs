using System;
using System.Buffers;

namespace Abilium
{
    /// <summary>What a new entity starts as. A <see cref="TemplateId"/> converts to one at the origin.</summary>
    public struct Spawn
    {
        /// <summary>One of a template, at a position.</summary>
        public Spawn(TemplateId template, Position position = default) : this() => (Template, Position) = (template, position);

        /// <summary>Its template.</summary>
        public TemplateId Template { get; set; }

        /// <summary>Where it stands.</summary>
        public Position Position { get; set; }

        /// <summary>Its team, in place of the template's.</summary>
        public Team? Team { get; set; }

        /// <summary>The game's own stable id for a placed entity. Without one, the runtime draws one.</summary>
        public StableId? Id { get; set; }

        /// <summary>The region with which it is unloaded and loaded.</summary>
        public Region Region { get; set; }

        /// <summary>Whether it is saved and can be reset.</summary>
        public SaveMode Mode { get; set; }

        /// <summary>Has <see cref="Runtime.Destroy"/> leave no tombstone, so that its id can be spawned afresh.</summary>
        public bool Respawns { get; set; }

        /// <summary>The game's own number for it, as by <see cref="Runtime.SetUser"/>.</summary>
        public IntPtr User { get; set; }

        /// <summary>One of the template, at the origin.</summary>
        public static implicit operator Spawn(TemplateId template) => new Spawn(template);

        internal readonly unsafe Raw.SpawnDef ToRaw() => new Raw.SpawnDef
        {
            size = Calls.Size<Raw.SpawnDef>(),
            template_id = Template,
            position = Position,
            team = Team.GetValueOrDefault(),
            has_team = Calls.Flag(Team.HasValue),
            id = Id.GetValueOrDefault(),
            has_id = Calls.Flag(Id.HasValue),
            region = Region,
            mode = Mode,
            respawns = Calls.Flag(Respawns),
            user = (void*)User,
        };
    }

    public sealed unsafe partial class Runtime
    {
        /// <summary>Spawns an entity. If a saved record is held under its id, it gets that. A refusal throws.</summary>
        public Entity Spawn(in Spawn spawn)
        {
            var def = spawn.ToRaw();
            Entity entity;
            Calls.Must(Native.abilium_spawn(Handle, &def, &entity));
            return entity;
        }

        /// <summary>Spawns many in one call. It tries each, and returns the first refusal.</summary>
        /// <param name="spawns">What to spawn.</param>
        /// <param name="entities">Gets each entity, or none for one that is refused.</param>
        /// <param name="statuses">Gets each one's status, unless it is empty.</param>
        public Result Spawn(ReadOnlySpan<Spawn> spawns, Span<Entity> entities, Span<Status> statuses = default)
        {
            Calls.Match(spawns.Length, entities.Length, nameof(entities));
            Calls.Match(spawns.Length, statuses.Length, nameof(statuses), mayBeEmpty: true);
            var defs = ArrayPool<Raw.SpawnDef>.Shared.Rent(spawns.Length);
            for (var i = 0; i < spawns.Length; i++)
            {
                defs[i] = spawns[i].ToRaw();
            }
            fixed (Raw.SpawnDef* first = defs)
            fixed (Entity* output = entities)
            fixed (Status* each = statuses)
            {
                var status = Native.abilium_spawn_batch(Handle, first, (nuint)spawns.Length, output, each);
                ArrayPool<Raw.SpawnDef>.Shared.Return(defs);
                return Calls.Ask(status);
            }
        }

        /// <summary>Makes room for so many more entities of a template, so that spawning them copies nothing.</summary>
        public void Reserve(TemplateId template, int additional)
        {
            var count = Calls.Count(additional, nameof(additional));
            Calls.Must(Native.abilium_reserve(Handle, (DefinitionId*)&template, &count, 1));
        }

        /// <summary>Takes an entity away, and interrupts its cast or channel. Its last saved record stands.</summary>
        public Result Despawn(Entity entity) => Calls.Ask(Native.abilium_despawn(Handle, entity.Bits));

        /// <summary>Despawns an entity for good. A placed one leaves a tombstone, so that spawning its id again is refused.</summary>
        public Result Destroy(Entity entity) => Calls.Ask(Native.abilium_destroy_entity(Handle, entity.Bits));

        /// <summary>
        /// Keeps a number with an entity, such as an index into your own table. It is never saved, hashed or sent, and a
        /// rewind puts it back as it was.
        /// </summary>
        public Result SetUser(Entity entity, IntPtr user) => Calls.Ask(Native.abilium_set_user(Handle, entity.Bits, (void*)user));

        /// <summary>Puts an entity on a team.</summary>
        public Result SetTeam(Entity entity, Team team) => Calls.Ask(Native.abilium_set_team(Handle, entity.Bits, team.Bits));

        /// <summary>Moves an entity, living or dead.</summary>
        public Result SetPosition(Entity entity, Position position) => Calls.Ask(Native.abilium_set_position(Handle, entity.Bits, position));

        /// <summary>Moves many in one call. It tries each, and returns the first refusal.</summary>
        public Result SetPositions(ReadOnlySpan<Entity> entities, ReadOnlySpan<Position> positions, Span<Status> statuses = default) =>
            SetPositions(entities, positions, 0, statuses);

        /// <summary>Moves many in one call, to positions that lie inside your own structs.</summary>
        /// <param name="entities">Who moves.</param>
        /// <param name="transforms">A struct for each.</param>
        /// <param name="offset">Where the three floats begin in each struct, in bytes.</param>
        /// <param name="statuses">Gets each one's status, unless it is empty.</param>
        public Result SetPositions<T>(ReadOnlySpan<Entity> entities, ReadOnlySpan<T> transforms, int offset, Span<Status> statuses = default)
            where T : unmanaged
        {
            Calls.Match(entities.Length, transforms.Length, nameof(transforms));
            Calls.Match(entities.Length, statuses.Length, nameof(statuses), mayBeEmpty: true);
            if (offset < 0 || offset > sizeof(T) - sizeof(Position))
            {
                throw new ArgumentOutOfRangeException(nameof(offset), offset, $"Three floats do not fit there in a {typeof(T).Name}.");
            }
            fixed (Entity* first = entities)
            fixed (T* items = transforms)
            fixed (Status* each = statuses)
            {
                var positions = (Position*)((byte*)items + offset);
                return Calls.Ask(Native.abilium_set_positions(Handle, first, (nuint)entities.Length, positions, Calls.Size<T>(), each));
            }
        }
    }
}
