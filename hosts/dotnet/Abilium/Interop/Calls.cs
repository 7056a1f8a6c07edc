using System;

namespace Abilium
{
    /// <summary>Turns statuses into results and exceptions. Every status passes through here.</summary>
    internal static unsafe class Calls
    {
        /// <summary>For a call that makes or reads something, and so has nothing to give if it fails.</summary>
        public static void Must(Status status)
        {
            Callbacks.Rethrow();
            if (status != Status.Ok)
            {
                throw Failure(status);
            }
        }

        /// <summary>Whether it worked. Any failure but <paramref name="absent"/> throws.</summary>
        public static bool Found(Status status, Status absent)
        {
            Must(status == absent ? Status.Ok : status);
            return status == Status.Ok;
        }

        /// <summary>For a call that the rules may refuse in the ordinary course of a game.</summary>
        public static Result Ask(Status status)
        {
            Callbacks.Rethrow();
            return status == Status.Ok ? default : Refused(status);
        }

        /// <summary>For what arrives from a network, where rubbish is no mistake of the caller's.</summary>
        public static Status Receive(Status status)
        {
            var isAboutPeer = status is Status.InvalidData or Status.NotFound or Status.WrongVersion
                or Status.InvalidContent or Status.FellBehind;
            Must(isAboutPeer ? Status.Ok : status);
            return status;
        }

        /// <summary>Handles are never reused, so a stale one can only have been disposed before.</summary>
        public static void Release(Status status) => Found(status, Status.StaleHandle);

        public static Exception Failure(Status status) =>
            status == Status.StaleHandle
                ? new ObjectDisposedException(null, $"It has been disposed, or its callback has returned: {LastError()}")
                : new AbiliumException(status, LastError());

        public static string LastError() => Utf8.Read(Native.abilium_last_error())!;

        public static nuint Size<T>() where T : unmanaged => (nuint)sizeof(T);

        public static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        public static nuint Count(int value, string name) =>
            value >= 0 ? (nuint)value : throw new ArgumentOutOfRangeException(name, value, "It cannot be negative.");

        public static T Given<T>(T? value, string name) where T : class => value ?? throw new ArgumentNullException(name);

        /// <summary>The library trusts one count for all the columns of a batch.</summary>
        public static void Match(int count, int length, string name, bool mayBeEmpty = false)
        {
            if (length != count && !(mayBeEmpty && length == 0))
            {
                throw new ArgumentException($"It has {length} items, and the batch has {count}.", name);
            }
        }

        private static Result Refused(Status status)
        {
            if (status < 0)
            {
                throw Failure(status);
            }
            Raw.Refusal raw = default;
            Must(Native.abilium_last_refusal(&raw, Size<Raw.Refusal>()));
            return new Result(new Refusal(raw));
        }
    }
}
