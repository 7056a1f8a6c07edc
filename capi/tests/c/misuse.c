// Every mistake gets an error and changes nothing, and structs of later releases still work.
#include "harness.h"

static void null_pointers(Duel duel) {
  AbiliumRuntime runtime;
  AbiliumId id;
  AbiliumEvent event;
  size_t count;
  EXPECT(ABILIUM_NULL_POINTER, abilium_runtime_create(NULL, &runtime));
  CHECK(error_says("`def` is null"));
  EXPECT(ABILIUM_NULL_POINTER, abilium_catalog_id(catalog, ABILIUM_KIND_TAG, NULL, &id));
  EXPECT(ABILIUM_NULL_POINTER, abilium_spawn(duel.runtime, NULL, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_value(duel.runtime, duel.hero, ATTRIBUTE("Mana"), NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_set_positions(duel.runtime, &duel.hero, 1, NULL, 12, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_run(duel.runtime, NULL, 1, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_drain_events(duel.runtime, NULL, sizeof event, 1, &count));
  EXPECT(ABILIUM_NULL_POINTER, abilium_drain_events(duel.runtime, INTO(event), 1, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_step_in_phases(duel.runtime, 1, NULL, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_with_view(duel.runtime, NULL, NULL));
  OK(abilium_run(duel.runtime, NULL, 0, NULL));
}

static void stale_handles(Duel duel) {
  AbiliumRuntime gone = new_runtime();
  AbiliumEntity entity = spawn(gone, mage_def("Red", 0));
  double value;
  OK(abilium_despawn(gone, entity));
  CHECK(abilium_entity_index(spawn(gone, mage_def("Red", 0))) == abilium_entity_index(entity));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_despawn(gone, entity));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_subscribe(gone, entity, ABILIUM_EVENT_DIED));
  OK(abilium_runtime_destroy(gone));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_runtime_destroy(gone));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_step(gone, 1));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_step(0, 1));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_step(catalog, 1));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_catalog_destroy(duel.runtime));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_rewind(duel.runtime, 0));
  OK(abilium_runtime_destroy(0));

  const AbiliumEntity wild[] = {0, 1, UINT32_MAX, UINT64_MAX, duel.hero + 1000};
  for (size_t i = 0; i < COUNT(wild); i++) {
    EXPECT(ABILIUM_INVALID_ENTITY, abilium_value(duel.runtime, wild[i], ATTRIBUTE("Mana"), &value));
    EXPECT(ABILIUM_INVALID_ENTITY, abilium_kill(duel.runtime, wild[i], 0));
    EXPECT(ABILIUM_INVALID_ENTITY, abilium_despawn(duel.runtime, wild[i]));
    EXPECT(ABILIUM_INVALID_ENTITY, abilium_destroy_entity(duel.runtime, wild[i]));
  }
}

static void bad_values(Duel duel) {
  AbiliumCommand command = command_of(99, duel.hero, 0);
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  AbiliumRuntime runtime;
  AbiliumRefusal refusal;
  AbiliumId id;
  EXPECT(ABILIUM_INVALID_UTF8, abilium_catalog_id(catalog, ABILIUM_KIND_TAG, "\xff", &id));
  EXPECT(ABILIUM_NOT_FOUND, abilium_last_refusal(INTO(refusal)));
  CHECK(error_says("not UTF-8"));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_catalog_id(catalog, 99, "Mark", &id));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_add_tag(duel.runtime, duel.hero, ATTRIBUTE("Mana")));
  EXPECT(ABILIUM_FOREIGN_ID, abilium_add_tag(duel.runtime, duel.hero, TAG("Mark") | 0xffff));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_run(duel.runtime, &command, 1, NULL));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_push(duel.runtime, &command, 1, NULL, NULL));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_run(duel.runtime, &command, SIZE_MAX, NULL));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_subscribe(duel.runtime, 0, 99));
  EXPECT(ABILIUM_NOT_FINITE, abilium_damage(duel.runtime, duel.hero, NAN, 0, 0));
  EXPECT(ABILIUM_INVALID_DURATION, abilium_step(duel.runtime, INT64_MIN));
  EXPECT(ABILIUM_INVALID_DURATION, abilium_step(duel.runtime, ABILIUM_FOREVER));
  EXPECT(ABILIUM_INVALID_DATA, abilium_land(duel.runtime, "junk", 4, duel.foe, NULL, NULL, 0));
  CHECK(same(abilium_status_name(INT32_MIN), "unknown") && same(abilium_status_name(ABILIUM_DEAD), "dead"));

  def.catalog = catalog;
  def.threads = 2;
  EXPECT(ABILIUM_INVALID_CONTENT, abilium_runtime_create(&def, &runtime));
  CHECK(runtime == 0 && error_says("policy `Sight`"));
  def.cell_size = -1;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_runtime_create(&def, &runtime));
  def.threads = UINT32_MAX;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_runtime_create(&def, &runtime));
  CHECK(error_says("threads"));
}

static void short_buffers(Duel duel) {
  AbiliumEntity one = 5;
  char text[6] = "kept";
  size_t count;
  EXPECT(ABILIUM_SHORT_BUFFER, abilium_entities(duel.runtime, &one, 1, &count));
  CHECK(count == 2 && one == 5);
  EXPECT(ABILIUM_SHORT_BUFFER, abilium_grants(duel.runtime, duel.hero, NULL, 0, 0, &count));
  CHECK(count == 5);
  EXPECT(ABILIUM_SHORT_BUFFER, abilium_state_text(duel.runtime, duel.hero, TAG("Title"), text, sizeof text, &count));
  CHECK(count == sizeof "Squire" && same(text, "kept"));
}

static void sizes_that_no_release_had(Duel duel) {
  AbiliumActivation strike = aimed("Strike", duel.foe);
  AbiliumEntityInfo info;
  AbiliumGrant grants[5];
  size_t count;
  strike.size = offsetof(AbiliumActivation, parameter_count);
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_can_activate(duel.runtime, duel.hero, &strike));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_entity_info(duel.runtime, duel.hero, &info, sizeof &info));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_grants(duel.runtime, duel.hero, grants, sizeof grants, 5, &count));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_grants(duel.runtime, duel.hero, grants, 2 * sizeof grants[0], 2, &count));
  CHECK(error_says("sizeof of one struct"));
}

static void failures_clear_counts_and_handles(Duel duel) {
  AbiliumCommand command = command_of(ABILIUM_COMMAND_KILL, duel.hero, 0);
  AbiliumSpawnDef def = mage_def("Red", 0);
  uint64_t handle;
  size_t count;
#define CLEARS(out, call) (out = 777, CHECK((call) != ABILIUM_OK && out == 0))
  CLEARS(count, abilium_drain_events(0, NULL, 0, 0, &count));
  CLEARS(count, abilium_drain_payloads(0, NULL, 0, 0, &count));
  CLEARS(count, abilium_entities(0, NULL, 0, &count));
  CLEARS(count, abilium_effects(duel.runtime, 0, NULL, 0, 0, &count));
  CLEARS(count, abilium_catalog_ids(0, ABILIUM_KIND_TAG, NULL, 0, &count));
  CLEARS(count, abilium_remove_effect(0, duel.hero, EFFECT("Burn"), &count));
  CLEARS(handle, abilium_catalog_id(0, ABILIUM_KIND_TAG, "Mark", &handle));
  CLEARS(handle, abilium_spawn(0, &def, &handle));
  CLEARS(handle, abilium_push(0, &command, 1, &handle, NULL));
  CLEARS(handle, abilium_request(0, &command, &handle));
  CLEARS(handle, abilium_save_create(0, &handle, NULL, 0));
  CLEARS(handle, abilium_checkpoint_create(0, &handle));
  CLEARS(handle, abilium_snapshot_create(0, duel.hero, NULL, NULL, &handle));
  CLEARS(handle, abilium_drain_restores(0, &handle));
}

static void any_byte_but_zero_is_true(void) {
  AbiliumRuntime runtime = new_runtime();
  const int bytes[] = {2, 0xcc, 0xff};
  for (size_t i = 0; i < COUNT(bytes); i++) {
    AbiliumSpawnDef def = mage_def("Red", 0);
    AbiliumEntity entity;
    AbiliumEntityInfo info;
    def.id = 7 + i;
    memset(&def.has_team, bytes[i], 1);
    memset(&def.has_id, bytes[i], 1);
    OK(abilium_spawn(runtime, &def, &entity));
    OK(abilium_entity_info(runtime, entity, INTO(info)));
    CHECK(info.team == def.team && info.id == def.id);
  }
  OK(abilium_runtime_destroy(runtime));
}

// On the heap, so that valgrind sees any access past the size that was given. No struct has an earlier
// size yet, so pointers.rs tests that with one of its own.
static void structs_of_later_releases(Duel duel) {
  AbiliumActivation now = aimed("Strike", duel.foe);
  size_t newer = sizeof now + 16, count;
  unsigned char *bytes = calloc(newer, 1);
  now.size = newer;
  memcpy(bytes, &now, sizeof now);
  OK(abilium_can_activate(duel.runtime, duel.hero, (void *)bytes));
  bytes[newer - 1] = 1;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_can_activate(duel.runtime, duel.hero, (void *)bytes));
  free(bytes);
  now.size = 0;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_can_activate(duel.runtime, duel.hero, &now));

  struct {
    AbiliumGrant grant;
    uint64_t added;
  } grown[5];
  OK(abilium_grants(duel.runtime, duel.hero, &grown[0].grant, sizeof grown[0], COUNT(grown), &count));
  CHECK(grown[4].grant.ability == ABILITY("Strike") && grown[4].added == 0);
}

int main(void) {
  CHECK(same(abilium_last_error(), ""));
  load_pack();
  Duel duel = duel_in(new_runtime());
  uint64_t before = hash_of(duel.runtime);
  null_pointers(duel);
  stale_handles(duel);
  bad_values(duel);
  short_buffers(duel);
  sizes_that_no_release_had(duel);
  failures_clear_counts_and_handles(duel);
  any_byte_but_zero_is_true();
  structs_of_later_releases(duel);
  OK(abilium_catalog_destroy(catalog));
  CHECK(hash_of(duel.runtime) == before);
  OK(abilium_runtime_destroy(duel.runtime));
  return 0;
}
