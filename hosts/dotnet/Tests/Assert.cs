using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Abilium;

namespace Tests
{
    /// <summary>Each takes its line, which an optimised stack trace lacks. None makes garbage unless it fails.</summary>
    internal static class Assert
    {
        public static void Equal<T>(T expected, T actual, [CallerLineNumber] int line = 0)
        {
            if (!EqualityComparer<T>.Default.Equals(expected, actual))
            {
                throw new InvalidOperationException($"line {line}: expected {expected}, and got {actual}");
            }
        }

        public static void True(bool condition, [CallerLineNumber] int line = 0) => Equal(true, condition, line);

        public static void Ok(Result result, [CallerLineNumber] int line = 0)
        {
            if (!result.IsOk)
            {
                Equal(Status.Ok, result.Status, line);
            }
        }

        public static void Says(string words, string? text, [CallerLineNumber] int line = 0) =>
            Equal(words, text?.Contains(words, StringComparison.Ordinal) == true ? words : text, line);

        public static T Throws<T>(Action action, [CallerLineNumber] int line = 0) where T : Exception
        {
            try
            {
                action();
            }
            catch (T exception)
            {
                return exception;
            }
            throw new InvalidOperationException($"line {line}: expected a {typeof(T).Name}");
        }

        /// <summary>Returns the message.</summary>
        public static string Fails(Status status, Action action, [CallerLineNumber] int line = 0)
        {
            var exception = Throws<AbiliumException>(action, line);
            Equal(status, exception.Status, line);
            return exception.Message;
        }
    }
}
