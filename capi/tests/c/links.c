// The host's saved data refers to other entities by stable id.
#include "harness.h"

// By entity index: whom each one follows, and who the hooks were told that it is.
static AbiliumEntity leaders[8];
static AbiliumStableId before[8], after[8], stranger;
static AbiliumLinks kept_links;

static const char *save_leader(void *user, AbiliumLinks links, AbiliumEntity entity, const void **data, size_t *size) {
  AbiliumEntity leader = leaders[abilium_entity_index(entity)], found;
  AbiliumStableId *id = user;
  EXPECT(leader ? ABILIUM_OK : ABILIUM_INVALID_ENTITY, abilium_links_id(links, leader, id));
  EXPECT(leader ? ABILIUM_OK : ABILIUM_INVALID_ENTITY, abilium_links_resolve(links, *id, &found));
  CHECK(found == leader && (leader || *id == ABILIUM_NOBODY));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_find(links, *id, &found));
  kept_links = links;
  *data = id;
  *size = sizeof *id;
  return NULL;
}

static void restore_leader(void *user, AbiliumLinks links, AbiliumEntity entity, uint32_t version, const void *data,
                           size_t size) {
  AbiliumStableId id;
  (void)user, (void)version;
  CHECK(size == sizeof id && before[abilium_entity_index(entity)] != ABILIUM_NOBODY);
  memcpy(&id, data, size);
  abilium_links_resolve(links, id, &leaders[abilium_entity_index(entity)]);
}

static void note_before(void *user, AbiliumLinks links, AbiliumEntity entity) {
  (void)user;
  OK(abilium_links_id(links, entity, &before[abilium_entity_index(entity)]));
}

static void note_after(void *user, AbiliumLinks links, AbiliumEntity entity) {
  AbiliumEntity found;
  (void)user;
  OK(abilium_links_id(links, entity, &after[abilium_entity_index(entity)]));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_links_resolve(links, stranger, &found));
}

static const char *needs_leader(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  (void)user, (void)view;
  return leaders[abilium_entity_index(attempt->source)] == attempt->target ? NULL : "a stranger";
}

static AbiliumRuntime new_game(void) {
  static AbiliumStableId scratch;
  AbiliumHostSection section = {sizeof section, "leader", 1, save_leader, NULL, restore_leader, &scratch};
  AbiliumSaving saving = {sizeof saving, NULL, 0, 0, NULL, note_before, note_after, NULL, &section, 1, false};
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  def.saving = &saving;
  stranger = ABILIUM_NOBODY;
  for (size_t i = 0; i < COUNT(leaders); i++) leaders[i] = 0, before[i] = after[i] = ABILIUM_NOBODY;
  return runtime_with(def, needs_leader, allow, NULL);
}

static AbiliumEntity place(AbiliumRuntime runtime, AbiliumStableId id) {
  AbiliumSpawnDef def = mage_def("Red", 0);
  def.has_id = true;
  def.id = id;
  return spawn(runtime, def);
}

static AbiliumSave save_and_quit(AbiliumRuntime runtime) {
  AbiliumSave save;
  OK(abilium_save_create(runtime, &save, NULL, 0));
  OK(abilium_runtime_destroy(runtime));
  return save;
}

static void links_survive_a_load(void) {
  Duel duel = duel_in(new_game());
  AbiliumEntityInfo hero, foe;
  AbiliumRecord records[2];
  AbiliumImport report;
  size_t count;
  leaders[abilium_entity_index(duel.hero)] = duel.foe;
  OK(abilium_entity_info(duel.runtime, duel.hero, INTO(hero)));
  OK(abilium_entity_info(duel.runtime, duel.foe, INTO(foe)));
  AbiliumSave save = save_and_quit(duel.runtime);
  EXPECT(ABILIUM_STALE_HANDLE, abilium_links_resolve(kept_links, foe.id, &duel.foe));
  CHECK(duel.foe == 0);

  duel.runtime = new_game();
  OK(abilium_despawn(duel.runtime, place(duel.runtime, 1)));  // so that the handles differ
  OK(abilium_load(duel.runtime, save, NULL, &report));
  OK(abilium_find(duel.runtime, hero.id, &duel.hero));
  OK(abilium_find(duel.runtime, foe.id, &duel.foe));
  uint32_t index = abilium_entity_index(duel.hero);
  CHECK(leaders[index] == duel.foe && before[index] == hero.id && after[index] == hero.id);
  OK(abilium_import_list(report, INTO_EACH(records, count)));
  CHECK(count == 2 && records[0].unresolved_count + records[1].unresolved_count == 0);
  OK(abilium_import_destroy(report));
  OK(abilium_save_destroy(save));
  OK(abilium_runtime_destroy(duel.runtime));
}

// A save in which the placed entity 1 follows the placed entity 2.
static AbiliumSave one_follows_two(void) {
  AbiliumRuntime runtime = new_game();
  AbiliumEntity one = place(runtime, 1);
  leaders[abilium_entity_index(one)] = place(runtime, 2);
  return save_and_quit(runtime);
}

static void broken_links_are_reported(AbiliumSave save) {
  AbiliumRuntime runtime = new_game();
  AbiliumRecord records[2];
  AbiliumImport report;
  size_t count;
  place(runtime, 1);
  stranger = 0;
  OK(abilium_load(runtime, save, NULL, &report));
  OK(abilium_import_list(report, INTO_EACH(records, count)));
  CHECK(count == 2 && records[0].id == 1 && records[0].unresolved_count == 2 && records[1].unresolved_count == 0);
  CHECK(records[0].unresolved[0] == 0 && records[0].unresolved[1] == 2);
  OK(abilium_import_destroy(report));
  OK(abilium_runtime_destroy(runtime));
}

// Their sections wait for the next step or save.
static Duel spawned_after_loading(AbiliumSave save) {
  Duel duel = {new_game(), 0, 0};
  OK(abilium_load(duel.runtime, save, NULL, NULL));
  duel.hero = place(duel.runtime, 1);
  duel.foe = place(duel.runtime, 2);
  CHECK(before[abilium_entity_index(duel.hero)] == 1 && leaders[abilium_entity_index(duel.hero)] == 0);
  return duel;
}

static void late_sections_are_restored_before_they_are_read(AbiliumSave save) {
  AbiliumSave again = save_and_quit(spawned_after_loading(save).runtime);
  Duel duel = spawned_after_loading(again);
  AbiliumCommand smite = command_of(ABILIUM_COMMAND_ACTIVATE, duel.hero, ABILITY("Smite"));
  smite.other = duel.foe;
  OK(abilium_push(duel.runtime, &smite, 1, NULL, NULL));
  OK(abilium_step(duel.runtime, 0));
  CHECK(value_of(duel.runtime, duel.foe, "Health") == 97);
  OK(abilium_save_destroy(again));
  OK(abilium_runtime_destroy(duel.runtime));
}

int main(void) {
  load_pack();
  links_survive_a_load();
  AbiliumSave save = one_follows_two();
  broken_links_are_reported(save);
  late_sections_are_restored_before_they_are_read(save);
  OK(abilium_save_destroy(save));
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
