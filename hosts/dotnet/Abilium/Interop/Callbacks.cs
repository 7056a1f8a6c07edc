using System;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Abilium
{
    /// <summary>Ahead-of-time compilers know this attribute by its name, and make an entry point for each method with it.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type signature) => Signature = signature;

        public Type Signature { get; }
    }

    /// <summary>
    /// An exception must not unwind through the library. Each callback catches its own, and the call that ran it
    /// throws the first of them once it is back in C#.
    /// </summary>
    internal static unsafe class Callbacks
    {
        [ThreadStatic]
        private static ExceptionDispatchInfo? thrown;

        /// <summary>How many threads hold one. It spares every other call the thread-static read.</summary>
        private static int holders;

        public static T Target<T>(void* user) => (T)GCHandle.FromIntPtr((IntPtr)user).Target!;

        /// <summary>Sets an earlier callback's exception aside, so that this one's calls do not throw it.</summary>
        public static Guard Enter() => new Guard(holders == 0 ? null : Take());

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static void Rethrow()
        {
            if (holders != 0)
            {
                Take()?.Throw();
            }
        }

        /// <summary>Returns the reason to give the library.</summary>
        public static byte* Caught(Exception exception)
        {
            Hold(ExceptionDispatchInfo.Capture(exception));
            return Reply.Text("the callback threw an exception");
        }

        private static void Hold(ExceptionDispatchInfo exception)
        {
            if (thrown == null)
            {
                Interlocked.Increment(ref holders);
            }
            thrown = exception;
        }

        private static ExceptionDispatchInfo? Take()
        {
            var taken = thrown;
            if (taken != null)
            {
                thrown = null;
                Interlocked.Decrement(ref holders);
            }
            return taken;
        }

        internal readonly ref struct Guard
        {
            private readonly ExceptionDispatchInfo? earlier;

            public Guard(ExceptionDispatchInfo? earlier) => this.earlier = earlier;

            public void Dispose()
            {
                if (earlier != null)
                {
                    Hold(earlier);
                }
            }
        }
    }

    /// <summary>The address of a static method. It keeps the delegate, without which the address would dangle.</summary>
    internal sealed class EntryPoint<T> where T : Delegate
    {
        private readonly T method;

        public EntryPoint(T method) => this.method = method;

        public IntPtr Address => Marshal.GetFunctionPointerForDelegate(method);
    }
}
