using System;
using System.Collections.Generic;

namespace Abilium
{
    /// <summary>How a runtime is made. It is read once, so later changes do not reach the runtime.</summary>
    public sealed class RuntimeOptions
    {
        /// <summary>Seeds every entity's random stream.</summary>
        public ulong Seed { get; set; }

        /// <summary>Threads for timed work: 0 for one on each core, 1 for the calling thread alone. The result is the same.</summary>
        public int Threads { get; set; }

        /// <summary>What the abilities' <c>policies</c> name.</summary>
        public IDictionary<string, Extension> Policies { get; } = new Dictionary<string, Extension>();

        /// <summary>What the abilities' <c>conditions</c> name.</summary>
        public IDictionary<string, Extension> Conditions { get; } = new Dictionary<string, Extension>();

        /// <summary>What the abilities' <c>plan</c> names. Each chooses effects with <see cref="ExtensionView.SetPlan"/>.</summary>
        public IDictionary<string, Extension> Plans { get; } = new Dictionary<string, Extension>();

        /// <summary>Names the world in its saves, so that another world's are refused.</summary>
        public string? WorldName { get; set; }

        /// <summary>The game's own version of its saves. A later one is refused, and an earlier one needs <see cref="Migrate"/>.</summary>
        public uint GameVersion { get; set; }

        /// <summary>The oldest version that <see cref="Migrate"/> takes.</summary>
        public uint OldestVersion { get; set; }

        /// <summary>Takes a saved entity from a game version to the next.</summary>
        public Action<uint, SavedEntity>? Migrate { get; set; }

        /// <summary>The game's own data that is saved with each entity, restored in this order.</summary>
        public IList<IHostSection> Sections { get; } = new List<IHostSection>();

        /// <summary>Called for each loaded entity, once all the entities and sections are in place.</summary>
        public Action<Links, Entity>? AfterRestore { get; set; }

        /// <summary>Has loads create entities with the game's ids too, for a game with no levels to spawn them from.</summary>
        public bool RecreatesPlaced { get; set; }
    }
}
