using System.Text.RegularExpressions;

namespace Generator;

/// <summary>A public property that shows one field of a raw struct.</summary>
internal sealed record Property(string Name, string Type, string Value, string Doc)
{
    public string Computed => $"{Text.Summary(Doc)}public {Type} {Name} => {Value};";

    public string Stored => $"{Text.Summary(Doc)}public {Type} {Name} {{ get; }}";
}

/// <summary>The structs that the library fills in, as a game sees them. None points at memory that may be freed.</summary>
internal static class Records
{
    /// <summary>These have the raw layout, so the library writes straight into an array of them.</summary>
    private static readonly string[] Wrapped =
    [
        "ActiveEffect", "Attempt", "Attribute", "Casting", "Change", "ClientInfo", "Contribution", "Cost", "EntityInfo",
        "Estimate", "Export", "Grant", "Outcome", "Refusal", "State", "Terms", "Tooltip", "TooltipLine",
    ];

    /// <summary>These have strings, which are copied.</summary>
    private static readonly string[] Copied = ["AbilityInfo", "Diagnostic", "EffectInfo", "Finding", "Meta", "Record", "SaveInfo"];

    private static readonly string[] LeftOut = ["size", "request", "instances", "instance_count", "thresholds", "threshold_count", "unresolved_count"];

    public static IEnumerable<string> All(Header header, Types types)
    {
        foreach (var name in Wrapped.Concat(Copied).Order(StringComparer.Ordinal))
        {
            var record = header.Struct("Abilium" + name);
            var properties = record.Fields
                .Where(it => !LeftOut.Contains(it.Name) && !record.Fields.Any(other => it.Name == "has_" + other.Name))
                .Select(it => Show(record, it, types))
                .ToArray();
            var shown = name switch { "Attribute" or "State" => name + "Info", "Record" => "LoadedRecord", _ => name };
            var doc = record.Doc.Replace(" This struct never grows.", "").Replace(" A provider gets only `source`.", "");
            yield return Text.Summary(doc.Replace("abilium_state_text", "GetStateText")) + (Wrapped.Contains(name)
                ? Text.Block($"public readonly unsafe partial struct {shown}",
                    [$"internal readonly Raw.{name} raw;", $"internal {shown}(in Raw.{name} raw) => this.raw = raw;", .. properties.Select(it => it.Computed)])
                : Copy(shown, $"in Raw.{name} raw", properties));
        }
    }

    public static string Copy(string name, string parameters, Property[] properties) =>
        Text.Block($"public readonly unsafe struct {name}",
        [
            Text.Block($"internal {name}({parameters})", properties.Select(it => $"{it.Name} = {it.Value};"), "\n"),
            .. properties.Select(it => it.Stored),
        ]);

    public static Property Show(Struct record, Slot field, Types types)
    {
        var (raw, type, doc) = ("raw." + Imports.Escape(field.Name), types.OfField(field), field.Doc);
        var name = field.Name == "type" ? "Kind" : Text.Pascal(field.Name);
        if (type.EndsWith("Id", StringComparison.Ordinal) || type is "Entity" or "Team")
        {
            doc = Regex.Replace(doc, @"or 0( for none)?\b", "or none");
        }
        return type switch
        {
            _ when record.Fields.Any(it => it.Name == "has_" + field.Name) =>
                new(name, type + "?", $"raw.has_{field.Name} != 0 ? {raw} : ({type}?)null", doc),
            _ when field.Type == "bool" || field.Name.StartsWith("is_", StringComparison.Ordinal) => new(name, "bool", $"{raw} != 0", doc),
            "byte*" when doc.Contains("or null") => new(name, "string?", $"Utf8.Read({raw})", doc),
            "byte*" => new(name, "string", $"Utf8.Read({raw})!", doc),
            "StableId*" => new(name, "ReadOnlyMemory<StableId>", $"new Span<StableId>({raw}, (int){raw}_count).ToArray()", doc),
            "Raw.Estimate" => new(name, "Estimate", $"new Estimate({raw})", doc),
            "uint" when name == "Flags" => new("Changes", "Changes", $"(Changes){raw}", "What differs."),
            "nuint" when name == "Bytes" => new(name, "long", $"(long){raw}", doc),
            "uint" or "nuint" when name != "GameVersion" => new(name, "int", $"(int){raw}", doc),
            _ when field.Stars > 0 => throw new FormatException($"{record.Name}.{field.Name} is a pointer: copy it or leave it out"),
            _ => new(name, type, raw, doc),
        };
    }
}
