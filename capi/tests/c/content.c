// Loading content, its diagnostics, and facts about it.
#include "harness.h"

static void errors_come_as_data(void) {
  AbiliumCatalogDef def = ABILIUM_DEF(AbiliumCatalogDef);
  AbiliumCatalog loaded = 1;
  AbiliumDiagnostics diagnostics;
  AbiliumDiagnostic found[4];
  size_t count;
  def.toml = "[abilities.Blink]\ncooldwn = 6";
  EXPECT(ABILIUM_INVALID_CONTENT, abilium_catalog_create(&def, &loaded, &diagnostics));
  CHECK(loaded == 0 && error_says("cooldwn"));
  OK(abilium_diagnostics_list(diagnostics, INTO_EACH(found, count)));
  CHECK(count == 1 && found[0].is_error && found[0].line == 2 && found[0].column == 1);
  CHECK(same(found[0].suggestion, "cooldown") && strstr(found[0].rendered, found[0].message));
  OK(abilium_diagnostics_destroy(diagnostics));

  def.toml_size = strlen("[abilities.Blink]");
  OK(abilium_catalog_create(&def, &loaded, NULL));
  OK(abilium_catalog_destroy(loaded));
}

static bool read_packed(void *calls, const char *path, const void **data, size_t *size) {
  const char *text = same(path, "main.toml") ? "include = ['tags.toml']" : same(path, "tags.toml") ? "tags = ['Packed']" : NULL;
  ++*(int *)calls;
  *data = text;
  *size = text ? strlen(text) : 0;
  return text != NULL;
}

static void files_can_come_from_the_host(void) {
  AbiliumCatalogDef def = ABILIUM_DEF(AbiliumCatalogDef);
  AbiliumCatalog loaded;
  AbiliumId tag;
  const char *name;
  int calls = 0;
  def.path = "main.toml";
  def.read = read_packed;
  def.user = &calls;
  OK(abilium_catalog_create(&def, &loaded, NULL));
  OK(abilium_catalog_id(loaded, ABILIUM_KIND_TAG, "packed", &tag));
  CHECK(calls == 2);
  EXPECT(ABILIUM_FOREIGN_ID, abilium_catalog_name(catalog, tag, &name));
  OK(abilium_catalog_destroy(loaded));
  def.path = "absent.toml";
  EXPECT(ABILIUM_INVALID_CONTENT, abilium_catalog_create(&def, &loaded, NULL));
}

static void names_and_ids_go_both_ways(void) {
  const char *firsts[] = {"Health", "Allegiance", NULL,    "Fire",   "Burn",    "Arrow",
                          "Global", "Crate",      "Level", "Person", "Finisher"};
  for (AbiliumKind kind = 0; kind < COUNT(firsts); kind++) {
    AbiliumId ids[32];
    const char *name;
    size_t count;
    OK(abilium_catalog_ids(catalog, kind, ids, COUNT(ids), &count));
    CHECK((count == 0) == (firsts[kind] == NULL));
    if (count == 0) continue;
    OK(abilium_catalog_name(catalog, ids[0], &name));
    CHECK(same(name, firsts[kind]) && id_of(kind, name) == ids[0]);
  }
  AbiliumId id;
  EXPECT(ABILIUM_UNKNOWN_NAME, abilium_catalog_id(catalog, ABILIUM_KIND_ABILITY, "Firebal", &id));
  CHECK(error_says("did you mean `Fireball`"));
}

static void facts_describe_definitions(void) {
  AbiliumAbilityInfo ability;
  AbiliumTemplateInfo mage;
  AbiliumId ids[8], template_id = id_of(ABILIUM_KIND_TEMPLATE, "Mage");
  const char *names[2];
  size_t count;
  OK(abilium_catalog_ability(catalog, ABILITY("Strike"), INTO(ability)));
  CHECK(ability.range == 6 && ability.affects == ABILIUM_AFFECTS_FOES && ability.intent == -1 && ability.needs_target);
  OK(abilium_catalog_ability(catalog, ABILITY("Arrow"), INTO(ability)));
  CHECK(isinf(ability.range) && isnan(ability.area_radius) && ability.max_charges == 2 && ability.is_host_delivered);
  CHECK(ability.group == 0);
  OK(abilium_catalog_ability(catalog, ABILITY("Fireball"), INTO(ability)));
  CHECK(ability.group == id_of(ABILIUM_KIND_GROUP, "Global"));
  OK(abilium_catalog_template(catalog, template_id, INTO(mage)));
  OK(abilium_catalog_team_name(catalog, mage.team, names));
  CHECK(same(names[0], "Blue") && mage.profile == id_of(ABILIUM_KIND_PROFILE, "Person"));
  OK(abilium_catalog_template_abilities(catalog, template_id, ids, COUNT(ids), &count));
  CHECK(count == 5 && ids[1] == ABILITY("Fireball"));
  OK(abilium_catalog_health(catalog, ids));
  CHECK(ids[0] == ATTRIBUTE("Health"));
  OK(abilium_catalog_let_names(catalog, EFFECT("Hit"), false, names, COUNT(names), &count));
  CHECK(count == 1 && same(names[0], "Roll"));
}

static void meta_is_reached_by_paths(void) {
  AbiliumMeta meta;
  AbiliumId strike = ABILITY("Strike");
  OK(abilium_catalog_meta(catalog, strike, "", INTO(meta)));
  CHECK(meta.type == ABILIUM_TYPE_TABLE && meta.count == 2);
  OK(abilium_catalog_meta(catalog, strike, "0", INTO(meta)));
  CHECK(same(meta.key, "icon") && same(meta.text, "sword.png"));
  OK(abilium_catalog_meta(catalog, strike, "sounds.1", INTO(meta)));
  CHECK(meta.type == ABILIUM_TYPE_FLOAT && meta.number == 4.5);
  EXPECT(ABILIUM_NOT_FOUND, abilium_catalog_meta(catalog, strike, "sounds.2", INTO(meta)));
  EXPECT(ABILIUM_NOT_FOUND, abilium_catalog_meta(catalog, ABILITY("Arrow"), "", INTO(meta)));
}

int main(void) {
  CHECK(same(abilium_version(), VERSION));
  load_pack();
  errors_come_as_data();
  files_can_come_from_the_host();
  names_and_ids_go_both_ways();
  facts_describe_definitions();
  meta_is_reached_by_paths();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
