using System.Text.RegularExpressions;

namespace Generator;

/// <summary>A struct for each kind of event, with only the fields that the header says it sets.</summary>
internal static class Events
{
    private const string Prefix = "ABILIUM_EVENT_";

    public static IEnumerable<string> All(Header header, Types types)
    {
        var flat = header.Struct("AbiliumEvent");
        Property Show(string name) => name switch
        {
            "lets" => new("Lets", "Lets", "whole.lets", flat.Fields.Single(it => it.Name == name).Doc),
            "refusal" => new("Refusal", "Refusal?", "whole.Refusal", flat.Fields.Single(it => it.Name == name).Doc),
            _ => Records.Show(flat, flat.Fields.Single(it => it.Name == name), types),
        };

        List<string> members = [.. "kind entity time step sequence".Split(' ').Select(it => Show(it).Computed)];
        List<string> structs = [];
        foreach (var constant in Enums.Family(header, Prefix).Where(it => it.Name != Prefix + "ALL"))
        {
            var (kind, doc) = (Text.Pascal(constant.Name[Prefix.Length..]), constant.Doc.Split(" Sets "));
            var fields = Regex.Matches(doc.ElementAtOrDefault(1) ?? "", @"`(\w+)`").Select(it => it.Groups[1].Value);
            var properties = fields.Prepend("entity").Select(Show).Select(it => it with { Value = it.Value.Replace("raw.", "whole.raw.") });
            structs.Add(Text.Summary(doc[0]) + Records.Copy(kind + "Event", "in GameplayEvent whole", [.. properties]));
            members.Add($$"""
                /// <summary>Whether this is of the kind <see cref="EventKind.{{kind}}"/>, and if so its details.</summary>
                public bool Is(out {{kind}}Event details)
                {
                    var matches = Kind == EventKind.{{kind}};
                    details = matches ? new {{kind}}Event(this) : default;
                    return matches;
                }
                """);
        }
        return [Text.Block("public readonly partial struct GameplayEvent", members), .. structs];
    }
}
