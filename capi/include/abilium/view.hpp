// Reading a world. Include <abilium.hpp>.
#ifndef ABILIUM_VIEW_HPP
#define ABILIUM_VIEW_HPP

#include "catalog.hpp"
#include "requests.hpp"

namespace abilium {

namespace detail {

// The field of the first item, or null if there are too few, which the library then refuses.
template <class Item, class Field, class Of>
auto *column(Span<Item> items, Field Of::*field, size_t needed) {
  return items.empty() || items.size() < needed ? nullptr : &(items[0].*field);
}

}  // namespace detail

// The reads of a runtime, or of what a callback is handed. It owns nothing.
//
// A call that gives a list takes an old one, whose memory it uses again.
class View {
 public:
  explicit View(AbiliumView handle) : handle_(handle) {}

  // For the calls of the C API.
  AbiliumView handle() const { return handle_; }

  Result<Time> now() const { return ask<Time>(abilium_now); }
  Result<Catalog> catalog() const {
    return detail::make<Catalog>([&](auto out) { return abilium_runtime_catalog(handle_, out); });
  }
  Result<Entity> find(StableId id) const { return ask<Entity>(abilium_find, id.bits); }
  Result<std::vector<Entity>> entities(std::vector<Entity> old = {}) const {
    return detail::list(std::move(old), [&](auto... out) { return abilium_entities(handle_, out...); });
  }

  Result<EntityInfo> info(Entity entity) const { return ask_for<EntityInfo>(abilium_entity_info, entity.bits); }
  Result<double> value(Entity entity, AttributeId of) const { return ask<double>(abilium_value, entity.bits, of.bits); }
  Result<double> base(Entity entity, AttributeId of) const { return ask<double>(abilium_base, entity.bits, of.bits); }
  // The minimum and the maximum.
  Result<std::pair<double, double>> bounds(Entity entity, AttributeId of) const {
    std::pair<double, double> both;
    const Status status = abilium_bounds(handle_, entity.bits, of.bits, &both.first, &both.second);
    return {status, both};
  }
  // Its exact count, without the tags below it.
  Result<uint32_t> tag_count(Entity entity, TagId tag) const {
    return ask<uint32_t>(abilium_tag_count, entity.bits, tag.bits);
  }
  // Whether it holds this tag or one below it; false if the call fails. A result would be true either way.
  bool has_tag(Entity entity, TagId tag) const { return ask<bool>(abilium_has_tag, entity.bits, tag.bits).value_or(false); }
  Result<uint32_t> stacks(Entity entity, EffectId of) const { return ask<uint32_t>(abilium_stacks, entity.bits, of.bits); }
  Result<Time> remaining(Entity entity, EffectId of) const { return ask<Time>(abilium_remaining, entity.bits, of.bits); }
  Result<void *> user(Entity entity) const { return ask<void *>(abilium_user, entity.bits); }
  Status set_user(Entity entity, void *pointer) const { return abilium_set_user(handle_, entity.bits, pointer); }

  // Fills in one field of each of the host's own objects, which are in the order of `entities`.
  template <class Range, class Item>
  Status values(Span<const Entity> entities, AttributeId of, Range &&objects, double Item::*field) const {
    return abilium_values(handle_, detail::raw(entities.data()), entities.size(), of.bits,
                          detail::column<Item>(objects, field, entities.size()), sizeof(Item), nullptr);
  }
  template <class Range, class Item>
  Status positions(Span<const Entity> entities, Range &&objects, Position Item::*field) const {
    return abilium_positions(handle_, detail::raw(entities.data()), entities.size(),
                             detail::column<Item>(objects, field, entities.size()), sizeof(Item), nullptr);
  }

  // The nearest matches that fit `room`, which may be up to 256 long.
  Result<Span<Entity>> search(const Search &query, Span<Entity> room) const {
    size_t count = 0;
    const Status status = abilium_search(handle_, &query, detail::raw(room.data()), room.size(), &count);
    return {status, {room.data(), count}};
  }

  // The HUD's queries.

  Result<Casting> casting(Entity entity) const { return ask_for<Casting>(abilium_casting, entity.bits); }
  Result<Grant> grant_info(Entity entity, AbilityId of) const {
    return ask_for<Grant>(abilium_grant_info, entity.bits, of.bits);
  }
  Result<std::vector<Grant>> grants(Entity entity, std::vector<Grant> old = {}) const {
    return ask_each(std::move(old), abilium_grants, entity.bits);
  }
  Result<std::vector<ActiveEffect>> effects(Entity entity, std::vector<ActiveEffect> old = {}) const {
    return ask_each(std::move(old), abilium_effects, entity.bits);
  }
  Result<std::vector<Attribute>> attributes(Entity entity, std::vector<Attribute> old = {}) const {
    return ask_each(std::move(old), abilium_attributes, entity.bits);
  }
  Result<Time> group_cooldown(Entity entity, GroupId of) const {
    return ask<Time>(abilium_group_cooldown, entity.bits, of.bits);
  }
  Result<Time> group_cooldown_length(Entity entity, GroupId of) const {
    return ask<Time>(abilium_group_cooldown_length, entity.bits, of.bits);
  }
  Status can_activate(Entity source, const Activation &activation) const {
    const auto def = activation.def();
    return abilium_can_activate(handle_, source.bits, &def);
  }
  Status can_use(Entity source, const Activation &activation) const {
    const auto def = activation.def();
    return abilium_can_use(handle_, source.bits, &def);
  }
  Result<Terms> terms(Entity source, const Activation &activation) const {
    const auto def = activation.def();
    return ask_for<Terms>(abilium_terms, source.bits, &def);
  }
  Result<std::vector<Cost>> costs(Entity source, const Activation &activation, std::vector<Cost> old = {}) const {
    const auto def = activation.def();
    return ask_each(std::move(old), abilium_costs, source.bits, &def);
  }
  Result<Tooltip> tooltip(Entity source, const Activation &activation) const {
    const auto def = activation.def();
    return ask_for<Tooltip>(abilium_tooltip, source.bits, &def);
  }
  Result<std::vector<TooltipLine>> tooltip_lines(Entity source, const Activation &activation,
                                                 std::vector<TooltipLine> old = {}) const {
    const auto def = activation.def();
    return ask_each(std::move(old), abilium_tooltip_lines, source.bits, &def);
  }

 protected:
  // The three shapes of a call's output: a value, a struct, and a list of structs.
  template <class T, class Call, class... Given>
  Result<T> ask(Call call, Given... given) const {
    return detail::get<T>([&](auto out) { return call(handle_, given..., out); });
  }
  template <class T, class Call, class... Given>
  Result<T> ask_for(Call call, Given... given) const {
    return detail::get<T>([&](auto out, size_t size) { return call(handle_, given..., out, size); });
  }
  template <class T, class Call, class... Given>
  Result<std::vector<T>> ask_each(std::vector<T> old, Call call, Given... given) const {
    return detail::list(std::move(old),
                        [&](auto out, auto... room) { return call(handle_, given..., out, sizeof(T), room...); });
  }

  AbiliumView handle_;
};

}  // namespace abilium

#endif
