// Units that act once a second, and are replaced when they die, as in benches/horde/on_abilium/game.rs.
#ifndef HORDE_GAME_HPP
#define HORDE_GAME_HPP

#include <array>
#include <vector>

#include <abilium.hpp>

#include "crowd.hpp"

namespace horde {

using namespace abilium;

constexpr std::array<AbiliumEventKind, 3> heard{ABILIUM_EVENT_DAMAGED, ABILIUM_EVENT_APPLIED, ABILIUM_EVENT_DIED};

class Game {
 public:
  // Spawns over one second, so that the units' timers are out of phase.
  Game(const Catalog &catalog, size_t count)
      : runtime_(Runtime::create(catalog).value()),
        crowd_(count),
        attack_(catalog.ability("Attack").value()),
        fireball_(catalog.ability("Fireball").value()),
        units_(count),
        entities_(count),
        slots_(count),
        transforms_(count),
        velocities_(count) {
    for (const char *name : {"Grunt", "Rogue", "Vampire", "Mage", "Captain"}) {
      templates_.push_back(catalog.template_id(name).value());
    }
    for (const AbiliumEventKind kind : heard) {
      runtime_.subscribe(kind).must();
    }
    for (const auto &turn : crowd_.turns()) {
      for (const size_t slot : turn) spawn(slot);
      runtime_.step(frame(60)).must();
    }
    turns_ = crowd_.turns();
  }

  // Plays one frame, and returns how many blows were dealt.
  size_t play(size_t now, bool is_moving) {
    const Scope scope = runtime_.begin_changing().value();
    if (is_moving) {
      crowd_.walk(transforms_, velocities_);
      runtime_.set_positions(entities_, transforms_, &Transform::position).must();
    }
    for (const size_t slot : turns_[now % turns_.size()]) {
      const AbilityId ability = class_of(slot) == mage ? fireball_ : attack_;
      orders_.push_back(Command::activate(units_[slot], ability, units_[crowd_.foe_of(slot)]));
    }
    // A refusal, such as a cooldown, is part of the game.
    if (const Status used = runtime_.run(orders_); !used.is_refusal()) used.must();
    orders_.clear();
    runtime_.step(frame(60)).must();
    const size_t blows = present();
    for (const Entity entity : dead_) {
      runtime_.despawn(entity).must();
      spawn(slots_[abilium_entity_index(entity.bits)]);
    }
    dead_.clear();
    return blows;
  }

  uint64_t hash() const { return runtime_.state_hash().value(); }

 private:
  size_t present() {
    size_t blows = 0;
    double seen = 0;
    auto events = runtime_.drain_events();
    for (const Event &event : events) {
      seen += static_cast<uint32_t>(event.entity.bits);
      if (event.kind == ABILIUM_EVENT_DAMAGED) {
        seen += event.amount + (event.let_count > 0 ? event.lets[0] : 0);
        blows++;
      } else if (event.kind == ABILIUM_EVENT_DIED) {
        dead_.push_back(event.entity);
      }
    }
    events.status().must();
    seen_ = seen;
    return blows;
  }

  void spawn(size_t slot) {
    const auto [position, velocity] = crowd_.place();
    const Team side(1 + static_cast<uint32_t>(slot % 2));
    const Entity entity = runtime_.spawn(Spawn(templates_[class_of(slot)]).at(position).on_team(side)).value();
    const size_t index = abilium_entity_index(entity.bits);
    units_[slot] = entities_.at(index) = entity;
    slots_[index] = slot;
    transforms_[index] = {position, {}};
    velocities_[index] = velocity;
  }

  Runtime runtime_;
  Crowd crowd_;
  std::vector<TemplateId> templates_;
  AbilityId attack_, fireball_;
  Turns turns_;
  std::vector<Command> orders_;
  std::vector<Entity> dead_;
  // By slot. A unit's team is its slot's parity.
  std::vector<Entity> units_;
  // These four go by the entity's index. Each death is replaced at once, so they have no gaps.
  std::vector<Entity> entities_;
  std::vector<size_t> slots_;
  std::vector<Transform> transforms_;
  std::vector<Velocity> velocities_;
  // So that reading the events cannot be optimised away.
  volatile double seen_ = 0;
};

}  // namespace horde

#endif
