using System;
using Abilium;
using static Tests.Assert;

namespace Tests
{
    /// <summary>A server of a duel, and a client that owns the hero. Packets are handed straight across.</summary>
    internal sealed class Session : IDisposable
    {
        public const ulong Player = 77;

        private readonly Runtime real;
        private readonly PacketHandler up, down;

        public Session(Duel duel, ServerOptions? options = null)
        {
            (real, Seen) = (duel.Runtime, new Runtime(duel.Catalog));
            (Server, Client) = (new Server(real, options), new Client(Seen, Player));
            up = (client, packet) => Arrived(Server.Receive(client, packet));
            down = (client, packet) => Arrived(Client.Receive(packet));
            Seen.Subscribe(EventKind.Damaged);
            Server.Connect(Player);
            Server.SetOwned(Player, duel.IdOf(duel.Hero));
            Run(30);
            Entity[]? owned = null;
            (Hero, Foe) = (Client.GetOwned(ref owned)[0], Seen.Find(duel.IdOf(duel.Foe)));
        }

        public Runtime Seen { get; }

        public Server Server { get; }

        public Client Client { get; }

        public Entity Hero { get; }

        public Entity Foe { get; }

        public int Blows { get; private set; }

        /// <summary>The last notice of each kind.</summary>
        public Notice?[] Last { get; } = new Notice?[5];

        public Notice this[NoticeKind kind] => Last[(int)kind] ?? throw new InvalidOperationException($"no notice was {kind}");

        public void Run(int frames)
        {
            for (var frame = 0; frame < frames; frame++)
            {
                Client.Send(up);
                Server.RunActions();
                real.Step(Ticks.Frame(60));
                Server.Send(down);
                Client.Step(Ticks.Frame(60));
                foreach (ref readonly var happened in Seen.DrainEvents())
                {
                    Blows++;
                }
                while (Client.TryTakeNotice(out var notice))
                {
                    Last[(int)notice.Kind] = notice;
                }
            }
        }

        public void Dispose()
        {
            Client.Dispose();
            Server.Dispose();
            Seen.Dispose();
        }

        private static void Arrived(Status status) => True(status == Status.Ok);
    }
}
