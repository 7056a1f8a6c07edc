using System;
using System.Linq;

namespace Abilium
{
    /// <summary>Tells each client what has changed near it, and carries out the actions that clients ask for.</summary>
    public sealed unsafe class Server : IDisposable
    {
        private readonly ulong runtime;
        private readonly ulong handle;

        /// <summary>Makes a server with no clients. Give a runtime only one.</summary>
        public Server(Runtime runtime, ServerOptions? options = null)
        {
            this.runtime = Calls.Given(runtime, nameof(runtime)).Handle;
            options ??= new ServerOptions();
            var (parameters, lists) = (options.AllowedParameters.ToArray(), options.AllowedLists.ToArray());
            fixed (AllowedParameter* firstParameter = parameters)
            fixed (AbilityId* firstList = lists)
            {
                var def = new Raw.ServerDef
                {
                    size = Calls.Size<Raw.ServerDef>(),
                    packet_size = Calls.Count(options.PacketSize, nameof(options.PacketSize)),
                    bytes_per_send = Calls.Count(options.BytesPerSend, nameof(options.BytesPerSend)),
                    sight = options.Sight.GetValueOrDefault(),
                    has_sight = Calls.Flag(options.Sight.HasValue),
                    position_precision = options.PositionPrecision,
                    actions_per_step = options.ActionsPerStep,
                    allowed_parameters = firstParameter,
                    allowed_parameter_count = (nuint)parameters.Length,
                    allowed_lists = (DefinitionId*)firstList,
                    allowed_list_count = (nuint)lists.Length,
                };
                ulong created;
                Calls.Must(Native.abilium_server_create(this.runtime, &def, &created));
                handle = created;
            }
        }

        /// <summary>Starts a connection, in place of any with this number. You choose it, and both sides must use the same.</summary>
        public void Connect(ulong client) => Calls.Must(Native.abilium_server_connect(handle, client));

        /// <summary>Forgets a client, if it is connected. Its entities stay.</summary>
        public void Disconnect(ulong client) => Calls.Must(Native.abilium_server_disconnect(handle, client));

        /// <summary>Says whether a client may act through an entity, see from it, see all of it and predict it.</summary>
        public void SetOwned(ulong client, StableId entity, bool isOwned = true) =>
            Calls.Must(Native.abilium_server_set_owned(handle, client, entity.Bits, Calls.Flag(isOwned)));

        /// <summary>Shows or hides an entity wherever it is, until this is called again with <see cref="Interest.Near"/>.</summary>
        public void SetInterest(ulong client, StableId entity, Interest interest) =>
            Calls.Must(Native.abilium_server_set_interest(handle, client, entity.Bits, interest));

        /// <summary>Replaces the points that a client sees from besides its own entities. It can have 256.</summary>
        public void SetViewpoints(ulong client, ReadOnlySpan<Viewpoint> viewpoints)
        {
            fixed (Viewpoint* first = viewpoints)
            {
                Calls.Must(Native.abilium_server_set_viewpoints(handle, client, first, (nuint)viewpoints.Length));
            }
        }

        /// <summary>
        /// Takes in one of a client's packets. No packet makes it throw. After <see cref="Status.InvalidData"/> or
        /// <see cref="Status.NotFound"/> the packet is dropped, and after any other failure the connection is over.
        /// </summary>
        public Status Receive(ulong client, ReadOnlySpan<byte> packet)
        {
            fixed (byte* data = packet)
            {
                return Calls.Receive(Native.abilium_server_receive(handle, client, data, (nuint)packet.Length));
            }
        }

        /// <summary>Carries out the clients' actions whose time has come. Call it just before every step.</summary>
        public void RunActions() => Calls.Must(Native.abilium_server_run_actions(runtime, handle));

        /// <summary>Hands over the packets for every client. Call it between steps at a steady rate, even while the game is paused.</summary>
        public void Send(PacketHandler deliver)
        {
            using var delivery = new Delivery(deliver);
            Calls.Must(Native.abilium_server_send(runtime, handle, Delivery.Address, delivery.User));
        }

        /// <summary>Frees it. Its runtime goes on without it.</summary>
        public void Dispose() => Calls.Release(Native.abilium_server_destroy(handle));
    }
}
