namespace Generator;

/// <summary>Which C# type stands for each of the header's.</summary>
internal sealed class Types(Header header)
{
    private static readonly Dictionary<string, string> Primitives = new()
    {
        ["void"] = "void",
        // A C# bool is not blittable.
        ["bool"] = "byte",
        ["char"] = "byte",
        ["uint8_t"] = "byte",
        ["int32_t"] = "int",
        ["uint32_t"] = "uint",
        ["int64_t"] = "long",
        ["uint64_t"] = "ulong",
        ["size_t"] = "nuint",
        ["float"] = "float",
        ["double"] = "double",
    };

    /// <summary>Public types with the same layout.</summary>
    private static readonly Dictionary<string, string> Twins = new()
    {
        ["AbiliumTime"] = "Ticks",
        ["AbiliumEntity"] = "Entity",
        ["AbiliumTeam"] = "Team",
        ["AbiliumStableId"] = "StableId",
        ["AbiliumRegion"] = "Region",
        ["AbiliumCast"] = "CastId",
        ["AbiliumInstance"] = "InstanceId",
        ["AbiliumRequest"] = "RequestId",
        ["AbiliumPosition"] = "Position",
        ["AbiliumParameter"] = "ParameterValue",
        ["AbiliumViewpoint"] = "Viewpoint",
        ["AbiliumAllowedParameter"] = "AllowedParameter",
    };

    public static bool HasTwin(string type) => Twins.ContainsKey(type);

    public string OfField(Slot slot) => Element(slot) + new string('*', slot.Stars);

    /// <summary>A number stays one, since not every platform passes a struct of one number as it does the number.</summary>
    public string OfArgument(Slot slot) =>
        slot.Stars == 0 && Enums.NameOf(header, slot.Type) is null && Number(slot.Type) is { } number ? number : OfField(slot);

    private string? Number(string type) =>
        header.Aliases.Find(it => it.Name == type) is { } alias ? Primitives[alias.Type] : null;

    private string Element(Slot slot) => slot.Type switch
    {
        "AbiliumId" => Ids.OfSlot(slot.Name),
        var type when Primitives.TryGetValue(type, out var primitive) => primitive,
        var type when Twins.TryGetValue(type, out var twin) => twin,
        var type when header.Callbacks.Exists(it => it.Name == type) => "IntPtr",
        var type => Enums.NameOf(header, type) ?? Number(type) ?? "Raw." + Text.Bare(header.Struct(type).Name),
    };
}
