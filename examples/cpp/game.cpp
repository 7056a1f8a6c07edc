// A C++ game loop: two bands close in and fight. The game saves halfway, loads into a new runtime,
// and reaches the same end from there.
#include <abilium.hpp>

#include <cstdio>
#include <vector>

namespace {

using namespace abilium;

constexpr const char *kPack = R"toml(
attributes.Health = { default = 100, min = 0, max = 100 }
death.health = "Health"

[effects]
Hit = { damage = "random(10, 20)" }
Burn = { duration = 3, period = 1, pulse = { damage = 4 } }

[abilities]
Firebolt = { cast = 0.5, cooldown = 1, range = 6, affects = "foes", policies = ["Sight"], target = ["Hit", "Burn"] }

[templates]
Mage = { abilities = ["Firebolt"] }
)toml";

// The engine's own object. The runtime reads `position` straight out of an array of these.
struct Unit {
  Position position;
  float speed;
  double health_bar;
};

class Game {
 public:
  explicit Game(const Catalog &catalog)
      : health_(catalog.attribute("Health").value()),
        firebolt_(catalog.ability("Firebolt").value()),
        mage_(catalog.template_id("Mage").value()) {
    Options options;
    options.threads = 1;  // a crowd wants 0: one for each core
    // The game's own rule, asked before each Firebolt.
    options.extend(ABILIUM_EXTENSION_POLICY, "Sight", [fog_line = 4.5f](View view, const Attempt &attempt) {
      return view.info(attempt.target)->position.y > fog_line ? "hidden by fog" : nullptr;
    });
    runtime_ = Runtime::create(catalog, options).value();
    runtime_.subscribe(ABILIUM_EVENT_DIED).must();
  }

  void start() {
    for (int i = 0; i < 12; i++) {
      const Position place = {i % 2 ? 5.0f : -5.0f, static_cast<float>(i / 2), 0};
      runtime_.spawn(Spawn(mage_).at(place).on_team(team(i % 2 ? "East" : "West").value())).must();
    }
    make_units();
  }

  void play_frame() {
    for (Unit &unit : units_) {
      if (unit.health_bar > 0 && unit.position.x * unit.speed < -2) unit.position.x += unit.speed / 30;
    }
    runtime_.set_positions(entities_, units_, &Unit::position).must();
    think();
    runtime_.step(frame(30)).must();
    runtime_.values(entities_, health_, units_, &Unit::health_bar).must();
    for (const Event &death : runtime_.drain_events()) {
      std::printf("  unit %u falls to unit %u\n", abilium_entity_index(death.entity.bits),
                  abilium_entity_index(death.source.bits));
      deaths_++;
    }
  }

  std::vector<uint8_t> save() {
    const Save save = runtime_.save().value();
    const Bytes bytes = save.bytes().value();
    return {bytes.begin(), bytes.end()};
  }

  void load(Bytes bytes) {
    auto options = ABILIUM_DEF(AbiliumLoadOptions);
    options.is_all_or_nothing = true;
    runtime_.load(Save::from_bytes(bytes).value(), options).must();
    make_units();
  }

  uint64_t hash() const { return runtime_.state_hash().value(); }
  int deaths() const { return deaths_; }

 private:
  // Handles are not saved, so after a load the engine asks for them again.
  void make_units() {
    entities_ = runtime_.entities().value();
    units_.resize(entities_.size());
    runtime_.positions(entities_, units_, &Unit::position).must();
    runtime_.values(entities_, health_, units_, &Unit::health_bar).must();
    for (Unit &unit : units_) unit.speed = unit.position.x < 0 ? 2.0f : -2.0f;
  }

  // Each unit aims at the nearest foe, if the rules allow it.
  void think() {
    const Scope reading = runtime_.begin_reading().value();
    orders_.clear();
    for (size_t i = 0; i < units_.size(); i++) {
      const Entity unit = entities_[i];
      Entity room[1];
      for (const Entity foe : runtime_.search(Search(units_[i].position, 6).foes_of(unit), room).value()) {
        if (runtime_.can_activate(unit, Activation(firebolt_).on(foe))) {
          orders_.push_back(Command::activate(unit, firebolt_, foe));
        }
      }
    }
    runtime_.push(orders_).must();
  }

  Runtime runtime_;
  AttributeId health_;
  AbilityId firebolt_;
  TemplateId mage_;
  int deaths_ = 0;
  std::vector<Entity> entities_;
  std::vector<Unit> units_;
  std::vector<Command> orders_;
};

}  // namespace

int main() {
  const Catalog catalog = Catalog::from_toml(kPack).value();
  Game game(catalog), resumed(catalog);

  game.start();
  for (int i = 0; i < 120; i++) game.play_frame();
  const std::vector<uint8_t> bytes = game.save();
  std::printf("Saved %zu bytes. Playing on:\n", bytes.size());
  for (int i = 0; i < 120; i++) game.play_frame();

  std::printf("Loading, and playing again:\n");
  resumed.load(bytes);
  for (int i = 0; i < 120; i++) resumed.play_frame();

  const bool is_same = resumed.hash() == game.hash() && resumed.deaths() > 0;
  std::printf("%s\n", is_same ? "Both games end alike." : "The games differ.");
  return is_same ? 0 : 1;
}
