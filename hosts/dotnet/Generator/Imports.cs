namespace Generator;

/// <summary>The whole C API, for the library's own use.</summary>
internal static class Imports
{
    public static IEnumerable<string> Functions(Header header, Types types)
    {
        var imports = header.Functions.Select(it =>
            "[DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]\n"
            + $"internal static extern {Signature(it, it.Name, types)};");
        var callbacks = header.Callbacks.Select(it =>
            "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]\n"
            + $"internal delegate {Signature(it, Text.Bare(it.Name), types)};");
        yield return Text.Block(
            "internal static unsafe class Native",
            ["private const string Library = \"abilium_capi\";", .. callbacks, .. imports]);
    }

    public static IEnumerable<string> Structs(Header header, Types types, string lets)
    {
        var structs = header.Structs.Where(it => !Types.HasTwin(it.Name)).Select(it => Text.Block(
            $"[StructLayout(LayoutKind.Sequential)]\ninternal struct {Text.Bare(it.Name)}",
            it.Fields.Select(field => $"public {types.OfField(field)} {Escape(field.Name)};"),
            "\n"));
        var adopts = header.Constants.Single(it => it.Name == "ABILIUM_LOAD_ADOPTS_PATCHES").Value;
        yield return Text.Block(
            "internal static unsafe class Raw",
            [$"internal const int MostLets = {lets};", $"internal const ulong LoadAdoptsPatches = {adopts};", .. structs]);
    }

    public static string Escape(string name) => name is "out" or "base" or "event" ? "@" + name : name;

    private static string Signature(Function function, string name, Types types)
    {
        var parameters = function.Parameters.Select(it => $"{types.OfArgument(it)} {Escape(it.Name)}");
        return $"{types.OfArgument(function.Result)} {name}({string.Join(", ", parameters)})";
    }
}
