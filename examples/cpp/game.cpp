// A C++ game loop: two bands close in and fight. The game saves halfway, loads into a new runtime,
// and reaches the same end from there.
#include <abilium.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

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

void must(AbiliumStatus status) {
  if (status != ABILIUM_OK) {
    std::fprintf(stderr, "%s: %s\n", abilium_status_name(status), abilium_last_error());
    std::exit(1);
  }
}

// The engine's own object. The runtime reads `position` straight out of an array of these.
struct Unit {
  AbiliumPosition position;
  float speed;
  double health_bar;
};

// A policy: the game's own rule, asked before each Firebolt.
const char *sight(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  const float fog_line = *static_cast<const float *>(user);
  AbiliumEntityInfo target;
  must(abilium_entity_info(view, attempt->target, &target, sizeof target));
  return target.position.y > fog_line ? "hidden by fog" : nullptr;
}

class Game {
 public:
  explicit Game(AbiliumCatalog catalog) {
    must(abilium_catalog_id(catalog, ABILIUM_KIND_ATTRIBUTE, "Health", &health_));
    must(abilium_catalog_id(catalog, ABILIUM_KIND_ABILITY, "Firebolt", &firebolt_));
    must(abilium_catalog_id(catalog, ABILIUM_KIND_TEMPLATE, "Mage", &mage_));

    auto policy = ABILIUM_DEF(AbiliumExtension);
    policy.kind = ABILIUM_EXTENSION_POLICY;
    policy.name = "Sight";
    policy.callback = sight;
    policy.user = &fog_line_;
    auto def = ABILIUM_DEF(AbiliumRuntimeDef);
    def.catalog = catalog;
    def.threads = 1;  // a crowd wants 0: one for each core
    def.extensions = &policy;
    def.extension_count = 1;
    must(abilium_runtime_create(&def, &runtime_));
    must(abilium_subscribe(runtime_, 0, ABILIUM_EVENT_DIED));
  }
  Game(const Game &) = delete;
  Game &operator=(const Game &) = delete;
  ~Game() { abilium_runtime_destroy(runtime_); }

  void start() {
    auto def = ABILIUM_DEF(AbiliumSpawnDef);
    def.template_id = mage_;
    def.has_team = true;
    for (int i = 0; i < 12; i++) {
      must(abilium_team(i % 2 ? "East" : "West", &def.team));
      def.position = {i % 2 ? 5.0f : -5.0f, static_cast<float>(i / 2), 0};
      must(abilium_spawn(runtime_, &def, nullptr));
    }
    make_units();
  }

  void frame() {
    for (Unit &unit : units_) {
      if (unit.health_bar > 0 && unit.position.x * unit.speed < -2) unit.position.x += unit.speed / 30;
    }
    must(abilium_set_positions(runtime_, entities_.data(), units_.size(), &units_[0].position, sizeof(Unit), nullptr));
    must(abilium_with_view(runtime_, [](void *game, AbiliumView view) { static_cast<Game *>(game)->think(view); }, this));
    must(abilium_push(runtime_, orders_.data(), orders_.size(), nullptr, nullptr));
    must(abilium_step(runtime_, ABILIUM_SECOND / 30));
    read_health_bars();
    show_events();
  }

  std::vector<char> save() {
    AbiliumSave save;
    const void *data;
    size_t size;
    must(abilium_save_create(runtime_, &save, nullptr, 0));
    must(abilium_save_bytes(save, &data, &size));
    std::vector<char> bytes(static_cast<const char *>(data), static_cast<const char *>(data) + size);
    must(abilium_save_destroy(save));
    return bytes;
  }

  void load(const std::vector<char> &bytes) {
    AbiliumSave save;
    auto options = ABILIUM_DEF(AbiliumLoadOptions);
    options.is_all_or_nothing = true;
    must(abilium_save_from_bytes(bytes.data(), bytes.size(), &save));
    must(abilium_load(runtime_, save, &options, nullptr));
    must(abilium_save_destroy(save));
    make_units();
  }

  uint64_t hash() const {
    uint64_t hash;
    must(abilium_state_hash(runtime_, &hash));
    return hash;
  }

  int deaths() const { return deaths_; }

 private:
  // Handles are not saved, so after a load the engine asks for them again.
  void make_units() {
    size_t count;
    abilium_entities(runtime_, nullptr, 0, &count);
    entities_.resize(count);
    units_.resize(count);
    must(abilium_entities(runtime_, entities_.data(), count, &count));
    must(abilium_positions(runtime_, entities_.data(), count, &units_[0].position, sizeof(Unit), nullptr));
    for (Unit &unit : units_) unit.speed = unit.position.x < 0 ? 2.0f : -2.0f;
    read_health_bars();
  }

  // Each unit aims at the nearest foe, if the rules allow it.
  void think(AbiliumView view) {
    orders_.clear();
    for (size_t i = 0; i < units_.size(); i++) {
      auto search = ABILIUM_DEF(AbiliumSearch);
      search.start = units_[i].position;
      search.radius = 6;
      search.asker = entities_[i];
      search.affects = ABILIUM_AFFECTS_FOES;
      auto attack = ABILIUM_DEF(AbiliumActivation);
      attack.ability = firebolt_;
      size_t found;
      must(abilium_search(view, &search, &attack.target, 1, &found));
      if (found == 0 || abilium_can_activate(view, entities_[i], &attack) != ABILIUM_OK) continue;

      auto order = ABILIUM_DEF(AbiliumCommand);
      order.kind = ABILIUM_COMMAND_ACTIVATE;
      order.entity = entities_[i];
      order.id = firebolt_;
      order.other = attack.target;
      orders_.push_back(order);
    }
  }

  void read_health_bars() {
    must(abilium_values(runtime_, entities_.data(), units_.size(), health_, &units_[0].health_bar, sizeof(Unit), nullptr));
  }

  void show_events() {
    constexpr size_t kRoom = 64;
    AbiliumEvent events[kRoom];
    size_t count;
    do {
      must(abilium_drain_events(runtime_, events, sizeof events[0], kRoom, &count));
      for (size_t i = 0; i < count; i++, deaths_++) {
        std::printf("  unit %u falls to unit %u\n", abilium_entity_index(events[i].entity),
                    abilium_entity_index(events[i].source));
      }
    } while (count == kRoom);
  }

  AbiliumRuntime runtime_ = 0;
  AbiliumId health_ = 0, firebolt_ = 0, mage_ = 0;
  float fog_line_ = 4.5f;
  int deaths_ = 0;
  std::vector<AbiliumEntity> entities_;
  std::vector<Unit> units_;
  std::vector<AbiliumCommand> orders_;
};

}  // namespace

int main() {
  auto def = ABILIUM_DEF(AbiliumCatalogDef);
  def.toml = kPack;
  AbiliumCatalog catalog;
  must(abilium_catalog_create(&def, &catalog, nullptr));
  Game game(catalog), resumed(catalog);
  must(abilium_catalog_destroy(catalog));

  game.start();
  for (int frame = 0; frame < 120; frame++) game.frame();
  const std::vector<char> bytes = game.save();
  std::printf("Saved %zu bytes. Playing on:\n", bytes.size());
  for (int frame = 0; frame < 120; frame++) game.frame();

  std::printf("Loading, and playing again:\n");
  resumed.load(bytes);
  for (int frame = 0; frame < 120; frame++) resumed.frame();

  const bool is_same = resumed.hash() == game.hash() && resumed.deaths() > 0;
  std::printf("%s\n", is_same ? "Both games end alike." : "The games differ.");
  return is_same ? 0 : 1;
}
