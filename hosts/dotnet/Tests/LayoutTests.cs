using System;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    /// <summary>What crosses to the library has C's layout, and needs nothing that an ahead-of-time compiler lacks.</summary>
    internal static class LayoutTests
    {
        private const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        private static readonly Assembly Library = typeof(Runtime).Assembly;

        public static void EveryStructIsAsTheCApiPinsIt()
        {
            var rows = Program.Read("capi/tests/abi.txt").Split('\n').Select(line => line.Split(' ')).ToLookup(row => row[0]);
            True(rows["size"].Count() > 50);
            foreach (var fields in rows["field"].GroupBy(row => row[1]))
            {
                var name = fields.Key.Substring("Abilium".Length);
                var type = Library.GetType("Abilium.Raw+" + name) ?? Library.GetType("Abilium." + (name == "Parameter" ? "ParameterValue" : name), true)!;
                var offsets = type.GetFields(Any | BindingFlags.Instance).Select(field => (int)Marshal.OffsetOf(type, field.Name));
                Equal($"{name} {string.Join(' ', fields.Select(row => row[3]))}", $"{name} {string.Join(' ', offsets)}");
                var size = rows["size"].Where(row => row[1] == fields.Key).Max(row => int.Parse(row[2], CultureInfo.InvariantCulture));
                Equal((name, size), (name, Marshal.SizeOf(type)));
            }
        }

        public static void EveryImportExistsAndIsBlittable()
        {
            var native = Library.GetType("Abilium.Native", true)!;
            var imports = native.GetMethods(Any | BindingFlags.Static);
            True(imports.Length > 150);
            Array.ForEach(imports, Marshal.Prelink);
            foreach (var method in imports.Concat(native.GetNestedTypes(Any).Select(callback => callback.GetMethod("Invoke")!)))
            {
                var types = method.GetParameters().Select(it => it.ParameterType).Append(method.ReturnType);
                Equal((method.Name, true), (method.Name, types.All(IsBlittable)));
            }
        }

        public static void EveryCallbackIsStaticAndMarked()
        {
            var entries = Library.GetTypes().SelectMany(type => type.GetFields(Any | BindingFlags.Static))
                .Where(field => field.FieldType.Name == "EntryPoint`1")
                .Select(field => (Delegate)field.FieldType.GetField("method", Any | BindingFlags.Instance)!.GetValue(field.GetValue(null))!)
                .ToArray();
            True(entries.Length > 0);
            foreach (var method in entries.Select(it => it.Method))
            {
                var isMarked = method.CustomAttributes.Any(it => it.AttributeType.Name == "MonoPInvokeCallbackAttribute");
                Equal((method.Name, true), (method.Name, method.IsStatic && isMarked));
            }
        }

        public static void TimeIsTheLibrarys()
        {
            Equal(Ticks.PerSecond, Ticks.FromSeconds(1).Count);
            Equal(Ticks.FromSeconds(1.0 / 11), Ticks.Frame(11));
            Equal(double.PositiveInfinity, Ticks.Forever.Seconds);
            Equal("0.25 s", Ticks.Frame(4).ToString());
            Throws<ArgumentOutOfRangeException>(() => Ticks.Frame(0));
        }

        private static bool IsBlittable(Type type) =>
            type.IsPointer ? IsBlittable(type.GetElementType()!)
            : type.IsPrimitive ? type != typeof(bool) && type != typeof(char)
            : type.IsValueType && type.GetFields(Any | BindingFlags.Instance).All(field => IsBlittable(field.FieldType));
    }
}
