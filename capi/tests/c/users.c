// Spawning in batches, and the host's pointer for each entity.
#include "harness.h"

static int objects[4];

static void *user_of(AbiliumView view, AbiliumEntity entity) {
  void *user = objects;
  OK(abilium_user(view, entity, &user));
  return user;
}

static void a_batch_is_its_spawns_one_by_one(void) {
  const AbiliumRuntime runtime = new_runtime(), twin = new_runtime();
  AbiliumSpawnDef defs[] = {mage_def("Red", 1), mage_def("Red", NAN), mage_def("Blue", 3)};
  AbiliumEntity entities[] = {1, 1, 1};
  AbiliumStatus statuses[3];
  defs[2].user = &objects[2];
  EXPECT(ABILIUM_NOT_FINITE, abilium_spawn_batch(runtime, defs, 3, entities, statuses));
  CHECK(statuses[0] == ABILIUM_OK && statuses[1] == ABILIUM_NOT_FINITE && statuses[2] == ABILIUM_OK);
  CHECK(entities[0] == spawn(twin, defs[0]) && entities[1] == 0 && entities[2] == spawn(twin, mage_def("Blue", 3)));
  CHECK(user_of(runtime, entities[0]) == NULL && user_of(runtime, entities[2]) == &objects[2]);
  OK(abilium_spawn_batch(runtime, NULL, 0, NULL, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_spawn_batch(runtime, NULL, 3, entities, NULL));
  CHECK(entities[0] == 0 && hash_of(runtime) == hash_of(twin));
  OK(abilium_runtime_destroy(runtime));
  OK(abilium_runtime_destroy(twin));
}

static const char *sight(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  (void)user;
  return user_of(view, attempt->target) ? NULL : "it has no body";
}

static void a_pointer_goes_with_its_entity(void) {
  const Duel duel = duel_in(runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), sight, allow, NULL));
  AbiliumCheckpoint checkpoint;
  AbiliumEntity heir;
  void *user = objects;
  EXPECT(ABILIUM_POLICY_REFUSED, use(duel, "Smite"));
  OK(abilium_set_user(duel.runtime, duel.foe, &objects[0]));
  OK(abilium_patch(duel.runtime, catalog, NULL));
  OK(use(duel, "Smite"));

  OK(abilium_checkpoint_create(duel.runtime, &checkpoint));
  OK(abilium_despawn(duel.runtime, duel.foe));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_user(duel.runtime, duel.foe, &user));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_set_user(duel.runtime, duel.foe, objects));
  heir = spawn(duel.runtime, mage_def("Red", 0));
  CHECK(user == NULL && abilium_entity_index(heir) == abilium_entity_index(duel.foe));
  CHECK(user_of(duel.runtime, heir) == NULL);
  OK(abilium_set_user(duel.runtime, heir, &objects[1]));

  OK(abilium_rewind(duel.runtime, checkpoint));
  CHECK(user_of(duel.runtime, duel.foe) == &objects[0]);
  OK(abilium_despawn(duel.runtime, duel.foe));
  CHECK(spawn(duel.runtime, mage_def("Red", 0)) == heir && user_of(duel.runtime, heir) == NULL);
  OK(abilium_checkpoint_destroy(checkpoint));
  OK(abilium_runtime_destroy(duel.runtime));
}

static void adopt(void *user, AbiliumLinks links, AbiliumEntity entity) {
  CHECK(user_of(links, entity) == NULL);
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_set_user(links, 0, user));
  OK(abilium_set_user(links, entity, user));
}

static void a_load_can_give_new_entities_their_pointers(void) {
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  AbiliumSaving saving = ABILIUM_DEF(AbiliumSaving);
  AbiliumLoadOptions options = ABILIUM_DEF(AbiliumLoadOptions);
  AbiliumSpawnDef mage = mage_def("Red", 0);
  AbiliumRuntime runtime;
  AbiliumEntity loaded;
  AbiliumSave save;
  size_t count;
  saving.after_restore = adopt, saving.user = &objects[3], def.saving = &saving, mage.user = &objects[0];
  runtime = runtime_with(def, allow, allow, NULL);
  loaded = spawn(runtime, mage);
  OK(abilium_save_create(runtime, &save, NULL, 0));
  OK(abilium_despawn(runtime, loaded));
  OK(abilium_load(runtime, save, &options, NULL));
  OK(abilium_entities(runtime, &loaded, 1, &count));
  CHECK(count == 1 && user_of(runtime, loaded) == &objects[3]);
  OK(abilium_save_destroy(save));
  OK(abilium_runtime_destroy(runtime));
}

int main(void) {
  load_pack();
  a_batch_is_its_spawns_one_by_one();
  a_pointer_goes_with_its_entity();
  a_load_can_give_new_entities_their_pointers();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
