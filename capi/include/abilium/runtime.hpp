// A runtime: making it, changing its world, and hearing what happened. Include <abilium.hpp>.
#ifndef ABILIUM_RUNTIME_HPP
#define ABILIUM_RUNTIME_HPP

#include <cstring>

#include "view.hpp"

namespace abilium {

// Returns null to allow the attempt, or one of a few fixed strings as the reason to refuse it.
using Extension = std::function<const char *(View, const Attempt &)>;

// The C API's options, with extensions that the runtime keeps alive.
class Options : public AbiliumRuntimeDef {
 public:
  Options() : AbiliumRuntimeDef(ABILIUM_DEF(AbiliumRuntimeDef)) {}

  Options &extend(AbiliumExtensionKind kind, std::string name, Extension callback) {
    return callbacks_.push_back({kind, std::move(name), std::move(callback)}), *this;
  }

 private:
  friend class Runtime;

  struct Callback {
    AbiliumExtensionKind kind;
    std::string name;
    Extension call;
  };

  std::vector<Callback> callbacks_;
};

// Keeps a runtime's lock on this thread until it is destroyed, which must be before any runtime is.
class Scope : public detail::Owner<abilium_end_scope> {
 public:
  using Owner::Owner;
};

class Runtime;

// Lists the entities that have changed since it last did.
class ChangeReader : public detail::Owner<abilium_change_reader_destroy> {
 public:
  using Owner::Owner;

 private:
  friend class Runtime;
  detail::Backlog<Change> changes_;
};

class Runtime : public View {
 public:
  Runtime() : View(0) {}
  Runtime(Runtime &&other) noexcept : View(std::exchange(other.handle_, 0)), own_(std::exchange(other.own_, {})) {}
  Runtime &operator=(Runtime &&other) noexcept {
    Runtime taken(std::move(other));
    std::swap(handle_, taken.handle_);
    std::swap(own_, taken.own_);
    return *this;
  }
  // Before the callbacks go, since it waits for other threads' calls.
  ~Runtime() { abilium_runtime_destroy(handle_); }

  static Result<Runtime> create(const Catalog &content, Options options = {}) {
    Runtime made;
    std::vector<AbiliumExtension> extensions;
    if (options.extensions) extensions.assign(options.extensions, options.extensions + options.extension_count);
    made.own_.callbacks = std::move(options.callbacks_);
    for (auto &it : made.own_.callbacks) {
      extensions.push_back(ABILIUM_DEF(AbiliumExtension));
      AbiliumExtension &def = extensions.back();
      def.kind = it.kind, def.name = it.name.c_str(), def.user = &it.call, def.callback = it.call ? consult : nullptr;
    }
    if (!extensions.empty()) options.extensions = extensions.data(), options.extension_count = extensions.size();
    options.catalog = content.handle();
    const Status status = abilium_runtime_create(&options, &made.handle_);
    return {status, std::move(made)};
  }

  Status step(Time elapsed) { return abilium_step(handle_, elapsed.count()); }
  Result<uint64_t> steps() const { return ask<uint64_t>(abilium_steps); }
  Result<uint64_t> state_hash() const { return ask<uint64_t>(abilium_state_hash); }
  Result<Scope> begin_reading() const { return scope(abilium_begin_reading(handle_)); }
  Result<Scope> begin_changing() { return scope(abilium_begin_changing(handle_)); }
  Result<Report> patch(const Catalog &content) {
    return detail::make<Report>([&](auto out) { return abilium_patch(handle_, content.handle(), out); });
  }

  // Entities.

  Result<Entity> spawn(const Spawn &def) { return ask<Entity>(abilium_spawn, &def); }
  // Adds an entity to `spawned` for each, which is none if that one failed.
  Status spawn_batch(Span<const Spawn> defs, std::vector<Entity> &spawned) {
    const size_t first = spawned.size();
    spawned.resize(first + defs.size());
    return abilium_spawn_batch(handle_, defs.data(), defs.size(), detail::raw(spawned.data() + first), nullptr);
  }
  Status despawn(Entity entity) { return abilium_despawn(handle_, entity.bits); }
  // For good: a placed one leaves a tombstone.
  Status destroy(Entity entity) { return abilium_destroy_entity(handle_, entity.bits); }
  Status set_team(Entity entity, Team side) { return abilium_set_team(handle_, entity.bits, side.bits); }
  Status set_position(Entity entity, Position to) { return abilium_set_position(handle_, entity.bits, to); }
  // From one field of each of the host's own objects, which are in the order of `entities`.
  template <class Range, class Item>
  Status set_positions(Span<const Entity> entities, const Range &objects, Position Item::*field) {
    return abilium_set_positions(handle_, detail::raw(entities.data()), entities.size(),
                                 detail::column<const Item>(objects, field, entities.size()), sizeof(Item), nullptr);
  }

  // Changes.

  Status set_base(Entity entity, AttributeId of, double to) { return abilium_set_base(handle_, entity.bits, of.bits, to); }
  Status add_to_base(Entity entity, AttributeId of, double amount) {
    return abilium_add_to_base(handle_, entity.bits, of.bits, amount);
  }
  Status add_tag(Entity entity, TagId tag) { return abilium_add_tag(handle_, entity.bits, tag.bits); }
  Status remove_tag(Entity entity, TagId tag) { return abilium_remove_tag(handle_, entity.bits, tag.bits); }
  Result<InstanceId> apply(Entity recipient, const Application &application) {
    const auto def = application.def();
    return ask<InstanceId>(abilium_apply, recipient.bits, &def);
  }
  Result<size_t> remove_effect(Entity entity, EffectId effect) {
    return ask<size_t>(abilium_remove_effect, entity.bits, effect.bits);
  }
  Status damage(Entity recipient, double amount, DamageTypeId type = {}, Entity source = {}) {
    return abilium_damage(handle_, recipient.bits, amount, type.bits, source.bits);
  }
  Status kill(Entity entity, Entity killer = {}) { return abilium_kill(handle_, entity.bits, killer.bits); }
  Status revive(Entity entity, double health) { return abilium_revive(handle_, entity.bits, health); }

  // Abilities.

  Status grant(Entity entity, AbilityId ability) { return abilium_grant(handle_, entity.bits, ability.bits); }
  Status revoke(Entity entity, AbilityId ability) { return abilium_revoke(handle_, entity.bits, ability.bits); }
  Result<Outcome> activate(Entity source, const Activation &activation) {
    const auto def = activation.def();
    return ask_for<Outcome>(abilium_activate, source.bits, &def);
  }
  Result<Outcome> release(Entity source, const Activation &activation) {
    const auto def = activation.def();
    return ask_for<Outcome>(abilium_release, source.bits, &def);
  }
  Result<std::vector<Event>> preview(Entity source, const Activation &activation, std::vector<Event> old = {}) {
    const auto def = activation.def();
    return ask_each(std::move(old), abilium_preview, source.bits, &def);
  }
  Status cancel(Entity entity) { return abilium_cancel(handle_, entity.bits); }
  Status interrupt(Entity entity) { return abilium_interrupt(handle_, entity.bits); }
  // `payload` is a copy of a payload's `bytes()`.
  Status land(Bytes payload, Entity on) {
    return abilium_land(handle_, payload.data(), payload.size(), on.bits, nullptr, nullptr, 0);
  }
  Status land(Bytes payload, Position at) { return abilium_land(handle_, payload.data(), payload.size(), 0, &at, nullptr, 0); }
  // For now, and for the next step.
  Status run(Span<const Command> commands) { return abilium_run(handle_, commands.data(), commands.size(), nullptr); }
  Status push(Span<const Command> commands) const {
    return abilium_push(handle_, commands.data(), commands.size(), nullptr, nullptr);
  }

  // What happened. In each range, an item and what it points at are valid until the next is taken.

  // Of one entity, or of everyone.
  Status subscribe(AbiliumEventKind kind, Entity of = {}) { return abilium_subscribe(handle_, of.bits, kind); }
  Status unsubscribe(AbiliumEventKind kind, Entity of = {}) { return abilium_unsubscribe(handle_, of.bits, kind); }
  auto drain_events() {
    return detail::drain<64>(own_.events, [runtime = handle_](auto out, auto... room) {
      return abilium_drain_events(runtime, out, sizeof(Event), room...);
    });
  }
  // One at a time, so that a checkpoint has all that a loop has left.
  auto drain_payloads() {
    return detail::drain<1>(own_.payloads, [runtime = handle_](auto out, auto... room) {
      return abilium_drain_payloads(runtime, out, sizeof(Payload), room...);
    });
  }
  Result<ChangeReader> change_reader() {
    return detail::make<ChangeReader>([&](auto out) { return abilium_change_reader_create(handle_, out); });
  }
  auto read_changes(ChangeReader &reader) {
    return detail::drain<256>(reader.changes_, [runtime = handle_, own = reader.handle()](auto out, auto... room) {
      return abilium_read_changes(runtime, own, out, sizeof(Change), room...);
    });
  }

  // Saving and rewinding.

  Result<Save> save() {
    return detail::make<Save>([&](auto out) { return abilium_save_create(handle_, out, nullptr, 0); });
  }
  Result<Import> load(const Save &from, const AbiliumLoadOptions &options = ABILIUM_DEF(AbiliumLoadOptions)) {
    return detail::make<Import>([&](auto out) { return abilium_load(handle_, from.handle(), &options, out); });
  }
  Result<Checkpoint> checkpoint() {
    return detail::make<Checkpoint>([&](auto out) { return abilium_checkpoint_create(handle_, out); });
  }
  Status rewind(const Checkpoint &to) { return abilium_rewind(handle_, to.handle()); }

 private:
  Result<Scope> scope(Status begun) const { return {begun, Scope(begun ? handle_ : 0)}; }

  // An exception may not pass through the library, so one ends the program here.
  static const char *consult(void *user, AbiliumView view, const AbiliumAttempt *given) noexcept {
    Attempt attempt{};
    std::memcpy(static_cast<void *>(&attempt), given, given->size < sizeof attempt ? given->size : sizeof attempt);
    return (*static_cast<Extension *>(user))(View(view), attempt);
  }

  // The library points into these vectors, whose items stay put when they are moved.
  struct Own {
    std::vector<Options::Callback> callbacks;
    detail::Backlog<Event> events;
    detail::Backlog<Payload> payloads;
  } own_;
};

}  // namespace abilium

#endif
