// What the host asks for: spawns, activations, applications, searches and commands. Include <abilium.hpp>.
#ifndef ABILIUM_REQUESTS_HPP
#define ABILIUM_REQUESTS_HPP

#include "basics.hpp"

namespace abilium {

// A spawn and a command add no field to their C structs, so arrays of them cross as they are.
struct Spawn : AbiliumSpawnDef {
  Spawn(TemplateId from) : AbiliumSpawnDef(ABILIUM_DEF(AbiliumSpawnDef)) { template_id = from.bits; }
  Spawn &at(Position place) { return position = place, *this; }
  Spawn &on_team(Team side) { return team = side.bits, has_team = true, *this; }
  Spawn &with_id(StableId placed) { return id = placed.bits, has_id = true, *this; }
  Spawn &with_user(void *pointer) { return user = pointer, *this; }
};

// For any other kind, set the fields as abilium.h says.
struct Command : AbiliumCommand {
  Command(AbiliumCommandKind of, Entity whom) : AbiliumCommand(ABILIUM_DEF(AbiliumCommand)) {
    kind = of, entity = whom.bits;
  }

  static Command activate(Entity source, AbilityId ability, Entity target = {}) {
    return {ABILIUM_COMMAND_ACTIVATE, source, ability.bits, target, 0};
  }
  static Command apply(Entity recipient, EffectId effect, Entity source = {}) {
    return {ABILIUM_COMMAND_APPLY, recipient, effect.bits, source, 0};
  }
  static Command damage(Entity recipient, double dealt, DamageTypeId type = {}, Entity source = {}) {
    return {ABILIUM_COMMAND_DAMAGE, recipient, type.bits, source, dealt};
  }

 private:
  Command(AbiliumCommandKind of, Entity whom, AbiliumId what, Entity with, double size_of) : Command(of, whom) {
    id = what, other = with.bits, amount = size_of;
  }
};

// It owns all that it is given, and allocates only for parameters and lists.
class Activation {
 public:
  Activation(AbilityId ability) : ability_(ability) {}
  Activation &on(Entity target) { return target_ = target, *this; }
  Activation &at(Position point) { return point_ = point, *this; }
  Activation &on_each(Span<const Entity> targets) { return targets_.emplace(targets.begin(), targets.end()), *this; }
  Activation &on_nobody() { return is_miss_ = true, *this; }
  Activation &with(ParameterId name, double value) { return parameters_.push_back({name.bits, value}), *this; }

  // For the calls of the C API. It points into this.
  AbiliumActivation def() const {
    auto it = ABILIUM_DEF(AbiliumActivation);
    it.ability = ability_.bits, it.target = target_.bits, it.point = point_ ? &*point_ : nullptr;
    if (targets_) it.targets = detail::raw(targets_->data()), it.target_count = targets_->size();
    it.has_targets = targets_.has_value(), it.is_miss = is_miss_;
    it.parameters = parameters_.data(), it.parameter_count = parameters_.size();
    return it;
  }

 private:
  AbilityId ability_;
  Entity target_;
  std::optional<Position> point_;
  std::optional<std::vector<Entity>> targets_;
  std::vector<AbiliumParameter> parameters_;
  bool is_miss_ = false;
};

class Application {
 public:
  Application(EffectId effect) : effect_(effect) {}
  Application &by(Entity source) { return source_ = source, *this; }
  Application &with(ParameterId name, double value) { return parameters_.push_back({name.bits, value}), *this; }

  // For the calls of the C API. It points into this.
  AbiliumApplication def() const {
    auto it = ABILIUM_DEF(AbiliumApplication);
    it.effect = effect_.bits, it.source = source_.bits;
    it.parameters = parameters_.data(), it.parameter_count = parameters_.size();
    return it;
  }

 private:
  EffectId effect_;
  Entity source_;
  std::vector<AbiliumParameter> parameters_;
};

struct Search : AbiliumSearch {
  Search(Position centre, double within) : AbiliumSearch(ABILIUM_DEF(AbiliumSearch)) { start = centre, radius = within; }
  Search &foes_of(Entity entity) { return asker = entity.bits, affects = ABILIUM_AFFECTS_FOES, *this; }
  Search &allies_of(Entity entity) { return asker = entity.bits, affects = ABILIUM_AFFECTS_ALLIES, *this; }
};

static_assert(sizeof(Spawn) == sizeof(AbiliumSpawnDef) && sizeof(Command) == sizeof(AbiliumCommand));

}  // namespace abilium

#endif
