// What the C tests share: checks, and a runtime of the test pack that is addressed by names.
#ifndef HARNESS_H
#define HARNESS_H

#include <abilium.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) check((holds), #holds, __FILE__, __LINE__)
#define EXPECT(status, call) expect((status), (call), #call, __FILE__, __LINE__)
#define OK(call) EXPECT(ABILIUM_OK, call)
#define COUNT(array) (sizeof(array) / sizeof(array)[0])
// The arguments for an output struct, and for an array of them.
#define INTO(out) &(out), sizeof(out)
#define INTO_EACH(array, count) (array), sizeof(array)[0], COUNT(array), &(count)

#define ATTRIBUTE(name) id_of(ABILIUM_KIND_ATTRIBUTE, name)
#define TAG(name) id_of(ABILIUM_KIND_TAG, name)
#define EFFECT(name) id_of(ABILIUM_KIND_EFFECT, name)
#define ABILITY(name) id_of(ABILIUM_KIND_ABILITY, name)
#define LEVEL id_of(ABILIUM_KIND_PARAMETER, "Level")

static AbiliumCatalog catalog;

static inline void check(bool holds, const char *what, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
    exit(1);
  }
}

static inline void expect(AbiliumStatus wanted, AbiliumStatus got, const char *what, const char *file, int line) {
  if (got != wanted) {
    fprintf(stderr, "%s:%d: %s\n  gave %s, not %s (%s)\n", file, line, what, abilium_status_name(got),
            abilium_status_name(wanted), abilium_last_error());
    exit(1);
  }
}

static inline bool same(const char *text, const char *other) { return text && strcmp(text, other) == 0; }

static inline bool error_says(const char *words) { return strstr(abilium_last_error(), words) != NULL; }

static inline void load_pack(void) {
  AbiliumCatalogDef def = ABILIUM_DEF(AbiliumCatalogDef);
  def.path = PACK_PATH;
  OK(abilium_catalog_create(&def, &catalog, NULL));
}

// Uses other content from here on.
static inline void load_toml(const char *toml) {
  AbiliumCatalogDef def = ABILIUM_DEF(AbiliumCatalogDef);
  def.toml = toml;
  OK(abilium_catalog_destroy(catalog));
  OK(abilium_catalog_create(&def, &catalog, NULL));
}

static inline AbiliumId id_of(AbiliumKind kind, const char *name) {
  AbiliumId id;
  OK(abilium_catalog_id(catalog, kind, name, &id));
  return id;
}

static inline const char *allow(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  (void)user, (void)view, (void)attempt;
  return NULL;
}

// Completes `def` with the pack, one thread unless it says otherwise, and the pack's two extensions.
// The provider "Picker" is the same callback as the plan.
static inline AbiliumRuntime runtime_with(AbiliumRuntimeDef def, AbiliumExtensionFn sight,
                                          AbiliumExtensionFn plan, void *user) {
  const AbiliumExtension extensions[] = {
      {sizeof(AbiliumExtension), ABILIUM_EXTENSION_POLICY, "Sight", sight, user},
      {sizeof(AbiliumExtension), ABILIUM_EXTENSION_PLAN, "Finisher", plan, user},
      {sizeof(AbiliumExtension), ABILIUM_EXTENSION_PROVIDER, "Picker", plan, user},
  };
  AbiliumRuntime runtime;
  def.catalog = catalog;
  def.threads = def.threads ? def.threads : 1;
  def.extensions = extensions;
  def.extension_count = COUNT(extensions);
  OK(abilium_runtime_create(&def, &runtime));
  return runtime;
}

static inline AbiliumRuntime new_runtime(void) {
  return runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), allow, allow, NULL);
}

static inline AbiliumSpawnDef mage_def(const char *team, float x) {
  AbiliumSpawnDef def = ABILIUM_DEF(AbiliumSpawnDef);
  def.template_id = id_of(ABILIUM_KIND_TEMPLATE, "Mage");
  def.position.x = x;
  def.has_team = true;
  OK(abilium_team(team, &def.team));
  return def;
}

static inline AbiliumEntity spawn(AbiliumRuntime runtime, AbiliumSpawnDef def) {
  AbiliumEntity entity;
  OK(abilium_spawn(runtime, &def, &entity));
  return entity;
}

// A runtime with two mages on different teams, one unit apart.
typedef struct Duel {
  AbiliumRuntime runtime;
  AbiliumEntity hero, foe;
} Duel;

static inline Duel duel_in(AbiliumRuntime runtime) {
  Duel duel = {runtime, 0, 0};
  duel.hero = spawn(runtime, mage_def("Blue", 0));
  duel.foe = spawn(runtime, mage_def("Red", 1));
  return duel;
}

static inline AbiliumActivation aimed(const char *ability, AbiliumEntity target) {
  AbiliumActivation activation = ABILIUM_DEF(AbiliumActivation);
  activation.ability = ABILITY(ability);
  activation.target = target;
  return activation;
}

static inline AbiliumStatus use(Duel duel, const char *ability) {
  AbiliumActivation activation = aimed(ability, duel.foe);
  return abilium_activate(duel.runtime, duel.hero, &activation, NULL, 0);
}

static inline AbiliumCommand command_of(AbiliumCommandKind kind, AbiliumEntity entity, AbiliumId id) {
  AbiliumCommand command = ABILIUM_DEF(AbiliumCommand);
  command.kind = kind;
  command.entity = entity;
  command.id = id;
  return command;
}

static inline double value_of(AbiliumView view, AbiliumEntity entity, const char *attribute) {
  double value;
  OK(abilium_value(view, entity, ATTRIBUTE(attribute), &value));
  return value;
}

static inline uint64_t hash_of(AbiliumRuntime runtime) {
  uint64_t hash;
  OK(abilium_check_invariants(runtime));
  OK(abilium_state_hash(runtime, &hash));
  return hash;
}

#endif
