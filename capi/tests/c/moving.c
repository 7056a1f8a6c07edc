// A column of positions does what a command for each would, which takes another way through the library.
#include "harness.h"

enum { UNITS = 200, MOVES = UNITS + 3, FRAMES = 12 };

typedef struct Crowd {
  AbiliumRuntime runtime;
  AbiliumEntity movers[MOVES];
} Crowd;

static AbiliumPosition place(size_t unit, size_t frame) {
  float stride = unit % 50 == 0 ? 9 : unit % 7 == 0 ? 0 : 0.125f;
  return (AbiliumPosition){(float)(unit % 20) * 3 + stride * (float)frame, (float)(unit / 20) * 3, 0};
}

// The last three moves are of a stale handle whose index is in use again, and of two units for a second time.
static Crowd muster(void) {
  Crowd crowd = {new_runtime(), {0}};
  crowd.movers[UNITS] = spawn(crowd.runtime, mage_def("Red", 0));
  OK(abilium_despawn(crowd.runtime, crowd.movers[UNITS]));
  for (size_t unit = 0; unit < UNITS; unit++) {
    AbiliumSpawnDef def = mage_def(unit % 2 ? "Red" : "Blue", 0);
    if (unit % 3 == 0) def.template_id = id_of(ABILIUM_KIND_TEMPLATE, "Crate");
    def.position = place(unit, 0);
    crowd.movers[unit] = spawn(crowd.runtime, def);
  }
  crowd.movers[UNITS + 1] = crowd.movers[1];
  crowd.movers[UNITS + 2] = crowd.movers[2];
  return crowd;
}

static void move_both(const Crowd *ours, const Crowd *twin, size_t frame) {
  AbiliumPosition places[MOVES];
  AbiliumCommand commands[MOVES];
  AbiliumStatus statuses[MOVES], twins[MOVES];
  for (size_t i = 0; i < MOVES; i++) {
    places[i] = i <= UNITS ? place(i, frame) : place(i - UNITS, frame + 1);
    commands[i] = command_of(ABILIUM_COMMAND_SET_POSITION, twin->movers[i], 0);
    commands[i].point = &places[i];
  }
  places[20 + frame].y = frame % 2 ? NAN : INFINITY;
  places[UNITS].x = NAN;
  EXPECT(ABILIUM_NOT_FINITE, abilium_run(twin->runtime, commands, MOVES, twins));
  EXPECT(ABILIUM_NOT_FINITE,
         abilium_set_positions(ours->runtime, ours->movers, MOVES, places, sizeof places[0], statuses));
  CHECK(statuses[UNITS] == ABILIUM_INVALID_ENTITY && memcmp(statuses, twins, sizeof twins) == 0);
}

static void expect_same(const Crowd *ours, const Crowd *twin) {
  AbiliumSearch search = ABILIUM_DEF(AbiliumSearch);
  AbiliumEntity found[16], twins[16];
  size_t count, twin_count;
  search.start = place(22, 0);
  search.radius = 5;
  OK(abilium_search(ours->runtime, &search, found, COUNT(found), &count));
  OK(abilium_search(twin->runtime, &search, twins, COUNT(twins), &twin_count));
  CHECK(count > 0 && count == twin_count && memcmp(found, twins, count * sizeof found[0]) == 0);
  CHECK(hash_of(ours->runtime) == hash_of(twin->runtime));
}

int main(void) {
  load_pack();
  Crowd ours = muster(), twin = muster();
  AbiliumCheckpoint start;
  // Once before anything tracks changes.
  move_both(&ours, &twin, 1);
  expect_same(&ours, &twin);
  uint64_t hash = hash_of(ours.runtime);
  OK(abilium_checkpoint_create(ours.runtime, &start));
  for (size_t frame = 2; frame < FRAMES; frame++) {
    move_both(&ours, &twin, frame);
    expect_same(&ours, &twin);
    CHECK(hash_of(ours.runtime) != hash);
  }
  OK(abilium_rewind(ours.runtime, start));
  CHECK(hash_of(ours.runtime) == hash);

  OK(abilium_checkpoint_destroy(start));
  OK(abilium_runtime_destroy(ours.runtime));
  OK(abilium_runtime_destroy(twin.runtime));
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
