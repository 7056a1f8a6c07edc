using System;

namespace Abilium
{
    /// <summary>One of the typed ids of a catalog's definitions. Do not implement it.</summary>
    public interface IDefinitionId
    {
        /// <summary>The number that stands for it.</summary>
        ulong Bits { get; }
    }

    /// <summary>A point in the game's own units. It is three floats, so a span of your vectors can be cast to it.</summary>
    public readonly struct Position
    {
        /// <summary>The point with these coordinates.</summary>
        public Position(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        /// <summary>The first coordinate.</summary>
        public float X { get; }

        /// <summary>The second coordinate.</summary>
        public float Y { get; }

        /// <summary>The third coordinate.</summary>
        public float Z { get; }

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>A value for one of the content's parameters.</summary>
    public readonly struct ParameterValue
    {
        /// <summary>Pairs the two.</summary>
        public ParameterValue(ParameterId parameter, double value) => (Parameter, Value) = (parameter, value);

        /// <summary>The parameter.</summary>
        public ParameterId Parameter { get; }

        /// <summary>Its value.</summary>
        public double Value { get; }
    }

    public readonly partial struct Entity
    {
        /// <summary>A small number that no other live entity of the runtime has, for the game's own tables.</summary>
        public int Index => (int)Native.abilium_entity_index(Bits);
    }

    public readonly unsafe partial struct Team
    {
        /// <summary>The team of this name, regardless of ASCII case. Any name makes one.</summary>
        public static Team Named(string name)
        {
            Team team;
            fixed (byte* text = Utf8.Of(name, nameof(name)))
            {
                Calls.Must(Native.abilium_team(text, &team));
            }
            return team;
        }
    }

    public readonly unsafe partial struct Region
    {
        /// <summary>The region of this name, regardless of ASCII case.</summary>
        public static Region Named(string name)
        {
            Region region;
            fixed (byte* text = Utf8.Of(name, nameof(name)))
            {
                Calls.Must(Native.abilium_region(text, &region));
            }
            return region;
        }
    }

    public readonly unsafe partial struct StableId
    {
        /// <summary>The id of no entity. The default value, 0, is an id like any other.</summary>
        public static StableId Nobody => new StableId(ulong.MaxValue);

        /// <summary>The id of an entity placed at an authored path, such as "Keep/Gate/Guard2".</summary>
        public static StableId FromPath(string path)
        {
            StableId id;
            fixed (byte* text = Utf8.Of(path, nameof(path)))
            {
                Calls.Must(Native.abilium_stable_id_from_path(text, &id));
            }
            return id;
        }
    }
}
