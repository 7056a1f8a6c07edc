using System;
using System.Linq;
using System.Threading.Tasks;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    internal static class AbilityTests
    {
        public static void ARefusalSaysWhy(Duel duel)
        {
            True(duel.Use("Strike").Refusal == null);
            duel.Wait(0.25);
            var refusal = duel.Use("Strike").Refusal!.Value;
            Equal((Status.OnCooldown, 0.75, 90), (refusal.Status, refusal.Remaining.Seconds, duel.FoeHealth));
            Ok(duel.Runtime.SetBase(duel.Hero, duel.Mana, 12));
            refusal = duel.Use("Fireball").Refusal!.Value;
            True(refusal.About == duel.Mana);
            Equal((Status.CannotAfford, 12, 30), (refusal.Status, refusal.Observed, refusal.Required));
            Says("Mana", duel.Catalog.Describe(refusal));
        }

        public static void EachKindOfAimReachesTheLibrary(Duel duel)
        {
            var (runtime, nova) = (duel.Runtime, duel.Catalog.Ability("Nova"));
            Ok(runtime.Activate(duel.Hero, new Activation(nova) { Point = new Position(50, 0, 0) }));
            Ok(runtime.Activate(duel.Hero, new Activation(nova) { Targets = ReadOnlySpan<Entity>.Empty }));
            Ok(runtime.Activate(duel.Hero, new Activation(duel.Catalog.Ability("Strike")) { IsMiss = true }));
            Equal((100, 95), (duel.FoeHealth, runtime.GetValue(duel.Hero, duel.Mana)));
            Ok(runtime.Activate(duel.Hero, nova));
            Ok(runtime.Activate(duel.Hero, new Activation(nova) { Targets = stackalloc[] { duel.Foe }, Parameters = duel.Level(20) }));
            Equal(79, duel.FoeHealth);
        }

        public static void ABatchTriesEachOrderInTurn(Duel duel)
        {
            var strike = duel.Catalog.Ability("Strike");
            var gone = duel.Runtime.Spawn(new Spawn(duel.Mage));
            Ok(duel.Runtime.Despawn(gone));
            var orders = Enumerable.Repeat(new Order(duel.Hero, strike, duel.Foe), 20).ToArray();
            (orders[10], orders[19]) = (new Order(gone, strike, duel.Foe), new Order(duel.Foe, strike, duel.Hero));
            var statuses = new Status[orders.Length];
            Equal(Status.OnCooldown, duel.Runtime.Activate(orders, statuses).Status);
            Equal((Status.Ok, Status.OnCooldown, Status.InvalidEntity, Status.Ok), (statuses[0], statuses[18], statuses[10], statuses[19]));
            Equal((90, 90), (duel.FoeHealth, duel.Runtime.GetValue(duel.Hero, duel.Health)));
            Ok(duel.Runtime.Activate(ReadOnlySpan<Order>.Empty));
        }

        public static void CastsAndHoldsCanBeEnded(Duel duel)
        {
            var (runtime, hero, spare) = (duel.Runtime, duel.Hero, duel.Catalog.Ability("Spare"));
            runtime.Subscribe(EventKind.AbilityEnded);
            Ok(runtime.Activate(hero, duel.Aimed("Fireball"), out var outcome));
            True(outcome.Progress == Progress.Casting && runtime.TryGetCasting(hero, out var casting) && casting.Cast == outcome.Cast);
            Ok(runtime.Cancel(hero));
            Ok(duel.Use("Fireball"));
            Ok(runtime.Interrupt(hero));
            Equal("Cancelled Interrupted", string.Join(' ', duel.Events().Select(it => it.Is(out AbilityEndedEvent end) ? end.Ending : default)));
            Ok(duel.Use("Draw"));
            True(runtime.TryGetCasting(hero, out var hold) && hold.IsHeld);
            Ok(runtime.Release(hero, duel.Aimed("Draw")));
            Equal(90, duel.FoeHealth);
            Ok(runtime.Grant(hero, spare));
            Ok(runtime.Activate(hero, spare));
            Ok(runtime.Revoke(hero, spare));
            Equal(Status.NotGranted, runtime.Activate(hero, spare).Status);
        }

        public static void PayloadsOutliveTheNextDrain(Duel duel)
        {
            byte[]? first = null, second = null, third = null;
            Ok(duel.Use("Arrow"));
            Ok(duel.Runtime.Activate(duel.Hero, new Activation(duel.Catalog.Ability("Bomb")) { Point = new Position(2, 0, 0) }));
            True(duel.Runtime.TryTakePayload(ref first, out var arrow));
            True(duel.Runtime.TryTakePayload(ref second, out var bomb));
            True(!duel.Runtime.TryTakePayload(ref third, out _));
            Equal((duel.IdOf(duel.Hero), duel.IdOf(duel.Foe), null), (arrow.Source, arrow.Target, arrow.Point));
            Equal(Status.InvalidTarget, duel.Runtime.Land(arrow.Data.Span, duel.Hero, respectsAffects: true).Status);
            Ok(duel.Runtime.Land(arrow.Data.Span, duel.Foe));
            Ok(duel.Runtime.Land(bomb.Data.Span, bomb.Point!.Value));
            Equal(80, duel.FoeHealth);
            Fails(Status.InvalidData, () => duel.Runtime.Land(new byte[] { 1, 2, 3 }, duel.Foe));
        }

        public static void QueuedActivationsRunInTheirOrder(Duel duel)
        {
            var requests = new RequestId[2];
            duel.Runtime.Subscribe(EventKind.Completed);
            Parallel.For(0, 2, i => Ok(duel.Runtime.Enqueue(duel.Hero, duel.Aimed("Strike"), (ulong)(1 - i), out requests[i])));
            Equal(100, duel.FoeHealth);
            duel.Wait(0);
            var done = duel.Events().ConvertAll(it => it.Is(out CompletedEvent completed) ? (completed.Request, completed.Refusal?.Status) : default);
            Equal(((requests[1], null), (requests[0], Status.OnCooldown), 90), (done[0], done[1], duel.FoeHealth));
        }

        public static void AnActionBarCanBeDrawn(Duel duel)
        {
            var (runtime, hero, strike, fireball) = (duel.Runtime, duel.Hero, duel.Catalog.Ability("Strike"), duel.Catalog.Ability("Fireball"));
            Ok(runtime.CanUse(hero, strike));
            Equal(Status.TargetRequired, runtime.CanActivate(hero, strike).Status);
            Ok(duel.Use("Strike"));
            True(!runtime.TryGetCasting(hero, out _) && !runtime.TryGetGrant(hero, duel.Catalog.Ability("Spare"), out _));
            Ok(duel.Use("Fireball"));
            duel.Wait(0.25);
            True(runtime.TryGetGrant(hero, strike, out var grant));
            True(runtime.TryGetCasting(hero, out var casting));
            Equal((0.75, 1, 0.25, fireball), (grant.Cooldown.Seconds, grant.CooldownLength.Seconds, casting.Elapsed.Seconds, casting.Ability));
            duel.Wait(0.75);
            duel.Wait(0.5);
            Equal((Ticks.FromSeconds(1.5), Ticks.FromSeconds(2)), runtime.GetGroupCooldown(hero, duel.Catalog.Group("Global")));
            Equal((Status.OnGroupCooldown, 1.5, 3UL), (runtime.CanUse(hero, fireball).Status, runtime.Now.Seconds, runtime.Steps));
            var grants = new Grant[1];
            Equal(6, runtime.GetGrants(hero, ref grants).Length);
            Equal(strike, grants![5].Ability);
        }

        public static void ATooltipHasItsNumbers(Duel duel)
        {
            var (runtime, hero) = (duel.Runtime, duel.Hero);
            var fireball = duel.Aimed("Fireball");
            (Cost[]? costs, TooltipLine[]? lines, GameplayEvent[]? events) = (null, null, null);
            Equal((1, 2), (runtime.GetTerms(hero, fireball).Cast.Seconds, runtime.GetTerms(hero, fireball).GroupCooldown.Seconds));
            var cost = runtime.GetCosts(hero, fireball, ref costs).ToArray().Single();
            Equal((duel.Mana, 30), (cost.Attribute, cost.Amount));
            var damage = runtime.GetTooltip(hero, fireball).Damage;
            Equal((16, 18, 20), (damage.Least, damage.Usual, damage.Greatest));
            var pulse = runtime.GetTooltipLines(hero, fireball, ref lines).ToArray().Single(it => it.About == duel.Catalog.DamageType("Fire"));
            Equal((Quantity.Damage, 4, 3), (pulse.Quantity, pulse.Amount.Usual, pulse.Times.Usual));
            Ok(runtime.Preview(hero, fireball, ref events, out var count));
            Equal((6, 100), (events!.Take(count).Sum(it => it.Is(out DamagedEvent blow) ? blow.Amount : 0), duel.FoeHealth));
            Equal((Status.NotGranted, 0), (runtime.Preview(hero, duel.Aimed("Spare"), ref events, out count).Status, count));
        }

        public static void ACharacterSheetCanBeDrawn(Duel duel)
        {
            var (runtime, foe, power) = (duel.Runtime, duel.Foe, duel.Catalog.Attribute("Power"));
            (ActiveEffect[]? effects, AttributeInfo[]? attributes, Contribution[]? parts, TagId[]? tags) = (null, null, null, null);
            Equal(0, runtime.GetEffects(foe, ref effects).Length);
            Ok(runtime.Apply(foe, duel.Catalog.Effect("Rage"), parameters: duel.Level(4)));
            Ok(runtime.Apply(foe, duel.Catalog.Effect("Burn"), duel.Hero));
            duel.Wait(1);
            var burn = runtime.GetEffects(foe, ref effects)[1];
            Equal((2, 3, 1, 3, duel.IdOf(duel.Hero)), (burn.Remaining.Seconds, burn.Length.Seconds, burn.Stacks, burn.MaxStacks, burn.Source));
            var sheet = runtime.GetAttributes(foe, ref attributes)[2];
            Equal((power, 10, 14), (sheet.Attribute, sheet.Base, sheet.Value));
            var part = runtime.GetContributions(foe, power, ref parts).ToArray().Single();
            Equal((Operation.Add, 4), (part.Operation, part.Magnitude));
            Equal(duel.Catalog.Tag("State.Burning"), runtime.GetTags(foe, ref tags).ToArray().Single());
        }
    }
}
