// Times `abilium_value` in a world of one archetype and in one of several, for each shared library
// that is named. Naming two builds compares them in one run.
#define _POSIX_C_SOURCE 200809L
#include <abilium.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define UNITS 100000
#define SAMPLES 15
#define CALL(name, ...) must(((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__), #name)

static const char *const PACK =
    "attributes = { Health.default = 100, Armor = { domain = 'combat', default = 5 } }\n"
    "[templates]\n"
    "A = {}\n"
    "B.without = ['abilities']\n"
    "C.without = ['effects']\n"
    "D.without = ['abilities', 'effects']\n"
    "E.regen = [{ attribute = 'Health', amount = 1, every = 1 }]\n"
    "F = { without = ['abilities'], regen = [{ attribute = 'Health', amount = 1, every = 1 }] }\n"
    "G = { without = ['effects'], regen = [{ attribute = 'Health', amount = 1, every = 1 }] }\n";

static void must(AbiliumStatus status, const char *call) {
  if (status != ABILIUM_OK) {
    fprintf(stderr, "%s failed with %d\n", call, (int)status);
    exit(1);
  }
}

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_read_ns(void *library, int templates) {
  static AbiliumEntity units[UNITS];
  AbiliumCatalog catalog;
  AbiliumCatalogDef content = ABILIUM_DEF(AbiliumCatalogDef);
  content.toml = PACK;
  CALL(abilium_catalog_create, &content, &catalog, NULL);

  AbiliumRuntime runtime;
  AbiliumRuntimeDef options = ABILIUM_DEF(AbiliumRuntimeDef);
  options.catalog = catalog;
  CALL(abilium_runtime_create, &options, &runtime);
  for (int i = 0; i < UNITS; i++) {
    const char name[] = {(char)('A' + i % templates), 0};
    AbiliumSpawnDef spawn = ABILIUM_DEF(AbiliumSpawnDef);
    CALL(abilium_catalog_id, catalog, ABILIUM_KIND_TEMPLATE, name, &spawn.template_id);
    CALL(abilium_spawn, runtime, &spawn, &units[i]);
  }

  AbiliumId health;
  CALL(abilium_catalog_id, catalog, ABILIUM_KIND_ATTRIBUTE, "Health", &health);
  __typeof__(abilium_value) *read = (__typeof__(abilium_value) *)dlsym(library, "abilium_value");
  double samples[SAMPLES], value;
  for (int sample = 0; sample < SAMPLES; sample++) {
    double began = now_ns();
    for (int i = 0; i < UNITS; i++) must(read(runtime, units[i], health, &value), "abilium_value");
    samples[sample] = (now_ns() - began) / UNITS;
  }
  CALL(abilium_runtime_destroy, runtime);
  CALL(abilium_catalog_destroy, catalog);
  qsort(samples, SAMPLES, sizeof samples[0], ascending);
  return samples[SAMPLES / 2];
}

int main(int count, char **paths) {
  for (int i = 1; i < count; i++) {
    void *library = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL);
    if (!library) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    double one = median_read_ns(library, 1), seven = median_read_ns(library, 7);
    printf("%6.1f ns in 1 archetype, %6.1f ns in 7: %s\n", one, seven, paths[i]);
  }
  return 0;
}
