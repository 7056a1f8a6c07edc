using System.Text.RegularExpressions;

namespace Generator;

/// <summary>A field or a parameter. Its type has no <c>const</c> or <c>struct</c>, and no stars.</summary>
internal sealed record Slot(string Name, string Type, int Stars, string Doc);

internal sealed record Function(Slot Result, Slot[] Parameters)
{
    public string Name => Result.Name;
}

internal sealed record Struct(string Name, Slot[] Fields, string Doc);

internal sealed record Constant(string Name, string Value, string Doc);

/// <summary>The declarations of a header as cbindgen lays it out. Anything else is an error.</summary>
internal sealed class Header
{
    private const string Comment = @"(?<doc>(?:^ *//.*\n)*)";

    public Header(string text)
    {
        // Before this there are only the includes and ABILIUM_DEF.
        text = text[(text.IndexOf("#endif\n", StringComparison.Ordinal) + "#endif\n".Length)..];
        text = Regex.Replace(text, @"^(#ifdef|#endif|extern ""C""|\}  //).*\n", "", RegexOptions.Multiline);
        foreach (var item in text.Split("\n\n", StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries))
        {
            var parts = Regex.Match(item, Comment + @"(?<code>[\s\S]*)", RegexOptions.Multiline);
            Add(parts.Groups["code"].Value, Prose(parts));
        }
    }

    public List<Constant> Constants { get; } = [];

    public List<Slot> Aliases { get; } = [];

    public List<Struct> Structs { get; } = [];

    public List<Function> Callbacks { get; } = [];

    public List<Function> Functions { get; } = [];

    public Struct Struct(string name) => Structs.Single(it => it.Name == name);

    private void Add(string code, string doc)
    {
        if (Is(code, @"#define (\w+) (.+)") is { } constant)
        {
            Constants.Add(new(constant[1].Value, constant[2].Value, doc));
        }
        else if (Is(code, @"typedef struct (\w+) \{\n(.*)\} \w+;") is { } record)
        {
            var fields = Regex.Matches(record[2].Value, Comment + @"^ *(?<code>[^/\n]+);", RegexOptions.Multiline);
            Structs.Add(new(record[1].Value, [.. fields.Select(it => SlotOf(it.Groups["code"].Value, Prose(it)))], doc));
        }
        else if (Is(code, @"typedef ([^(]+)\(\*(\w+)\)\((.*)\);") is { } callback)
        {
            Callbacks.Add(FunctionOf(callback[1].Value + callback[2].Value, callback[3].Value));
        }
        else if (Is(code, @"typedef (\w+ \w+);") is { } alias)
        {
            Aliases.Add(SlotOf(alias[1].Value, doc));
        }
        else if (Is(code, @"([^(]+)\((.*)\);") is { } function)
        {
            Functions.Add(FunctionOf(function[1].Value, function[2].Value));
        }
        else
        {
            throw new FormatException($"the header has something new: {code}");
        }
    }

    private static GroupCollection? Is(string code, string pattern) =>
        Regex.Match(code, $"^{pattern}$", RegexOptions.Singleline) is { Success: true } match ? match.Groups : null;

    private static string Prose(Match match) =>
        Regex.Replace(match.Groups["doc"].Value, @"(\s*//\s*)+", " ").Trim();

    private static Function FunctionOf(string result, string parameters) =>
        new(SlotOf(result, ""), parameters == "void" ? [] : [.. parameters.Split(',').Select(it => SlotOf(it, ""))]);

    private static Slot SlotOf(string code, string doc)
    {
        var parts = Is(Regex.Replace(code, @"\b(const|struct) ", "").Trim(), @"(\w+) (\**)(\w+)")
            ?? throw new FormatException($"the header has a new kind of declarator: {code}");
        return new(parts[3].Value, parts[1].Value, parts[2].Length, doc);
    }
}
