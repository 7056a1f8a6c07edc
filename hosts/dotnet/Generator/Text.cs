using System.Security;
using System.Text.RegularExpressions;

namespace Generator;

/// <summary>Turns the header's names and comments into C#'s.</summary>
internal static class Text
{
    public static string Bare(string type) => type["Abilium".Length..];

    public static string Pascal(string name) =>
        name == "template_id"
            ? "Template"
            : string.Concat(name.Split('_').Select(word => char.ToUpperInvariant(word[0]) + word[1..].ToLowerInvariant()));

    public static string Block(string head, IEnumerable<string> members, string between = "\n\n")
    {
        var lines = string.Join(between, members).Split('\n').Select(line => line == "" ? "" : "    " + line);
        return $"{head}\n{{\n{string.Join('\n', lines)}\n}}";
    }

    /// <summary>A documentation comment, without what the header says of lifetimes and of C's constants.</summary>
    public static string Summary(string doc)
    {
        var sentences = Regex.Split(doc, @"(?<=\.) ").Where(it => !Regex.IsMatch(it, @" owns (the str|what)|never freed"));
        doc = SecurityElement.Escape(string.Join(' ', sentences)).Replace("&apos;", "'").Replace("&quot;", "\"");
        doc = Regex.Replace(doc, @": one of `\w+\*`[^.]*\.( Each .*)?", ".");
        doc = Regex.Replace(doc, @", if `has_\w+`", ", or null");
        doc = Regex.Replace(doc, @"^1 if (.*); else 0\.", "Whether $1.");
        doc = doc.Replace("`ABILIUM_FOREVER`", "`Ticks.Forever`").Replace("`ABILIUM_NOBODY`", "`StableId.Nobody`");
        doc = Regex.Replace(doc, @"`(?:ABILIUM_CHANGE_|abilium_catalog_|abilium_)(\w+)`", it => $"`{Pascal(it.Groups[1].Value)}`");
        return $"/// <summary>{Regex.Replace(doc, "`([^`]*)`", "<c>$1</c>")}</summary>\n";
    }
}
