// Times the horde's frames, as benches/horde/measure.rs does.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <optional>
#include <string_view>
#include <vector>

#include "game.hpp"

namespace {

constexpr size_t warm_frames = 900, timed_frames = 240, first_move = warm_frames - 30;

std::optional<size_t> units_in(std::string_view word) {
  size_t units = 0;
  const char *end = word.data() + word.size();
  const bool is_number = std::from_chars(word.data(), end, units).ptr == end;
  return is_number && units >= 200 && units <= 1'200'000 ? std::optional(units) : std::nullopt;
}

}  // namespace

int main(int count, char **arguments) {
  const auto units = count == 3 ? units_in(arguments[2]) : std::nullopt;
  if (!units) {
    std::fputs("usage: horde PACK UNITS, with 200 to 1200000 units\n", stderr);
    return 2;
  }
  const auto catalog = abilium::Catalog::load(arguments[1]);
  if (!catalog) {
    std::fprintf(stderr, "%s\n", abilium::last_error());
    return 1;
  }

  horde::Game game(catalog.value(), *units);
  for (size_t frame = 0; frame < warm_frames; frame++) game.play(frame, frame >= first_move);

  std::vector<std::chrono::duration<double, std::milli>> times(timed_frames);
  size_t blows = 0;
  for (size_t frame = 0; frame < timed_frames; frame++) {
    const auto start = std::chrono::steady_clock::now();
    blows += game.play(warm_frames + frame, true);
    times[frame] = std::chrono::steady_clock::now() - start;
  }
  std::sort(times.begin(), times.end());
  std::printf("%.3f ms a frame; %zu blows, hash %016" PRIx64 "\n", times[timed_frames / 2].count(), blows, game.hash());
  return 0;
}
