using System.Text.RegularExpressions;

namespace Generator;

/// <summary>An enum for each family of constants.</summary>
internal static class Enums
{
    private static readonly string[] Public =
    [
        "Absence", "Activity", "Affects", "Ending", "EventKind", "Fault", "Interest", "NoticeKind", "Operation", "Prediction",
        "Progress", "Quantity", "RecordOutcome", "Remedy", "Removal", "SaveMode", "Section", "Subject", "ValueKind",
    ];

    public static string? NameOf(Header header, string type) => type switch
    {
        "AbiliumStatus" => "Status",
        "AbiliumType" => "ValueKind",
        _ => header.Aliases.Exists(it => it.Name == type && Prefix(it) != "") ? Text.Bare(type) : null,
    };

    public static IEnumerable<string> All(Header header)
    {
        var statuses = header.Constants.SkipWhile(it => it.Name != "ABILIUM_OK").TakeWhile(it => it.Name != "ABILIUM_SECOND");
        yield return One(
            "How a call went. A positive status is a refusal by the rules, and a negative one is an error.",
            "public enum Status",
            "ABILIUM_",
            statuses);
        yield return One(
            "The ways in which an entity differs from when a reader last asked.",
            "[Flags]\npublic enum Changes : uint",
            "ABILIUM_CHANGE_",
            Family(header, "ABILIUM_CHANGE_"));
        foreach (var alias in header.Aliases.Where(it => Prefix(it) != ""))
        {
            var name = NameOf(header, alias.Name);
            var head = $"{(Public.Contains(name) ? "public" : "internal")} enum {name} : uint";
            yield return One(alias.Doc, head, Prefix(alias), Family(header, Prefix(alias)));
        }
    }

    public static IEnumerable<Constant> Family(Header header, string prefix) =>
        header.Constants.Where(it => it.Name.StartsWith(prefix, StringComparison.Ordinal));

    private static string Prefix(Slot alias) => Regex.Match(alias.Doc, @"one of `(\w+)\*`").Groups[1].Value;

    private static string One(string doc, string head, string prefix, IEnumerable<Constant> constants) =>
        Text.Summary(doc) + Text.Block(head, constants.Select(it =>
            Text.Summary(Regex.Replace(it.Doc, " Sets `.*", ""))
            + $"{Text.Pascal(it.Name[prefix.Length..])} = {it.Value.Replace("UINT32_MAX", "uint.MaxValue")},"));
}
