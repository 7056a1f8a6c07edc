using System.Collections.Generic;

namespace Abilium
{
    /// <summary>How a server treats all of its clients.</summary>
    public sealed class ServerOptions
    {
        /// <summary>The largest packet of either side, from 400 to 65,000 bytes; 0 for 1,200.</summary>
        public int PacketSize { get; set; }

        /// <summary>About how much one send gives one client at most, from 400 to 4,194,304 bytes; 0 for 4,800.</summary>
        public int BytesPerSend { get; set; }

        /// <summary>How far a client sees from each entity that it owns, or null for no limit.</summary>
        public double? Sight { get; set; }

        /// <summary>Positions are sent rounded to multiples of this; 0 to send none.</summary>
        public double PositionPrecision { get; set; }

        /// <summary>How many actions a client may ask for in a step, on average; 0 for 1.</summary>
        public double ActionsPerStep { get; set; }

        /// <summary>The only parameters that clients may give.</summary>
        public IList<AllowedParameter> AllowedParameters { get; } = new List<AllowedParameter>();

        /// <summary>The only abilities for which clients may list targets, or miss.</summary>
        public IList<AbilityId> AllowedLists { get; } = new List<AbilityId>();
    }

    /// <summary>A parameter that clients may give an ability.</summary>
    public readonly struct AllowedParameter
    {
        /// <summary>Allows the values from <paramref name="min"/> to <paramref name="max"/>.</summary>
        public AllowedParameter(AbilityId ability, ParameterId parameter, double min, double max) =>
            (Ability, Parameter, Min, Max) = (ability, parameter, min, max);

        /// <summary>The ability.</summary>
        public AbilityId Ability { get; }

        /// <summary>The parameter.</summary>
        public ParameterId Parameter { get; }

        /// <summary>The least value.</summary>
        public double Min { get; }

        /// <summary>The greatest value.</summary>
        public double Max { get; }
    }

    /// <summary>A point that a client sees from.</summary>
    public readonly struct Viewpoint
    {
        /// <summary>Sees a sphere.</summary>
        public Viewpoint(Position position, float radius) => (Position, Radius) = (position, radius);

        /// <summary>Where it is.</summary>
        public Position Position { get; }

        /// <summary>How far it sees.</summary>
        public float Radius { get; }
    }
}
