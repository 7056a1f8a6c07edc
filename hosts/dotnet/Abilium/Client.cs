using System;

namespace Abilium
{
    /// <summary>Keeps an ordinary runtime filled with what a server shows it, and predicts its own entities.</summary>
    public sealed unsafe class Client : IDisposable
    {
        private readonly ulong runtime;
        private readonly ulong handle;

        /// <summary>Makes a client, whose packets greet the server until that answers.</summary>
        /// <param name="runtime">An empty runtime with the server's content.</param>
        /// <param name="id">The number that the server has connected.</param>
        public Client(Runtime runtime, ulong id)
        {
            ulong created;
            this.runtime = Calls.Given(runtime, nameof(runtime)).Handle;
            Calls.Must(Native.abilium_client_create(this.runtime, id, &created));
            handle = created;
        }

        /// <summary>How it is doing.</summary>
        public ClientInfo Info
        {
            get
            {
                ClientInfo info = default;
                Calls.Must(Native.abilium_client_info(handle, (Raw.ClientInfo*)&info, Calls.Size<ClientInfo>()));
                return info;
            }
        }

        /// <summary>Says how much it predicts, from the server's next packet on.</summary>
        public void SetPrediction(Prediction prediction) => Calls.Must(Native.abilium_client_set_prediction(handle, prediction));

        /// <summary>The entities that it owns, in the order of their stable ids.</summary>
        public ReadOnlySpan<Entity> GetOwned(ref Entity[]? buffer) =>
            Lists.Fill(ref buffer, handle, static (it, first, capacity, count) => Native.abilium_client_owned(it, (Entity*)first, capacity, count));

        /// <summary>
        /// Takes in one of the server's packets. No packet makes it throw. After <see cref="Status.InvalidData"/> the packet
        /// is dropped, and after any other failure the connection is over.
        /// </summary>
        public Status Receive(ReadOnlySpan<byte> packet)
        {
            fixed (byte* data = packet)
            {
                return Calls.Receive(Native.abilium_client_receive(handle, data, (nuint)packet.Length));
            }
        }

        /// <summary>Call it in place of <see cref="Runtime.Step"/>, with the server's step. It throws if the connection is over.</summary>
        public void Step(Ticks elapsed) => Calls.Must(Native.abilium_client_step(runtime, handle, elapsed.Count));

        /// <summary>Hands over the one packet to send now. Call it in every frame, since that also says what has arrived.</summary>
        public void Send(PacketHandler deliver)
        {
            using var delivery = new Delivery(deliver);
            Calls.Must(Native.abilium_client_send(handle, Delivery.Address, delivery.User));
        }

        /// <summary>As <see cref="Runtime.Activate(Entity, in Activation)"/>, and asks the server to do the same unless it is refused.</summary>
        public Result Activate(Entity source, in Activation activation) =>
            Calls.Ask(activation.Pass(Activation.Call.ClientActivate, runtime, source, handle));

        /// <summary>Asks the server for an activation without trying it first, for an ability whose gates read a secret.</summary>
        public Result Request(Entity source, in Activation activation) =>
            Calls.Ask(activation.Pass(Activation.Call.ClientRequest, runtime, source, handle));

        /// <summary>As <see cref="Activate"/>, for <see cref="Runtime.Release"/>.</summary>
        public Result Release(Entity source, in Activation activation) =>
            Calls.Ask(activation.Pass(Activation.Call.ClientRelease, runtime, source, handle));

        /// <summary>As <see cref="Activate"/>, for <see cref="Runtime.Cancel"/>.</summary>
        public Result Cancel(Entity source) => Calls.Ask(Native.abilium_client_cancel(runtime, handle, source.Bits));

        /// <summary>Takes the oldest notice, on one thread at a time. They pile up until they are taken.</summary>
        public bool TryTakeNotice(out Notice notice)
        {
            Raw.Notice raw = default;
            nuint count;
            Calls.Must(Native.abilium_client_drain_notices(handle, &raw, Calls.Size<Raw.Notice>(), 1, &count));
            notice = new Notice(raw);
            return count != 0;
        }

        /// <summary>Despawns all of its entities, so that the runtime can serve a new client. Take the last notices, and dispose it.</summary>
        public void Leave() => Calls.Must(Native.abilium_client_leave(runtime, handle));

        /// <summary>Frees it. Its entities stay in the runtime, unless it has left.</summary>
        public void Dispose() => Calls.Release(Native.abilium_client_destroy(handle));
    }
}
