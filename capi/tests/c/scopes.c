// Scopes that begin and end without a callback.
#define _POSIX_C_SOURCE 200809L
#include "harness.h"

#include <pthread.h>
#include <time.h>

static Duel duel;

static const char *escape(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  (void)user;
  CHECK(value_of(view, attempt->source, "Health") == 100);
  EXPECT(ABILIUM_IN_CALLBACK, abilium_end_scope(duel.runtime));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_begin_reading(duel.runtime));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_step(duel.runtime, 1));
  return NULL;
}

static void *hurt(void *unused) {
  OK(abilium_damage(duel.runtime, duel.foe, 10, 0, 0));
  return unused;
}

static void *look(void *health) {
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_end_scope(duel.runtime));
  *(double *)health = value_of(duel.runtime, duel.foe, "Health");
  return NULL;
}

static void *forget_to_end(void *unused) {
  OK(abilium_begin_changing(duel.runtime));
  return unused;
}

static void *destroy(void *unused) {
  OK(abilium_runtime_destroy(duel.runtime));
  return unused;
}

static pthread_t launch(void *(*body)(void *), void *argument) {
  const struct timespec head_start = {0, 100000000};
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, body, argument) == 0);
  nanosleep(&head_start, NULL);
  return thread;
}

static void a_reader_sees_one_state(void) {
  const AbiliumActivation smite = aimed("Smite", duel.foe);
  AbiliumCommand command = command_of(ABILIUM_COMMAND_DAMAGE, duel.foe, 0);
  pthread_t writer;
  double health = 0;
  command.amount = 1;
  OK(abilium_begin_reading(duel.runtime));
  CHECK(pthread_join(launch(look, &health), NULL) == 0 && health == 100);
  writer = launch(hurt, NULL);
  CHECK(value_of(duel.runtime, duel.foe, "Health") == 100);
  OK(abilium_can_activate(duel.runtime, duel.hero, &smite));
  OK(abilium_push(duel.runtime, &command, 1, NULL, NULL));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_step(duel.runtime, 1));
  OK(abilium_end_scope(duel.runtime));
  CHECK(pthread_join(writer, NULL) == 0);
  OK(abilium_step(duel.runtime, 1));
  CHECK(value_of(duel.runtime, duel.foe, "Health") == 89);
}

static void others_see_all_of_a_changing_scope_or_none(void) {
  pthread_t reader;
  double health = 0;
  OK(abilium_begin_changing(duel.runtime));
  OK(abilium_set_base(duel.runtime, duel.foe, ATTRIBUTE("Health"), 50));
  reader = launch(look, &health);
  OK(use(duel, "Smite"));
  EXPECT(ABILIUM_ON_COOLDOWN, use(duel, "Smite"));
  OK(abilium_step(duel.runtime, 1));
  CHECK(value_of(duel.runtime, duel.foe, "Health") == 47);
  OK(abilium_end_scope(duel.runtime));
  CHECK(pthread_join(reader, NULL) == 0 && health == 47);
}

static void mistakes_are_refused(void) {
  const AbiliumRuntime other = new_runtime();
  EXPECT(ABILIUM_STALE_HANDLE, abilium_begin_reading(0));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_end_scope(duel.runtime));
  OK(abilium_begin_reading(duel.runtime));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_begin_changing(duel.runtime));
  OK(abilium_begin_changing(other));
  OK(abilium_end_scope(duel.runtime));
  EXPECT(ABILIUM_IN_CALLBACK, abilium_runtime_destroy(other));
  OK(abilium_end_scope(other));
  OK(abilium_runtime_destroy(other));
  CHECK(pthread_join(launch(forget_to_end, NULL), NULL) == 0);
  OK(abilium_step(duel.runtime, 1));
}

static void destroying_waits_for_a_scope(void) {
  pthread_t destroyer;
  OK(abilium_begin_changing(duel.runtime));
  destroyer = launch(destroy, NULL);
  OK(abilium_step(duel.runtime, 1));
  OK(abilium_end_scope(duel.runtime));
  CHECK(pthread_join(destroyer, NULL) == 0);
  EXPECT(ABILIUM_STALE_HANDLE, abilium_step(duel.runtime, 1));
}

int main(void) {
  load_pack();
  duel = duel_in(runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), escape, allow, NULL));
  a_reader_sees_one_state();
  others_see_all_of_a_changing_scope_or_none();
  mistakes_are_refused();
  destroying_waits_for_a_scope();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
