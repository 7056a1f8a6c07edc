// A scripted fight on argv[1] threads. ../fight.rs is the same script in Rust, and must print the same.
#include "harness.h"

#include <inttypes.h>

enum { MAGES = 48, FRAMES = 120 };

static const char *sight(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  (void)user;
  return value_of(view, attempt->source, "Mana") < 50 ? "too tired to aim" : NULL;
}

static const char *finisher(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  AbiliumId burn = EFFECT("Burn");
  AbiliumPlan plan = ABILIUM_DEF(AbiliumPlan);
  (void)user;
  plan.on_target = &burn;
  plan.on_target_count = value_of(view, attempt->target, "Health") < 70;
  OK(abilium_set_plan(view, &plan));
  return NULL;
}

static void queue_attacks(AbiliumRuntime runtime, const AbiliumEntity *mages, const AbiliumPosition *places, int frame) {
  static const char *const abilities[] = {"Strike", "Fireball", "Arrow", "Drain", "Smite"};
  AbiliumCommand commands[MAGES];
  size_t count = 0, found;
  for (int i = frame % 4; i < MAGES; i += 4) {
    AbiliumSearch search = ABILIUM_DEF(AbiliumSearch);
    search.start = places[i];
    search.radius = 8;
    search.asker = mages[i];
    search.affects = ABILIUM_AFFECTS_FOES;
    commands[count] = command_of(ABILIUM_COMMAND_ACTIVATE, mages[i], ABILITY(abilities[(i + frame) % 5]));
    commands[count].order = (uint64_t)(MAGES - i);
    OK(abilium_search(runtime, &search, &commands[count].other, 1, &found));
    count += found;
  }
  OK(abilium_push(runtime, commands, count, NULL, NULL));
}

static void land_arrows(AbiliumRuntime runtime) {
  AbiliumPayload payload;
  size_t count;
  while (OK(abilium_drain_payloads(runtime, INTO(payload), 1, &count)), count == 1) {
    AbiliumEntity target;
    OK(abilium_find(runtime, payload.target, &target));
    CHECK(abilium_land(runtime, payload.data, payload.data_size, target, NULL, NULL, 0) >= 0);
  }
}

int main(int argc, char **argv) {
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  AbiliumEntity mages[MAGES];
  AbiliumPosition places[MAGES];
  AbiliumEvent events[16];
  unsigned long heard = 0, deaths = 0;
  double damage = 0;

  CHECK(argc == 2);
  load_pack();
  def.seed = 7;
  def.threads = (uint32_t)atoi(argv[1]);
  AbiliumRuntime runtime = runtime_with(def, sight, finisher, NULL);
  OK(abilium_subscribe(runtime, 0, ABILIUM_EVENT_ALL));
  for (int i = 0; i < MAGES; i++) mages[i] = spawn(runtime, mage_def(i % 2 ? "Red" : "Blue", 0));

  for (int frame = 0; frame < FRAMES; frame++) {
    size_t count;
    for (int i = 0; i < MAGES; i++) places[i] = (AbiliumPosition){(float)(i * 2), (float)((i + frame) % 7), 0};
    OK(abilium_set_positions(runtime, mages, MAGES, places, sizeof places[0], NULL));
    queue_attacks(runtime, mages, places, frame);
    OK(abilium_step(runtime, ABILIUM_SECOND / 8));
    land_arrows(runtime);
    do {
      OK(abilium_drain_events(runtime, INTO_EACH(events, count)));
      for (size_t i = 0; i < count; i++) {
        deaths += events[i].kind == ABILIUM_EVENT_DIED;
        damage += events[i].health_lost;
      }
      heard += count;
    } while (count == COUNT(events));
  }
  CHECK(deaths > 0 && deaths < MAGES);
  printf("hash %016" PRIx64 ", %lu events, %lu deaths, %.6f damage\n", hash_of(runtime), heard, deaths, damage);
  OK(abilium_runtime_destroy(runtime));
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
