// Every mistake gets an error and changes nothing, and structs of other releases still work.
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

// On the heap, so that valgrind sees any access past the size that was given.
static void structs_of_other_releases(Duel duel) {
  AbiliumActivation now = aimed("Strike", duel.foe);
  size_t older = offsetof(AbiliumActivation, point), newer = sizeof now + 16, count;
  unsigned char *bytes = malloc(older);
  now.size = older;
  memcpy(bytes, &now, older);
  OK(abilium_can_activate(duel.runtime, duel.hero, (void *)bytes));
  free(bytes);

  bytes = calloc(newer, 1);
  now.size = newer;
  memcpy(bytes, &now, sizeof now);
  OK(abilium_can_activate(duel.runtime, duel.hero, (void *)bytes));
  bytes[newer - 1] = 1;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_can_activate(duel.runtime, duel.hero, (void *)bytes));
  free(bytes);
  now.size = 0;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_can_activate(duel.runtime, duel.hero, &now));

  AbiliumId *only_ids = malloc(5 * sizeof(AbiliumId));
  OK(abilium_grants(duel.runtime, duel.hero, (void *)only_ids, sizeof(AbiliumId), 5, &count));
  CHECK(only_ids[0] == ABILITY("Arrow") && only_ids[4] == ABILITY("Strike"));
  free(only_ids);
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
  structs_of_other_releases(duel);
  OK(abilium_catalog_destroy(catalog));
  CHECK(hash_of(duel.runtime) == before);
  OK(abilium_runtime_destroy(duel.runtime));
  return 0;
}
