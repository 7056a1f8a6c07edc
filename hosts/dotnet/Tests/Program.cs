using System;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Tests
{
    /// <summary>Runs each public method of each class whose name ends in Tests. It needs no packages, and Mono runs it too.</summary>
    internal static class Program
    {
        private static string repository = "";

        public static string Read(string path) => File.ReadAllText(Path.Combine(repository, path));

        private static int Main(string[] args)
        {
            if (args.Length != 1)
            {
                Console.Error.WriteLine("usage: FIGHT_HASH=... Tests REPOSITORY");
                return 2;
            }
            repository = args[0];
            var tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .ToArray();
            var passed = tests.Count(Passes);
            Console.WriteLine($"{passed} of {tests.Length} tests pass on {System.Runtime.InteropServices.RuntimeInformation.FrameworkDescription}");
            return passed > 0 && passed == tests.Length ? 0 : 1;
        }

        private static bool Passes(MethodInfo test)
        {
            try
            {
                // A test that takes a duel gets one of its own.
                using var duel = test.GetParameters().Length == 0 ? null : new Duel();
                test.Invoke(null, duel == null ? null : new object[] { duel });
                return true;
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"FAILED {test.DeclaringType!.Name}.{test.Name}: {failure.InnerException}");
                return false;
            }
        }
    }
}
