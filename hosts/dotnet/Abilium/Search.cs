using System;

namespace Abilium
{
    /// <summary>What to look for, and where.</summary>
    public unsafe ref struct Search
    {
        /// <summary>Everyone alive within a sphere.</summary>
        public Search(Position start, double radius) : this()
        {
            Start = start;
            Radius = radius;
        }

        /// <summary>The centre, or the start of the segment. Those nearest to it come first.</summary>
        public Position Start { get; set; }

        /// <summary>The end of the segment, or null for a sphere.</summary>
        public Position? End { get; set; }

        /// <summary>How far from the centre or the segment to look.</summary>
        public double Radius { get; set; }

        /// <summary>Who is looking, and is never found.</summary>
        public Entity Asker { get; set; }

        /// <summary>Keeps the foes or the allies of <see cref="Asker"/>, or anyone.</summary>
        public Affects Affects { get; set; }

        /// <summary>Keeps one team.</summary>
        public Team? Team { get; set; }

        /// <summary>Finds the dead too.</summary>
        public bool IncludesDead { get; set; }

        /// <summary>Keeps those who hold each of these tags, or one below it.</summary>
        public ReadOnlySpan<TagId> WithTags { get; set; }

        /// <summary>Leaves out those who hold any of these tags, or one below it.</summary>
        public ReadOnlySpan<TagId> WithoutTags { get; set; }

        internal readonly int Run(ulong view, Span<Entity> found)
        {
            var end = End.GetValueOrDefault();
            nuint count;
            fixed (TagId* with = WithTags, without = WithoutTags)
            fixed (Entity* first = found)
            {
                var raw = new Raw.Search
                {
                    size = Calls.Size<Raw.Search>(),
                    start = Start,
                    end = End.HasValue ? &end : null,
                    radius = Radius,
                    asker = Asker,
                    affects = Affects,
                    team = Team.GetValueOrDefault(),
                    has_team = Calls.Flag(Team.HasValue),
                    includes_dead = Calls.Flag(IncludesDead),
                    with_tags = (DefinitionId*)with,
                    with_tag_count = (nuint)WithTags.Length,
                    without_tags = (DefinitionId*)without,
                    without_tag_count = (nuint)WithoutTags.Length,
                };
                Calls.Must(Native.abilium_search(view, &raw, first, (nuint)found.Length, &count));
            }
            return (int)count;
        }
    }
}
