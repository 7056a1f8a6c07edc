// Extensions read through their view, and can do nothing else to their runtime.
#include "harness.h"

static Duel duel;
static AbiliumView kept_view;

static void try_to_meddle(AbiliumView view) {
  AbiliumCommand command = command_of(ABILIUM_COMMAND_KILL, duel.foe, 0);
  double value;
  EXPECT(ABILIUM_IN_CALLBACK, abilium_kill(duel.runtime, duel.foe, 0));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_kill(view, duel.foe, 0));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_step(duel.runtime, 1));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_push(duel.runtime, &command, 1, NULL, NULL));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_value(duel.runtime, duel.foe, ATTRIBUTE("Mana"), &value));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_runtime_destroy(duel.runtime));
}

static const char *needs_level(void *calls, AbiliumView view, const AbiliumAttempt *attempt) {
  AbiliumPlan plan = ABILIUM_DEF(AbiliumPlan);
  double level;
  ++*(int *)calls;
  kept_view = view;
  CHECK(attempt->size == sizeof *attempt && attempt->source == duel.hero && attempt->target == duel.foe);
  CHECK(attempt->ability == ABILITY("Smite") && value_of(view, attempt->target, "Health") == 100);
  try_to_meddle(view);
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_set_plan(view, &plan));
  OK(abilium_attempt_parameter(view, LEVEL, &level));
  return level < 5 ? "too junior" : NULL;
}

static const char *plan_or_provide(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  const AbiliumEntity offered[] = {duel.foe, 0, duel.foe, attempt->source};
  AbiliumId rage = EFFECT("Rage"), burn = EFFECT("Burn");
  AbiliumParameter level = {LEVEL, 100};
  AbiliumPlan plan = {sizeof plan, true, &rage, 1, &burn, 1, &level, 1};
  (void)user;
  OK(attempt->ability ? abilium_set_plan(view, &plan) : abilium_offer_targets(view, offered, COUNT(offered)));
  return NULL;
}

static void extensions_decide(void) {
  int calls = 0;
  duel = duel_in(runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), needs_level, plan_or_provide, &calls));
  AbiliumActivation smite = aimed("Smite", duel.foe);
  AbiliumParameter level = {LEVEL, 9};
  AbiliumRefusal why;
  AbiliumOutcome outcome;
  AbiliumEntity found[4];
  AbiliumTime now;
  size_t count;
  EXPECT(ABILIUM_POLICY_REFUSED, abilium_can_activate(duel.runtime, duel.hero, &smite));
  OK(abilium_last_refusal(INTO(why)));
  CHECK(calls == 1 && same(why.reason, "too junior") && error_says("Sight"));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_now(kept_view, &now));

  smite.parameters = &level;
  smite.parameter_count = 1;
  OK(abilium_activate(duel.runtime, duel.hero, &smite, INTO(outcome)));
  CHECK(outcome.instance_count == 2 && outcome.instances[0].holder == duel.hero && outcome.instances[1].holder == duel.foe);
  CHECK(value_of(duel.runtime, duel.hero, "Power") == 20 && value_of(duel.runtime, duel.foe, "Health") == 100);

  OK(abilium_provide_targets(duel.runtime, "picker", duel.hero, found, COUNT(found), &count));
  CHECK(count == 2 && found[0] == duel.foe && found[1] == duel.hero);
  EXPECT(ABILIUM_UNKNOWN_PROVIDER, abilium_provide_targets(duel.runtime, "other", duel.hero, found, 1, &count));
  OK(abilium_runtime_destroy(duel.runtime));
}

static const char *asks_itself(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  AbiliumActivation again = aimed("Smite", attempt->target);
  (void)user;
  return abilium_can_activate(view, attempt->source, &again) == ABILIUM_OK ? NULL : "it went round";
}

static void read_many(void *calls, AbiliumView view) {
  ++*(int *)calls;
  CHECK(value_of(view, duel.hero, "Mana") == 100);
  try_to_meddle(view);
}

static void phase_ended(void *next, AbiliumPhase phase) {
  CHECK(phase == (*(AbiliumPhase *)next)++);
  try_to_meddle(duel.runtime);
}

static void other_callbacks_are_fenced_too(void) {
  AbiliumPhase next = ABILIUM_PHASE_TIMED;
  uint64_t steps;
  int calls = 0;
  duel = duel_in(runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), asks_itself, allow, NULL));
  EXPECT(ABILIUM_POLICY_REFUSED, use(duel, "Smite"));
  OK(abilium_with_view(duel.runtime, read_many, &calls));
  OK(abilium_step_in_phases(duel.runtime, 1, phase_ended, &next));
  OK(abilium_steps(duel.runtime, &steps));
  CHECK(calls == 1 && next == ABILIUM_PHASE_ABILITIES + 1 && steps == 1);
  OK(abilium_runtime_destroy(duel.runtime));
}

int main(void) {
  load_pack();
  extensions_decide();
  other_callbacks_are_fenced_too();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
