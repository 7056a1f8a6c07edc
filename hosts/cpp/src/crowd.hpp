// The game's own side, as in benches/horde/crowd.rs. It draws the same numbers in the same order.
#ifndef HORDE_CROWD_HPP
#define HORDE_CROWD_HPP

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <abilium.hpp>

namespace horde {

// A position, and a rotation that only takes up room.
struct Transform {
  abilium::Position position;
  std::array<float, 4> rotation;
};

struct Velocity {
  float x, y;
};

struct Placement {
  abilium::Position position;
  Velocity velocity;
};

enum Class { grunt, rogue, vampire, mage, captain };

// The slots of each of a second's 60 frames.
using Turns = std::array<std::vector<size_t>, 60>;

inline Class class_of(size_t slot) {
  const size_t rank = slot / 2 % 100;
  return rank < 60 ? grunt : rank < 80 ? rogue : rank < 94 ? vampire : rank < 99 ? mage : captain;
}

class Crowd {
 public:
  // The field holds one unit to ten square metres.
  explicit Crowd(size_t units) : units_(units), side_(std::sqrt(static_cast<float>(units) * 10)) {}

  Placement place() {
    const float x = unit() * side_, y = unit() * side_, angle = unit() * 6.2831855F;
    // Rust draws one of hecs' archetypes here.
    next();
    return {{x, y, 0}, {4 * std::cos(angle), 4 * std::sin(angle)}};
  }

  void walk(std::vector<Transform> &transforms, std::vector<Velocity> &velocities) const {
    const auto stride = [side = side_](float &at, float &speed) {
      at += speed / 60;
      if (at < 0 || at > side) speed = -speed;
    };
    for (size_t index = 0; index < transforms.size(); index++) {
      stride(transforms[index].position.x, velocities[index].x);
      stride(transforms[index].position.y, velocities[index].y);
    }
  }

  Turns turns() {
    Turns made;
    for (size_t slot = 0; slot < units_; slot++) made[below(made.size())].push_back(slot);
    return made;
  }

  size_t foe_of(size_t slot) { return below(units_ / 2) * 2 + (~slot & 1); }

 private:
  size_t below(size_t count) { return (next() >> 32) * count >> 32; }
  float unit() { return static_cast<float>(static_cast<double>(next() >> 11) * 0x1p-53); }

  // SplitMix64.
  uint64_t next() {
    uint64_t z = random_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  size_t units_;
  float side_;
  uint64_t random_ = 1;
};

}  // namespace horde

#endif
