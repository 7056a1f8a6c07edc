// Snapshots, checkpoints, world saves and regions.
#include "harness.h"

static const char *key_of(void *user, AbiliumView view, AbiliumEntity target) {
  (void)user;
  return value_of(view, target, "Health") == 100 ? "the foe" : NULL;
}

static void refused_with(AbiliumStatus status, const char *words) {
  AbiliumRefusal why;
  OK(abilium_last_refusal(INTO(why)));
  CHECK(why.status == status && why.index == -1 && error_says(words));
}

static void a_snapshot_carries_a_cast(Duel duel) {
  Duel other = duel_in(new_runtime());
  AbiliumBinding binding = {NULL, other.foe};
  AbiliumRestore restore = ABILIUM_DEF(AbiliumRestore);
  AbiliumSnapshot taken;
  AbiliumSnapshotInfo info;
  AbiliumReport report;
  AbiliumFinding findings[2];
  size_t count;
  OK(use(duel, "Fireball"));
  EXPECT(ABILIUM_TARGET_REQUIRED, abilium_snapshot_create(duel.runtime, duel.hero, NULL, NULL, &taken));
  OK(abilium_snapshot_create(duel.runtime, duel.hero, key_of, NULL, &taken));
  OK(abilium_snapshot_info(taken, INTO(info)));
  CHECK(same(info.template_name, "Mage") && info.format > 0);
  EXPECT(ABILIUM_INVALID_DATA, abilium_snapshot_from_bytes(info.data, info.data_size - 1, &restore.snapshot));
  OK(abilium_snapshot_from_bytes(info.data, info.data_size, &restore.snapshot));
  OK(abilium_snapshot_destroy(taken));

  EXPECT(ABILIUM_RESTORE_FAILED, abilium_restore(other.runtime, other.hero, &restore, &report));
  OK(abilium_report_list(report, INTO_EACH(findings, count)));
  CHECK(count == 1 && findings[0].section == ABILIUM_SECTION_CAST && findings[0].fault == ABILIUM_FAULT_UNBOUND_TARGET);
  CHECK(same(findings[0].name, "the foe") && findings[0].remedy == ABILIUM_REMEDY_NONE);
  OK(abilium_report_destroy(report));

  AbiliumCommand command = command_of(ABILIUM_COMMAND_RESTORE, other.hero, 0);
  AbiliumRequest request;
  command.restore = &restore;
  EXPECT(ABILIUM_RESTORE_FAILED, abilium_run(other.runtime, &command, 1, NULL));
  refused_with(ABILIUM_RESTORE_FAILED, "the foe");
  OK(abilium_push(other.runtime, &command, 1, &request, NULL));
  OK(abilium_step(other.runtime, 0));
  OK(abilium_drain_restores(other.runtime, &report));
  OK(abilium_report_list(report, INTO_EACH(findings, count)));
  CHECK(count == 1 && findings[0].request == request && findings[0].entity == other.hero);
  OK(abilium_report_destroy(report));

  OK(abilium_snapshot_keys(restore.snapshot, &binding.key, 1, &count));
  restore.bindings = &binding;
  restore.binding_count = count;
  OK(abilium_restore(other.runtime, other.hero, &restore, &report));
  CHECK(report == 0 && hash_of(other.runtime) == hash_of(duel.runtime));
  OK(abilium_snapshot_destroy(restore.snapshot));
  OK(abilium_runtime_destroy(other.runtime));
}

static void bases_and_characters_travel_alone(Duel duel) {
  AbiliumRestore restore = ABILIUM_DEF(AbiliumRestore);
  AbiliumValue six = {sizeof six, ABILIUM_TYPE_INTEGER, 6, 0, 0, NULL};
  AbiliumSpawnDef def = mage_def("Blue", 0);
  AbiliumSnapshot taken;
  AbiliumSnapshotInfo info;
  AbiliumState hunger;
  uint8_t bytes[1024];
  size_t size;
  OK(abilium_damage(duel.runtime, duel.hero, 25, 0, 0));
  OK(abilium_snapshot_create_bases(duel.runtime, duel.hero, &taken));
  OK(abilium_snapshot_info(taken, INTO(info)));
  OK(abilium_snapshot_from_bytes(info.data, info.data_size, &restore.snapshot));
  OK(abilium_restore(duel.runtime, duel.foe, &restore, NULL));
  CHECK(value_of(duel.runtime, duel.foe, "Health") == 75);
  OK(abilium_snapshot_destroy(taken));
  OK(abilium_snapshot_destroy(restore.snapshot));

  def.has_id = true;
  AbiliumEntity person = spawn(duel.runtime, def);
  OK(abilium_set_state(duel.runtime, person, TAG("Hunger"), &six, 0, NULL));
  OK(abilium_capture_characters(duel.runtime, bytes, sizeof bytes, &size));
  OK(abilium_reset(duel.runtime, person));
  OK(abilium_state(duel.runtime, person, TAG("Hunger"), INTO(hunger)));
  CHECK(hunger.is_default);
  EXPECT(ABILIUM_INVALID_DATA, abilium_validate_characters(duel.runtime, bytes, size - 1));
  OK(abilium_restore_characters(duel.runtime, bytes, size));
  OK(abilium_state(duel.runtime, person, TAG("Hunger"), INTO(hunger)));
  CHECK(hunger.integer == 6);
}

static void a_rewind_undoes_everything(Duel duel) {
  AbiliumRuntime other = new_runtime();
  AbiliumCheckpoint before, after;
  AbiliumCheckpointInfo info;
  AbiliumPayload payloads[2];
  char text[4096];
  size_t count;
  OK(use(duel, "Arrow"));
  OK(use(duel, "Arrow"));
  OK(abilium_drain_payloads(duel.runtime, INTO(payloads[0]), 1, &count));
  uint64_t hash = hash_of(duel.runtime);
  OK(abilium_checkpoint_create(duel.runtime, &before));
  OK(abilium_drain_payloads(duel.runtime, INTO_EACH(payloads, count)));
  OK(abilium_damage(duel.runtime, duel.hero, 5, 0, 0));
  OK(abilium_despawn(duel.runtime, duel.foe));
  OK(abilium_step(duel.runtime, 10));
  OK(abilium_checkpoint_create(duel.runtime, &after));
  OK(abilium_checkpoint_info(after, INTO(info)));
  OK(abilium_checkpoint_difference(before, after, text, sizeof text, &count));
  CHECK(info.now == 10 && info.steps == 1 && strstr(text, "Health: 100 against 95"));
  OK(abilium_checkpoint_fields(after, text, sizeof text, &count));
  CHECK(strstr(text, "Health = 95") != NULL);

  EXPECT(ABILIUM_FOREIGN_CHECKPOINT, abilium_rewind(other, before));
  OK(abilium_rewind(duel.runtime, before));
  OK(abilium_drain_payloads(duel.runtime, INTO_EACH(payloads, count)));
  CHECK(count == 1 && hash_of(duel.runtime) == hash && value_of(duel.runtime, duel.foe, "Health") == 100);
  OK(abilium_checkpoint_destroy(before));
  OK(abilium_checkpoint_destroy(after));
  OK(abilium_runtime_destroy(other));
}

static void regions_stream_and_the_destroyed_stay_so(Duel duel) {
  AbiliumSpawnDef def = mage_def("Red", 0);
  AbiliumRegion regions[2];
  AbiliumEntityInfo info;
  AbiliumExport captured;
  size_t count;
  bool is_so;
  def.has_id = true;
  def.mode = ABILIUM_MODE_ONE_SHOT;
  OK(abilium_stable_id_from_path("Keep/Boss", &def.id));
  OK(abilium_region("Keep", &def.region));
  OK(abilium_damage(duel.runtime, spawn(duel.runtime, def), 60, 0, 0));
  OK(abilium_set_region(duel.runtime, duel.foe, def.region));
  OK(abilium_loaded_regions(duel.runtime, regions, COUNT(regions), &count));
  CHECK(count == 1 && regions[0] == def.region);
  uint64_t hash = hash_of(duel.runtime);
  OK(abilium_unload_region(duel.runtime, def.region, ABILIUM_ABSENCE_FROZEN, INTO(captured)));
  CHECK(captured.exported == 2 && hash_of(duel.runtime) != hash);

  AbiliumEntity boss = spawn(duel.runtime, def);
  OK(abilium_load_region(duel.runtime, def.region, NULL));
  OK(abilium_entity_info(duel.runtime, boss, INTO(info)));
  CHECK(hash_of(duel.runtime) == hash && info.mode == def.mode && info.region == def.region && info.id == def.id);
  OK(abilium_reset_region(duel.runtime, def.region, ABILIUM_MODE_PERSISTENT, &count));
  OK(abilium_destroy_entity(duel.runtime, boss));
  OK(abilium_is_destroyed(duel.runtime, def.id, &is_so));
  CHECK(is_so && count == 1);
  EXPECT(ABILIUM_DESTROYED, abilium_spawn(duel.runtime, &def, NULL));
  OK(abilium_forget(duel.runtime, def.id, NULL));
  CHECK(value_of(duel.runtime, spawn(duel.runtime, def), "Health") == 100);
}

static void a_late_record_is_reported(Duel duel) {
  AbiliumSpawnDef def = mage_def("Red", 0);
  AbiliumRuntime later = new_runtime();
  AbiliumRecord records[3];
  AbiliumImport report;
  AbiliumSave save;
  uint32_t format, game_version;
  size_t count;
  def.has_id = true;
  spawn(duel.runtime, def);
  OK(abilium_save_create(duel.runtime, &save, NULL, 0));
  OK(abilium_load(later, save, NULL, NULL));
  OK(abilium_last_import(later, &report));
  OK(abilium_import_versions(report, &format, &game_version));
  OK(abilium_import_list(report, INTO_EACH(records, count)));
  CHECK(format >= 2 && count == 3 && records[0].outcome == ABILIUM_RECORD_DEFERRED);
  OK(abilium_import_destroy(report));

  spawn(later, def);
  OK(abilium_step(later, 0));
  OK(abilium_take_import(later, &report));
  EXPECT(ABILIUM_NOT_FOUND, abilium_import_versions(report, &format, &game_version));
  OK(abilium_import_list(report, INTO_EACH(records, count)));
  CHECK(count == 1 && records[0].id == def.id && records[0].outcome == ABILIUM_RECORD_APPLIED);
  OK(abilium_import_destroy(report));
  OK(abilium_save_destroy(save));
  OK(abilium_runtime_destroy(later));
}

static void no_placed_ids_count_only_with_their_flag(Duel duel) {
  AbiliumSpawnDef def = mage_def("Red", 0);
  AbiliumSave save;
  def.has_id = true;
  spawn(duel.runtime, def);
  OK(abilium_save_create(duel.runtime, &save, NULL, 0));
  for (int way = 0; way < 5; way++) {
    AbiliumRuntime runtime = new_runtime();
    AbiliumLoadOptions options = ABILIUM_DEF(AbiliumLoadOptions);
    AbiliumStableId other = def.id + 1;
    AbiliumRecord records[3];
    AbiliumImport report;
    size_t count;
    options.placed_ids = way % 2 == 0 ? &other : NULL;
    options.has_placed_ids = way == 2 || way == 3;
    options.placed_id_count = way == 4;
    OK(abilium_load(runtime, save, &options, &report));
    OK(abilium_import_list(report, INTO_EACH(records, count)));
    CHECK(records[0].id == def.id && records[0].outcome == (way < 2 ? ABILIUM_RECORD_DEFERRED : ABILIUM_RECORD_MISSING));
    OK(abilium_import_destroy(report));
    OK(abilium_runtime_destroy(runtime));
  }
  OK(abilium_save_destroy(save));
}

// The host's side of a save: gold for each entity, by its index.
typedef struct Host {
  AbiliumRuntime runtime;
  int gold[4], hooks;
  const char *complaint;
} Host;

static const char *save_gold(void *user, AbiliumLinks links, AbiliumEntity entity, const void **data, size_t *size) {
  Host *host = user;
  (void)links;
  EXPECT(ABILIUM_IN_CALLBACK, abilium_step(host->runtime, 1));
  *data = &host->gold[abilium_entity_index(entity)];
  *size = sizeof(int);
  return host->complaint;
}

static void restore_gold(void *user, AbiliumLinks links, AbiliumEntity entity, uint32_t version, const void *data,
                         size_t size) {
  (void)links;
  CHECK(version == 1 && size == sizeof(int));
  memcpy(&((Host *)user)->gold[abilium_entity_index(entity)], data, size);
}

static void count_hook(void *user, AbiliumLinks links, AbiliumEntity entity) {
  ((Host *)user)->hooks += links != 0 && entity != 0;
}

static const char *move_up(void *user, uint32_t from, AbiliumSavedEntity *saved) {
  (void)user;
  saved->position.y += (float)from;
  saved->is_discarded = saved->position.x == 0;
  return same(saved->template_name, "Mage") ? NULL : "a stranger";
}

static AbiliumRuntime hosted(Host *host, uint32_t game_version, uint32_t gold_version) {
  AbiliumHostSection gold = {sizeof gold, "gold", gold_version, save_gold, NULL, restore_gold, host};
  AbiliumSaving saving = {sizeof saving, "Vale", game_version, 2, move_up, count_hook, count_hook, host, &gold, 1, false};
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  def.saving = &saving;
  memset(host, 0, sizeof *host);
  return host->runtime = runtime_with(def, allow, allow, NULL);
}

static void later_games_load(AbiliumSave save) {
  AbiliumLoadOptions options = ABILIUM_DEF(AbiliumLoadOptions);
  AbiliumRecord records[2];
  AbiliumImport report;
  AbiliumEntity entity;
  AbiliumEntityInfo info;
  Host host;
  size_t count;
  EXPECT(ABILIUM_WRONG_VERSION, abilium_load(hosted(&host, 1, 1), save, NULL, NULL));
  OK(abilium_runtime_destroy(host.runtime));

  options.is_all_or_nothing = true;
  EXPECT(ABILIUM_RESTORE_FAILED, abilium_load(hosted(&host, 2, 2), save, &options, &report));
  OK(abilium_import_list(report, INTO_EACH(records, count)));
  CHECK(count == 2 && records[0].outcome == ABILIUM_RECORD_VERSION_MISMATCH && strstr(records[0].message, "version 1"));
  OK(abilium_import_destroy(report));
  OK(abilium_runtime_destroy(host.runtime));

  OK(abilium_load(hosted(&host, 4, 1), save, NULL, NULL));
  OK(abilium_entities(host.runtime, &entity, 1, &count));
  OK(abilium_entity_info(host.runtime, entity, INTO(info)));
  CHECK(count == 1 && info.position.y == 2 + 3 && host.gold[abilium_entity_index(entity)] == 12);
  OK(abilium_runtime_destroy(host.runtime));
}

static void a_world_goes_through_bytes_and_a_folder(Duel unnamed) {
  Host host, later;
  Duel duel = duel_in(hosted(&host, 2, 1));
  AbiliumSave save, decoded, opened;
  AbiliumSaveInfo info;
  AbiliumImport report;
  const void *data;
  size_t size;
  host.gold[abilium_entity_index(duel.foe)] = 12;
  host.complaint = "the purse is open";
  OK(use(duel, "Fireball"));
  EXPECT(ABILIUM_CALLBACK_FAILED, abilium_save_create(duel.runtime, &save, NULL, 0));
  CHECK(error_says(host.complaint));
  host.complaint = NULL;
  OK(abilium_save_create(duel.runtime, &save, NULL, 0));
  OK(abilium_save_bytes(save, &data, &size));
  EXPECT(ABILIUM_INVALID_DATA, abilium_save_from_bytes(data, size / 2, &decoded));
  OK(abilium_save_from_bytes(data, size, &decoded));
  EXPECT(ABILIUM_SYSTEM_ERROR, abilium_save_from_folder("no-such-slot", &opened));
  OK(abilium_save_flush(decoded, "slot", NULL));
  OK(abilium_save_from_folder("slot", &opened));
  OK(abilium_save_info(opened, INTO(info)));
  CHECK(same(info.world_name, "Vale") && info.game_version == 2);

  EXPECT(ABILIUM_WRONG_WORLD, abilium_load(unnamed.runtime, opened, NULL, &report));
  refused_with(ABILIUM_WRONG_WORLD, "Vale");
  OK(abilium_import_list(report, NULL, 0, 0, &size));
  CHECK(report == 0 && size == 0);
  OK(abilium_load(hosted(&later, 2, 1), opened, NULL, NULL));
  CHECK(hash_of(later.runtime) == hash_of(duel.runtime) && later.hooks == 4 && later.gold[0] + later.gold[1] == 12);
  later_games_load(opened);
  OK(abilium_save_destroy(save));
  OK(abilium_save_destroy(decoded));
  OK(abilium_save_destroy(opened));
  OK(abilium_runtime_destroy(duel.runtime));
  OK(abilium_runtime_destroy(later.runtime));
}

static void a_menu_reads_the_hosts_data_alone(Duel duel) {
  static const uint8_t too_much[65537] = {0};
  AbiliumSave plain, titled;
  uint8_t title[8];
  const void *data;
  size_t size, count;
  OK(abilium_save_create(duel.runtime, &plain, NULL, 0));
  EXPECT(ABILIUM_OUT_OF_BOUNDS, abilium_save_with_host_data(plain, too_much, sizeof too_much, &titled));
  OK(abilium_save_with_host_data(plain, "Tuesday", 8, &titled));
  OK(abilium_save_host_data(plain, title, sizeof title, &count));
  CHECK(count == 0);
  OK(abilium_save_destroy(plain));
  OK(abilium_save_host_data(titled, title, sizeof title, &count));
  CHECK(count == 8 && same((const char *)title, "Tuesday"));

  OK(abilium_save_flush(titled, "titled-slot", NULL));
  EXPECT(ABILIUM_SYSTEM_ERROR, abilium_host_data_from_folder("no-such-slot", title, sizeof title, &count));
  title[0] = 0;
  OK(abilium_host_data_from_folder("titled-slot", title, sizeof title, &count));
  CHECK(count == 8 && same((const char *)title, "Tuesday"));

  OK(abilium_save_bytes(titled, &data, &size));
  CHECK(size > 136);
  EXPECT(ABILIUM_INVALID_DATA, abilium_host_data_from_bytes(data, 40, title, sizeof title, &count));
  title[0] = 0;
  OK(abilium_host_data_from_bytes(data, 136, title, sizeof title, &count));
  CHECK(count == 8 && same((const char *)title, "Tuesday"));
  OK(abilium_save_destroy(titled));
}

int main(void) {
  void (*const tests[])(Duel) = {a_snapshot_carries_a_cast, bases_and_characters_travel_alone, a_rewind_undoes_everything,
                                 regions_stream_and_the_destroyed_stay_so, no_placed_ids_count_only_with_their_flag,
                                 a_late_record_is_reported, a_world_goes_through_bytes_and_a_folder,
                                 a_menu_reads_the_hosts_data_alone};
  load_pack();
  for (size_t i = 0; i < COUNT(tests); i++) {
    Duel duel = duel_in(new_runtime());
    tests[i](duel);
    OK(abilium_runtime_destroy(duel.runtime));
  }
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
