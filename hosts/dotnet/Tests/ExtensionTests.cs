using System;
using System.IO;
using System.Linq;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    internal static class ExtensionTests
    {
        public static void EachKindIsAsked()
        {
            Duel? duel = null;
            using var owner = duel = With(
                policy: (ExtensionView view, in Attempt it) => view.GetInfo(it.Target).Position.Z < 0 ? "it is underground" : null,
                condition: (ExtensionView view, in Attempt _) => view.GetParameter(duel!.Catalog.Parameter("Level")) > 5 ? "too high" : null,
                plan: (ExtensionView view, in Attempt _) =>
                {
                    view.SetPlan(onTarget: new[] { duel!.Catalog.Effect("Hit") }, replaces: true);
                    return null;
                });
            GC.Collect();
            var nova = new Activation(duel.Catalog.Ability("Nova")) { Parameters = duel.Level(6) };
            Equal("too high", duel.Runtime.Activate(duel.Hero, nova).Refusal?.Reason);
            Ok(duel.Runtime.Activate(duel.Hero, nova.Ability));
            Equal(90, duel.FoeHealth);
            Ok(duel.Runtime.CanActivate(duel.Hero, duel.Aimed("Strike")));
            Ok(duel.Runtime.SetPosition(duel.Foe, new Position(1, 0, -1)));
            var result = duel.Use("Strike");
            Equal((Status.PolicyRefused, "it is underground"), (result.Status, result.Refusal?.Reason));
        }

        public static void OneThatIsMissingStopsTheRuntime()
        {
            using var catalog = Catalog.FromToml(Pack());
            Fails(Status.InvalidContent, () => new Runtime(catalog).Dispose());
        }

        public static void AViewLastsForItsCallbackEvenWhenAnotherRunsInside()
        {
            (Duel? duel, ExtensionView? kept) = (null, null);
            using var owner = duel = With(policy: (ExtensionView view, in Attempt it) =>
            {
                kept = view;
                Ok(view.CanActivate(it.Source, duel!.Catalog.Ability("Nova")));
                Equal(100, view.GetValue(it.Target, duel.Health));
                Fails(Status.InCallback, () => duel.Wait(1));
                Fails(Status.InCallback, duel.Runtime.Dispose);
                return null;
            });
            Ok(duel.Use("Strike"));
            Throws<ObjectDisposedException>(() => kept!.GetInfo(duel.Hero));
        }

        public static void TheFirstExceptionComesOutOfTheCallAndTheWorldGoesOn()
        {
            var thrown = -1;
            using var duel = With(policy: (ExtensionView view, in Attempt it) =>
            {
                // This read must not throw what an earlier callback of the same step did.
                True(view.Contains(it.Source));
                return thrown < 0 ? null : throw new IOException($"number {++thrown}");
            });
            Ok(duel.Use("Fireball"));
            Ok(duel.Runtime.Activate(duel.Foe, new Activation(duel.Catalog.Ability("Fireball"), duel.Hero)));
            duel.Runtime.Subscribe(EventKind.AbilityEnded);
            thrown = 0;
            Equal("number 1", Throws<IOException>(() => duel.Wait(1)).Message);
            Equal((2, 2), (thrown, duel.Events().Count(it => it.Is(out AbilityEndedEvent end) && end.Refusal?.Status == Status.PolicyRefused)));
            Equal("number 3", Throws<IOException>(() => duel.Use("Strike")).Message);
            thrown = -1;
            Ok(duel.Use("Strike"));
            Equal(90, duel.FoeHealth);
        }

        internal static Duel With(Extension? policy = null, Extension? condition = null, Extension? plan = null)
        {
            Extension allow = (ExtensionView view, in Attempt attempt) => null;
            var options = new RuntimeOptions
            {
                Policies = { ["Sight"] = policy ?? allow },
                Conditions = { ["Fit"] = condition ?? allow },
                Plans = { ["Choice"] = plan ?? allow },
            };
            return new Duel(options, Pack());
        }

        private static string Pack() => Duel.Pack
            .Replace("Strike = { ", "Strike = { policies = ['Sight'], ")
            .Replace("Fireball = { ", "Fireball = { policies = ['Sight'], ")
            .Replace("Nova = { ", "Nova = { conditions = ['Fit'], plan = 'Choice', ");
    }
}
