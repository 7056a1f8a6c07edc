using System;
using System.Collections.Generic;

namespace Abilium
{
    /// <summary>
    /// A rule that needs the engine. It returns null to allow the attempt, or one of a few fixed strings as the reason to
    /// refuse it. It may be asked more than once, and must give the same answer for the same state.
    /// </summary>
    public delegate string? Extension(ExtensionView view, in Attempt attempt);

    /// <summary>What an extension reads through, in place of its runtime. It is valid until the extension returns.</summary>
    public sealed unsafe class ExtensionView : View
    {
        private static readonly EntryPoint<Native.ExtensionFn> Entry = new EntryPoint<Native.ExtensionFn>(Ask);

        [ThreadStatic]
        private static ExtensionView? lent;

        private ExtensionView()
        {
        }

        /// <summary>A parameter of the attempt, or else the ability's default, or else null.</summary>
        public double? GetParameter(ParameterId parameter)
        {
            double value;
            return Calls.Found(Native.abilium_attempt_parameter(Handle, parameter.Bits, &value), Status.NotFound) ? value : (double?)null;
        }

        /// <summary>In a plan: chooses effects to add to the ability's own, or to use in their place.</summary>
        public void SetPlan(
            ReadOnlySpan<EffectId> onSelf = default,
            ReadOnlySpan<EffectId> onTarget = default,
            ReadOnlySpan<ParameterValue> parameters = default,
            bool replaces = false)
        {
            fixed (EffectId* self = onSelf, target = onTarget)
            fixed (ParameterValue* first = parameters)
            {
                var plan = new Raw.Plan
                {
                    size = Calls.Size<Raw.Plan>(),
                    replaces = Calls.Flag(replaces),
                    on_self = (DefinitionId*)self,
                    on_self_count = (nuint)onSelf.Length,
                    on_target = (DefinitionId*)target,
                    on_target_count = (nuint)onTarget.Length,
                    parameters = first,
                    parameter_count = (nuint)parameters.Length,
                };
                Calls.Must(Native.abilium_set_plan(Handle, &plan));
            }
        }

        internal static Raw.Extension[] Register(RuntimeOptions options, Pins strings, Pins callbacks)
        {
            var all = new List<Raw.Extension>();
            Add(ExtensionKind.Policy, options.Policies);
            Add(ExtensionKind.Condition, options.Conditions);
            Add(ExtensionKind.Plan, options.Plans);
            return all.ToArray();

            void Add(ExtensionKind kind, IDictionary<string, Extension> named)
            {
                foreach (var (name, extension) in named)
                {
                    all.Add(new Raw.Extension
                    {
                        size = Calls.Size<Raw.Extension>(),
                        kind = kind,
                        name = strings.Text(name, nameof(options)),
                        callback = Entry.Address,
                        user = callbacks.Keep(Calls.Given(extension, name)),
                    });
                }
            }
        }

        [MonoPInvokeCallback(typeof(Native.ExtensionFn))]
        private static byte* Ask(void* user, ulong handle, Raw.Attempt* attempt)
        {
            using var guard = Callbacks.Enter();
            var view = lent ??= new ExtensionView();
            // An extension may ask about another ability, which runs that one's extensions.
            var outer = view.Handle;
            view.Handle = handle;
            try
            {
                return Reply.Text(Callbacks.Target<Extension>(user)(view, new Attempt(*attempt)));
            }
            catch (Exception exception)
            {
                return Callbacks.Caught(exception);
            }
            finally
            {
                view.Handle = outer;
            }
        }
    }
}
