using System;
using System.IO;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    internal static class MultiplayerTests
    {
        public static void ABlowIsPredictedAndConfirmed(Duel duel)
        {
            using var game = new Session(duel);
            Equal((game.Foe, duel.IdOf(duel.Foe)), (game[NoticeKind.Appeared].Entity, game[NoticeKind.Appeared].Id));
            Ok(game.Client.Activate(game.Hero, new Activation(duel.Catalog.Ability("Strike"), game.Foe)));
            Equal((90, 100), (game.Seen.GetValue(game.Foe, duel.Health), duel.FoeHealth));
            game.Run(30);
            Equal((90, 1, 1UL, true), (duel.FoeHealth, game.Blows, game.Client.Info.Predictions, game.Client.Info.ServerTime.HasValue));
            True(game[NoticeKind.Confirmed].Event!.Value.Is(out DamagedEvent blow) && blow.Amount == 10);
        }

        public static void AWrongGuessIsTakenBack(Duel duel)
        {
            using var game = new Session(duel);
            var strike = duel.Catalog.Ability("Strike");
            Ok(duel.Runtime.SetBase(duel.Hero, duel.Mana, 0));
            Ok(game.Client.Activate(game.Hero, new Activation(strike, game.Foe)));
            game.Run(60);
            Equal((Status.CannotAfford, strike), (game[NoticeKind.Refused].Refusal?.Status, game[NoticeKind.Refused].Ability));
            Equal((EventKind.Damaged, 100), (game[NoticeKind.Cancelled].Event?.Kind, game.Seen.GetValue(game.Foe, duel.Health)));
        }

        public static void HoldsAndRequestsReachTheServer(Duel duel)
        {
            var nova = duel.Catalog.Ability("Nova");
            var allowed = new AllowedParameter(nova, duel.Catalog.Parameter("Level"), 2, 5);
            using var game = new Session(duel, new ServerOptions { AllowedParameters = { allowed }, AllowedLists = { nova } });
            var draw = new Activation(duel.Catalog.Ability("Draw"), game.Foe);
            Ok(game.Client.Activate(game.Hero, draw));
            Ok(game.Client.Cancel(game.Hero));
            Equal(Status.NotBusy, game.Client.Release(game.Hero, draw).Status);
            Ok(game.Client.Activate(game.Hero, draw));
            game.Run(10);
            Ok(game.Client.Release(game.Hero, draw));
            game.Run(20);
            foreach (var level in new[] { 6, 5 })
            {
                Ok(game.Client.Request(game.Hero, new Activation(nova) { Targets = new[] { game.Foe }, Parameters = duel.Level(level) }));
                game.Run(20);
            }
            Equal((85, Status.OutOfBounds), (duel.FoeHealth, game[NoticeKind.Refused].Refusal?.Status));
            game.Client.SetPrediction(Prediction.Nothing);
            game.Run(20);
            Ok(game.Client.Activate(game.Hero, new Activation(duel.Catalog.Ability("Strike"), game.Foe)));
            Equal(85, game.Seen.GetValue(game.Foe, duel.Health));
        }

        public static void EntitiesComeAndGo(Duel duel)
        {
            using var game = new Session(duel, new ServerOptions { Sight = 10, PositionPrecision = 0.5 });
            var (foe, tower) = (duel.IdOf(duel.Foe), new Position(50.1f, 0, 0));
            Ok(duel.Runtime.SetPosition(duel.Foe, tower));
            game.Run(20);
            Equal(foe, game[NoticeKind.Disappeared].Id);
            game.Server.SetViewpoints(Session.Player, new[] { new Viewpoint(tower, 3) });
            game.Run(20);
            Equal(50, game.Seen.GetInfo(game.Seen.Find(foe)).Position.X);
            game.Server.SetInterest(Session.Player, foe, Interest.Never);
            game.Run(20);
            True(game.Seen.Find(foe).IsNone);
            game.Client.Leave();
            True(!game.Seen.Contains(game.Hero));
        }

        public static void RubbishIsAStatusAndMistakesThrow(Duel duel)
        {
            Says("packet", Fails(Status.InvalidArgument, () => new Server(duel.Runtime, new ServerOptions { PacketSize = 1 }).Dispose()));
            Says("send", Fails(Status.InvalidArgument, () => new Server(duel.Runtime, new ServerOptions { BytesPerSend = 1 }).Dispose()));
            Says("actions", Fails(Status.InvalidArgument, () => new Server(duel.Runtime, new ServerOptions { ActionsPerStep = -1 }).Dispose()));
            using var game = new Session(duel);
            Equal(Status.InvalidData, game.Server.Receive(Session.Player, new byte[40]));
            Equal(Status.InvalidData, game.Client.Receive(ReadOnlySpan<byte>.Empty));
            Equal("no route", Throws<IOException>(() => game.Server.Send((_, _) => throw new IOException("no route"))).Message);
            Throws<ArgumentNullException>(() => game.Client.Send(null!));
            Ok(game.Client.Activate(game.Hero, new Activation(duel.Catalog.Ability("Strike"), game.Foe)));
            game.Run(30);
            Equal(90, duel.FoeHealth);
            game.Server.Disconnect(Session.Player);
            Equal(Status.NotFound, game.Server.Receive(Session.Player, new byte[40]));
        }
    }
}
