// A migrator edits the host's sections.
#include "harness.h"

typedef struct Shelf {
  const char *text;
  char restored[16];
  int restores;
} Shelf;

static Shelf purse = {"12 gold", "", 0}, wallet = {"", "", 0}, motto = {"Onwards!", "", 0};
static AbiliumSavedSections kept;

static const char *save_text(void *shelf, AbiliumLinks links, AbiliumEntity entity, const void **data, size_t *size) {
  (void)links, (void)entity;
  *data = ((Shelf *)shelf)->text;
  *size = strlen(*data);
  return NULL;
}

static void restore_text(void *user, AbiliumLinks links, AbiliumEntity entity, uint32_t version, const void *data,
                         size_t size) {
  Shelf *shelf = user;
  (void)links, (void)entity;
  CHECK(version == 2 && size < sizeof shelf->restored);
  memcpy(shelf->restored, data, size);
  shelf->restores++;
}

// The purse becomes the wallet, and the motto loses its last letter.
static const char *migrate(void *user, uint32_t from, AbiliumSavedEntity *saved) {
  AbiliumSavedSection old[4];
  size_t count;
  (void)user, (void)from;
  kept = saved->sections;
  EXPECT(ABILIUM_SHORT_BUFFER, abilium_saved_sections_list(kept, old, sizeof old[0], 1, &count));
  EXPECT(ABILIUM_NULL_POINTER, abilium_saved_sections_set(kept, "motto", 2, NULL, 1));
  EXPECT(ABILIUM_NULL_POINTER, abilium_saved_sections_remove(kept, NULL));
  OK(abilium_saved_sections_list(kept, INTO_EACH(old, count)));
  CHECK(count == 2);
  for (const AbiliumSavedSection *it = old; it < old + count; it++) {
    CHECK(it->version == 1);
    if (same(it->name, "purse")) {
      OK(abilium_saved_sections_set(kept, "wallet", 2, it->data, it->data_size));
      OK(abilium_saved_sections_remove(kept, it->name));
    } else {
      OK(abilium_saved_sections_set(kept, it->name, 2, it->data, it->data_size - 1));
    }
  }
  return NULL;
}

static AbiliumRuntime game_of(uint32_t version) {
  const AbiliumHostSection sections[] = {
      {sizeof sections[0], "purse", version, save_text, NULL, restore_text, &purse},
      {sizeof sections[0], "motto", version, save_text, NULL, restore_text, &motto},
      {sizeof sections[0], "wallet", version, save_text, NULL, restore_text, &wallet},
  };
  AbiliumSaving saving = ABILIUM_DEF(AbiliumSaving);
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  saving.game_version = version, saving.oldest_version = 1, saving.migrate = migrate;
  saving.sections = sections, saving.section_count = 1 + version;
  def.saving = &saving;
  return runtime_with(def, allow, allow, NULL);
}

int main(void) {
  AbiliumLoadOptions options = ABILIUM_DEF(AbiliumLoadOptions);
  AbiliumRuntime old, today;
  AbiliumSave save;
  load_pack();
  old = game_of(1), today = game_of(2);
  spawn(old, mage_def("Red", 0));
  OK(abilium_save_create(old, &save, NULL, 0));
  options.is_all_or_nothing = true;
  OK(abilium_load(today, save, &options, NULL));
  CHECK(same(wallet.restored, "12 gold") && same(motto.restored, "Onwards") && purse.restores == 0);
  EXPECT(ABILIUM_STALE_HANDLE, abilium_saved_sections_remove(kept, "motto"));
  OK(abilium_save_destroy(save));
  OK(abilium_runtime_destroy(old));
  OK(abilium_runtime_destroy(today));
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
