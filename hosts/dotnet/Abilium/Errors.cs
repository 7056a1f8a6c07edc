using System;
using System.Collections.Generic;

namespace Abilium
{
    /// <summary>A mistake of the caller's, damaged data, or a refusal of a call that has nothing else to return.</summary>
    public class AbiliumException : Exception
    {
        internal AbiliumException(Status status, string message) : base(message) => Status = status;

        /// <summary>What went wrong.</summary>
        public Status Status { get; }
    }

    /// <summary>Content that does not load. The message has every error, as a compiler would print it.</summary>
    public sealed class ContentException : AbiliumException
    {
        internal ContentException(string message, Diagnostic[] diagnostics) : base(Status.InvalidContent, message) =>
            Diagnostics = diagnostics;

        /// <summary>The errors and warnings, in the order of the files.</summary>
        public IReadOnlyList<Diagnostic> Diagnostics { get; }
    }

    /// <summary>Whether the rules allowed something. A refusal has changed nothing.</summary>
    public readonly struct Result
    {
        private readonly Refusal refusal;

        internal Result(in Refusal refusal) => this.refusal = refusal;

        /// <summary>Whether it was allowed.</summary>
        public bool IsOk => Status == Status.Ok;

        /// <summary><see cref="Status.Ok"/>, or the reason for the refusal.</summary>
        public Status Status => refusal.Status;

        /// <summary>The details, or null if it was allowed.</summary>
        public Refusal? Refusal => IsOk ? (Refusal?)null : refusal;

        /// <inheritdoc/>
        public override string ToString() => Status.ToString();
    }
}
