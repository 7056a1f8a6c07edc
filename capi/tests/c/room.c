// A boss with the most room, and a snapshot of it that a smaller template cannot hold.
#include "harness.h"

static AbiliumEntity spawn_of(AbiliumRuntime runtime, const char *name) {
  AbiliumSpawnDef def = ABILIUM_DEF(AbiliumSpawnDef);
  def.template_id = id_of(ABILIUM_KIND_TEMPLATE, name);
  return spawn(runtime, def);
}

int main(void) {
  static AbiliumActiveEffect held[1024];
  static AbiliumFinding findings[1024];
  AbiliumRestore restore = ABILIUM_DEF(AbiliumRestore);
  AbiliumApplication rot = ABILIUM_DEF(AbiliumApplication);
  AbiliumCheckpoint checkpoint;
  AbiliumReport report;
  size_t count;
  load_pack();
  load_toml("death.health = 'Health'\n"
            "attributes.Health = { default = 5000, min = 0 }\n"
            "effects.Rot = { duration = 2, period = 1, pulse.damage = 1 }\n"
            "templates = { Boss.room.instances = 1024, Minion = {} }\n");
  AbiliumRuntime runtime = new_runtime();
  AbiliumEntity boss = spawn_of(runtime, "Boss"), minion = spawn_of(runtime, "Minion");
  rot.effect = EFFECT("Rot");
  for (size_t number = 0; number < COUNT(held); number++) {
    OK(abilium_apply(runtime, boss, &rot, NULL));
  }
  EXPECT(ABILIUM_EFFECT_CAPACITY, abilium_apply(runtime, boss, &rot, NULL));
  OK(abilium_effects(runtime, boss, INTO_EACH(held, count)));
  CHECK(count == 1024 && held[1023].remaining == 2 * ABILIUM_SECOND);

  uint64_t hash = hash_of(runtime);
  OK(abilium_checkpoint_create(runtime, &checkpoint));
  OK(abilium_step(runtime, 2 * ABILIUM_SECOND));
  CHECK(value_of(runtime, boss, "Health") == 5000 - 2 * 1024);
  OK(abilium_rewind(runtime, checkpoint));
  CHECK(hash_of(runtime) == hash);

  OK(abilium_snapshot_create(runtime, boss, NULL, NULL, &restore.snapshot));
  EXPECT(ABILIUM_RESTORE_FAILED, abilium_restore(runtime, minion, &restore, NULL));
  restore.reconciles = true;
  OK(abilium_restore(runtime, minion, &restore, &report));
  OK(abilium_report_list(report, INTO_EACH(findings, count)));
  CHECK(count == 1024 - 16 && findings[0].fault == ABILIUM_FAULT_OVER_CAPACITY);

  OK(abilium_report_destroy(report));
  OK(abilium_snapshot_destroy(restore.snapshot));
  OK(abilium_checkpoint_destroy(checkpoint));
  OK(abilium_runtime_destroy(runtime));
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
