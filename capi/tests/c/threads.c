// What one thread does cannot free what another is using.
#define _POSIX_C_SOURCE 200809L
#include "harness.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>

static Duel duel;
static sem_t entered;

static const char *dawdle(void *has_finished, AbiliumView view, const AbiliumAttempt *attempt) {
  const struct timespec pause = {0, 100000000};
  CHECK(sem_post(&entered) == 0);
  nanosleep(&pause, NULL);
  *(bool *)has_finished = value_of(view, attempt->target, "Health") == 100;
  return NULL;
}

static void *smite(void *unused) {
  OK(use(duel, "Smite"));
  return unused;
}

static void destroying_waits_for_calls(void) {
  bool has_finished = false;
  pthread_t thread;
  duel = duel_in(runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), dawdle, allow, &has_finished));
  CHECK(sem_init(&entered, 0, 0) == 0 && pthread_create(&thread, NULL, smite, NULL) == 0);
  CHECK(sem_wait(&entered) == 0);
  OK(abilium_runtime_destroy(duel.runtime));
  CHECK(has_finished);
  CHECK(pthread_join(thread, NULL) == 0 && sem_destroy(&entered) == 0);
}

static void destroy_other(void *other, AbiliumView view) {
  (void)view;
  EXPECT(ABILIUM_IN_CALLBACK, abilium_runtime_destroy(*(AbiliumRuntime *)other));
  OK(abilium_runtime_destroy(0));
}

static void no_callback_may_wait_for_a_runtime(void) {
  AbiliumRuntime runtime = new_runtime(), other = new_runtime();
  OK(abilium_with_view(runtime, destroy_other, &other));
  OK(abilium_runtime_destroy(other));
  OK(abilium_runtime_destroy(runtime));
}

typedef struct Results {
  AbiliumOutcome outcome;
  const double *lets;
} Results;

// The preview's `lets` and the outcome's instances both tell which way round it was.
static Results mark(AbiliumEntity source, AbiliumEntity target, double level) {
  AbiliumActivation activation = aimed("Mark", target);
  AbiliumParameter parameter = {LEVEL, level};
  AbiliumEvent events[8];
  Results results = {{0}, NULL};
  size_t count;
  activation.parameters = &parameter;
  activation.parameter_count = 1;
  OK(abilium_preview(duel.runtime, source, &activation, INTO_EACH(events, count)));
  while (!results.lets && count > 0) results.lets = events[--count].lets;
  OK(abilium_activate(duel.runtime, source, &activation, INTO(results.outcome)));
  CHECK(results.lets && results.lets[0] == level && results.outcome.instances[0].holder == target);
  return results;
}

static void *mark_back(void *unused) {
  mark(duel.foe, duel.hero, 2);
  return unused;
}

static void results_belong_to_their_thread(void) {
  pthread_t thread;
  load_toml("parameters = ['Level']\n"
            "attributes.Health = { default = 100, min = 0 }\n"
            "death.health = 'Health'\n"
            "effects.Hit = { let = { Force = 'param.Level' }, damage = 'Force' }\n"
            "effects.Marked.duration = 5\n"
            "abilities.Mark.target = ['Hit', 'Marked']\n"
            "templates.Mage.abilities = ['Mark']\n");
  duel = duel_in(new_runtime());
  Results mine = mark(duel.hero, duel.foe, 1);
  CHECK(pthread_create(&thread, NULL, mark_back, NULL) == 0 && pthread_join(thread, NULL) == 0);
  OK(abilium_runtime_destroy(duel.runtime));
  CHECK(mine.lets[0] == 1 && mine.outcome.instances[0].holder == duel.foe);
}

int main(void) {
  load_pack();
  destroying_waits_for_calls();
  no_callback_may_wait_for_a_runtime();
  results_belong_to_their_thread();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
