// The fight of hosts/fight/fight.rs. It prints the state hash of one that is played straight through, and
// then of one that is saved halfway and goes on in a new runtime.
#include <array>
#include <cinttypes>
#include <cstdio>
#include <vector>

#include <abilium.hpp>

using namespace abilium;

namespace {

constexpr uint64_t seed = 7;
constexpr size_t unit_count = 8, frame_count = 600;

struct Body {
  Position position;
};

Position place(size_t unit, size_t frame) {
  return {static_cast<float>(unit) * 2, static_cast<float>(frame % 5) * 0.25F, 0};
}

class Fight {
 public:
  explicit Fight(const Catalog &content) : catalog_(content), runtime_(create(content, seed)) {
    for (size_t unit = 0; unit < unit_count; unit++) {
      const bool is_knight = unit % 2 == 0;
      const TemplateId kind = content.template_id(is_knight ? "Knight" : "Mage").value();
      const Team side = team(is_knight ? "Red" : "Blue").value();
      units_[unit] = runtime_.spawn(Spawn(kind).at(place(unit, 0)).on_team(side)).value();
    }
  }

  void play(size_t from, size_t to) {
    constexpr std::array abilities{"Strike", "Fireball", "Guard"};
    for (size_t now = from; now < to; now++) {
      std::array<Body, unit_count> bodies{};
      for (size_t unit = 0; unit < unit_count; unit++) bodies[unit].position = place(unit, now);
      runtime_.set_positions(units_, bodies, &Body::position).must();
      for (size_t unit = 0; unit < unit_count; unit++) {
        if ((now + 7 * unit) % 30 != 0) continue;
        const AbilityId ability = catalog_.ability(abilities[(now / 30 + unit) % 3]).value();
        const Status used = runtime_.activate(units_[unit], Activation(ability).on(units_[(unit + 1) % unit_count]));
        // A refusal, such as a cooldown, is part of the fight.
        if (!used.is_refusal()) used.must();
      }
      runtime_.step(frame(60)).must();
    }
  }

  // Only the save's bytes and the stable ids reach the new runtime, not even the seed.
  void reload() {
    std::array<StableId, unit_count> ids;
    for (size_t unit = 0; unit < unit_count; unit++) ids[unit] = runtime_.info(units_[unit])->id;
    const Save save = runtime_.save().value();
    const Bytes bytes = save.bytes().value();
    const std::vector<uint8_t> file(bytes.begin(), bytes.end());

    runtime_ = create(catalog_, 0);
    runtime_.load(Save::from_bytes(file).value()).must();
    for (size_t unit = 0; unit < unit_count; unit++) units_[unit] = runtime_.find(ids[unit]).value();
  }

  void print_hash() const { std::printf("%016" PRIx64 "\n", runtime_.state_hash().value()); }

 private:
  static Runtime create(const Catalog &content, uint64_t with_seed) {
    Options options;
    options.seed = with_seed;
    return Runtime::create(content, options).value();
  }

  const Catalog &catalog_;
  Runtime runtime_;
  std::array<Entity, unit_count> units_;
};

}  // namespace

int main(int count, char **arguments) {
  if (count != 2) {
    std::fputs("usage: fight PACK\n", stderr);
    return 2;
  }
  const Result<Catalog> catalog = Catalog::load(arguments[1]);
  if (!catalog) {
    std::fprintf(stderr, "%s\n", last_error());
    return 1;
  }

  Fight whole(catalog.value());
  whole.play(0, frame_count);
  whole.print_hash();

  Fight resumed(catalog.value());
  resumed.play(0, frame_count / 2);
  resumed.reload();
  resumed.play(frame_count / 2, frame_count);
  resumed.print_hash();
  return 0;
}
