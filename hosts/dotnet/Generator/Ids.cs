namespace Generator;

/// <summary>A type of its own for each kind of id.</summary>
internal static class Ids
{
    private static readonly string[] Definitions =
        ["Ability", "Attribute", "DamageType", "Effect", "Group", "Parameter", "Tag", "Template"];

    /// <summary>C has one type for all definitions, so the kind comes from the name of the field.</summary>
    public static string OfSlot(string name) => Text.Pascal(name) switch
    {
        "State" => "TagId",
        var kind when Definitions.Contains(kind) => kind + "Id",
        _ => "DefinitionId",
    };

    public static IEnumerable<string> All() =>
    [
        One("Entity", "An entity of one runtime. It goes stale on a despawn, and saves do not keep it."),
        One("StableId", "An entity's identity across saves, rewinds and the network. The host's own are below 2^63.", none: "ulong.MaxValue"),
        One("Team", "A side in a fight. It is safe to store.", number: "uint"),
        One("Region", "A part of the world that streams as one. What is in no region is never unloaded."),
        One("CastId", "One cast and the channel after it, unique among those of its caster."),
        One("InstanceId", "One instance of a persistent effect, unique among those of its holder."),
        One("RequestId", "One queued activation."),
        One("DefinitionId", "A definition of any kind. Each typed id converts to it.", also: ", IDefinitionId"),
        .. Definitions.Select(kind => One(
            kind + "Id",
            $"One of a catalog's definitions of the kind `{kind}`. Look it up once, and keep it.",
            also: ", IDefinitionId",
            more: Text.Summary("Forgets the kind.")
                + $"public static implicit operator DefinitionId({kind}Id id) => new DefinitionId(id.Bits);")),
    ];

    private static string One(string name, string doc, string number = "ulong", string none = "0", string also = "", string more = "") =>
        Text.Summary(doc) + Text.Block($"public readonly partial struct {name} : IEquatable<{name}>{also}", [$$"""
            /// <summary>Takes back what <see cref="Bits"/> gave.</summary>
            public {{name}}({{number}} bits) => Bits = bits;

            /// <summary>The number that stands for it.</summary>
            public {{number}} Bits { get; }

            /// <summary>Whether it stands for nothing.</summary>
            public bool IsNone => Bits == {{none}};

            /// <summary>Whether the two are the same.</summary>
            public static bool operator ==({{name}} left, {{name}} right) => left.Bits == right.Bits;

            /// <summary>Whether the two differ.</summary>
            public static bool operator !=({{name}} left, {{name}} right) => left.Bits != right.Bits;

            /// <inheritdoc/>
            public bool Equals({{name}} other) => Bits == other.Bits;

            /// <inheritdoc/>
            public override bool Equals(object? obj) => obj is {{name}} other && Equals(other);

            /// <inheritdoc/>
            public override int GetHashCode() => Bits.GetHashCode();

            /// <inheritdoc/>
            public override string ToString() => IsNone ? "{{name}}(none)" : $"{{name}}({Bits:x})";
            """, .. more == "" ? [] : new[] { more }]);
}
