// Servers, clients, and the events of a game that rolls back. Include <abilium.hpp>.
#ifndef ABILIUM_NET_HPP
#define ABILIUM_NET_HPP

#include "runtime.hpp"

namespace abilium {

namespace detail {

// An exception may not pass through the library, so one ends the program here.
template <class Deliver>
void deliver(void *user, AbiliumClientId id, const void *data, size_t size) noexcept {
  (*static_cast<Deliver *>(user))(ClientId(id), Bytes(static_cast<const uint8_t *>(data), size));
}

}  // namespace detail

// Each of these belongs to the runtime that it was made for, and may outlive it.

class Server : public detail::Owner<abilium_server_destroy> {
 public:
  using Owner::Owner;

  static Result<Server> create(Runtime &runtime, const AbiliumServerDef &def = ABILIUM_DEF(AbiliumServerDef)) {
    return detail::make<Server>([&](auto out) { return abilium_server_create(runtime.handle(), &def, out); });
  }

  Status connect(ClientId client) { return abilium_server_connect(handle(), client.bits); }
  Status disconnect(ClientId client) { return abilium_server_disconnect(handle(), client.bits); }
  Status set_owned(ClientId client, StableId entity, bool is_owned) {
    return abilium_server_set_owned(handle(), client.bits, entity.bits, is_owned);
  }
  Status set_viewpoints(ClientId client, Span<const AbiliumViewpoint> all) {
    return abilium_server_set_viewpoints(handle(), client.bits, all.data(), all.size());
  }
  Status set_interest(ClientId client, StableId entity, AbiliumInterest interest) {
    return abilium_server_set_interest(handle(), client.bits, entity.bits, interest);
  }
  Status receive(ClientId from, Bytes packet) {
    return abilium_server_receive(handle(), from.bits, packet.data(), packet.size());
  }
  Status run_actions(Runtime &runtime) { return abilium_server_run_actions(runtime.handle(), handle()); }
  // Calls `deliver(ClientId, Bytes)` for each packet.
  template <class Deliver>
  Status send(Runtime &runtime, Deliver deliver) {
    return abilium_server_send(runtime.handle(), handle(), detail::deliver<Deliver>, &deliver);
  }
};

class Client : public detail::Owner<abilium_client_destroy> {
 public:
  using Owner::Owner;

  static Result<Client> create(Runtime &runtime, ClientId id) {
    return detail::make<Client>([&](auto out) { return abilium_client_create(runtime.handle(), id.bits, out); });
  }

  Status set_prediction(AbiliumPrediction prediction) { return abilium_client_set_prediction(handle(), prediction); }
  Status receive(Bytes packet) { return abilium_client_receive(handle(), packet.data(), packet.size()); }
  Status step(Runtime &runtime, Time elapsed) { return abilium_client_step(runtime.handle(), handle(), elapsed.count()); }
  // Calls `deliver(ClientId, Bytes)` with the packet.
  template <class Deliver>
  Status send(Deliver deliver) {
    return abilium_client_send(handle(), detail::deliver<Deliver>, &deliver);
  }
  Status leave(Runtime &runtime) { return abilium_client_leave(runtime.handle(), handle()); }

  Status activate(Runtime &runtime, Entity source, const Activation &activation) {
    return act(abilium_client_activate, runtime, source, activation);
  }
  Status request(Runtime &runtime, Entity source, const Activation &activation) {
    return act(abilium_client_request, runtime, source, activation);
  }
  Status release(Runtime &runtime, Entity source, const Activation &activation) {
    return act(abilium_client_release, runtime, source, activation);
  }
  Status cancel(Runtime &runtime, Entity source) { return abilium_client_cancel(runtime.handle(), handle(), source.bits); }

  Result<std::vector<Entity>> owned(std::vector<Entity> old = {}) const {
    return detail::list(std::move(old), [&](auto... out) { return abilium_client_owned(handle(), out...); });
  }
  Result<AbiliumClientInfo> info() const {
    return detail::get<AbiliumClientInfo>([&](auto out, size_t size) { return abilium_client_info(handle(), out, size); });
  }
  auto drain_notices() {
    return detail::drain<64>(notices_, [client = handle()](auto out, auto... room) {
      return abilium_client_drain_notices(client, out, sizeof(Notice), room...);
    });
  }

 private:
  template <class Call>
  Status act(Call call, Runtime &runtime, Entity source, const Activation &activation) {
    const auto def = activation.def();
    return call(runtime.handle(), handle(), source.bits, &def);
  }

  detail::Backlog<Notice> notices_;
};

class ShownEvents : public detail::Owner<abilium_shown_events_destroy> {
 public:
  using Owner::Owner;

  static Result<ShownEvents> create(Runtime &runtime) {
    return detail::make<ShownEvents>([&](auto out) { return abilium_shown_events_create(runtime.handle(), out); });
  }

  // Before each frame's `drain_events`.
  Status sift(Runtime &runtime) { return abilium_shown_events_sift(runtime.handle(), handle()); }
  // After each rewind.
  Status follow_rewind(Runtime &runtime) { return abilium_shown_events_follow_rewind(runtime.handle(), handle()); }
  // The verdicts on the events before `steps`, which no rewind will reach any more.
  auto settle(uint64_t steps) {
    return detail::drain<64>(notices_, [shown = handle(), steps](auto out, auto... room) {
      return abilium_shown_events_settle(shown, steps, out, sizeof(Notice), room...);
    });
  }

 private:
  detail::Backlog<Notice> notices_;
};

}  // namespace abilium

#endif
