// Events carry their fields, and none is lost to a small buffer.
#include "harness.h"

static AbiliumEvent events[128];
static size_t count;

static void drain(Duel duel) { OK(abilium_drain_events(duel.runtime, INTO_EACH(events, count))); }

static AbiliumEvent first(AbiliumEventKind kind) {
  size_t i = 0;
  while (i < count && events[i].kind != kind) i++;
  CHECK(i < count);
  return events[i];
}

static void a_fireball_tells_its_story(Duel duel) {
  OK(use(duel, "Fireball"));
  OK(abilium_step(duel.runtime, ABILIUM_SECOND));
  drain(duel);
  AbiliumEvent started = first(ABILIUM_EVENT_ABILITY_STARTED), ended = first(ABILIUM_EVENT_ABILITY_ENDED);
  AbiliumEvent hit = first(ABILIUM_EVENT_DAMAGED), paid = first(ABILIUM_EVENT_ATTRIBUTE_CHANGED);
  CHECK(started.entity == duel.hero && started.target == duel.foe && started.cast == ended.cast && started.cast != 0);
  CHECK(ended.ending == ABILIUM_ENDING_COMPLETED && !ended.refusal && ended.step == 1 && ended.time == ABILIUM_SECOND);
  CHECK(hit.source == duel.hero && hit.effect == EFFECT("Hit") && hit.ability == ABILITY("Fireball"));
  CHECK(hit.let_count == 1 && hit.amount == hit.lets[0] + 2 && hit.health_lost > 0);
  CHECK(paid.attribute == ATTRIBUTE("Mana") && paid.old_value == 100 && paid.new_value == 70);
  CHECK(first(ABILIUM_EVENT_ACTIVATED).target == duel.foe && first(ABILIUM_EVENT_APPLIED).stacks == 1);
  CHECK(first(ABILIUM_EVENT_TAG_CHANGED).tag == TAG("State.Burning") && first(ABILIUM_EVENT_TAG_CHANGED).new_value == 1);

  OK(abilium_step(duel.runtime, 3 * ABILIUM_SECOND));
  drain(duel);
  CHECK(first(ABILIUM_EVENT_DAMAGED).damage_type == id_of(ABILIUM_KIND_DAMAGE_TYPE, "Fire"));
  CHECK(first(ABILIUM_EVENT_PULSED).instance == first(ABILIUM_EVENT_REMOVED).instance);
  CHECK(first(ABILIUM_EVENT_REMOVED).removal == ABILIUM_REMOVAL_EXPIRED && first(ABILIUM_EVENT_REMOVED).effect == EFFECT("Burn"));
}

static void endings_and_refusals_say_why(Duel duel) {
  AbiliumCommand command = command_of(ABILIUM_COMMAND_REMOVE_TAG, duel.hero, TAG("Mark"));
  AbiliumRequest request;
  OK(use(duel, "Fireball"));
  OK(abilium_set_base(duel.runtime, duel.hero, ATTRIBUTE("Mana"), 0));
  OK(abilium_push(duel.runtime, &command, 1, &request, NULL));
  OK(abilium_step(duel.runtime, ABILIUM_SECOND));
  drain(duel);
  AbiliumEvent ended = first(ABILIUM_EVENT_ABILITY_ENDED), refused = first(ABILIUM_EVENT_REFUSED);
  CHECK(ended.ending == ABILIUM_ENDING_FAILED && ended.refusal->status == ABILIUM_CANNOT_AFFORD && ended.refusal->required == 30);
  CHECK(refused.request == request && refused.refusal->status == ABILIUM_TAG_NOT_HELD);
  CHECK(first(ABILIUM_EVENT_COMPLETED).request == request);

  OK(use(duel, "Drain"));
  OK(abilium_step(duel.runtime, ABILIUM_SECOND));
  OK(abilium_kill(duel.runtime, duel.foe, duel.hero));
  OK(abilium_despawn(duel.runtime, duel.hero));
  drain(duel);
  CHECK(first(ABILIUM_EVENT_CHANNEL_PULSED).pulse == 1 && first(ABILIUM_EVENT_DIED).source == duel.hero);
  CHECK(first(ABILIUM_EVENT_ABILITY_ENDED).ending == ABILIUM_ENDING_INTERRUPTED);
}

static void healing_pauses_and_states_are_heard(Duel duel) {
  AbiliumParameter level = {LEVEL, 1};
  AbiliumApplication rage = {sizeof rage, EFFECT("Rage"), 0, NULL, &level, 1};
  AbiliumApplication mend = {sizeof mend, EFFECT("Mend"), duel.foe, NULL, NULL, 0};
  AbiliumValue six = {sizeof six, ABILIUM_TYPE_INTEGER, 6, 0, 0, NULL};
  OK(abilium_damage(duel.runtime, duel.hero, 10, 0, 0));
  OK(abilium_apply(duel.runtime, duel.hero, &mend, NULL));
  OK(abilium_apply(duel.runtime, duel.hero, &rage, NULL));
  OK(abilium_add_tag(duel.runtime, duel.hero, TAG("State.Stunned")));
  OK(abilium_set_state(duel.runtime, duel.hero, TAG("Hunger"), &six, duel.foe, NULL));
  drain(duel);
  CHECK(first(ABILIUM_EVENT_HEALED).amount == 10 && first(ABILIUM_EVENT_HEALED).source == duel.foe);
  CHECK(first(ABILIUM_EVENT_PAUSE_CHANGED).is_paused && first(ABILIUM_EVENT_STATE_CHANGED).source == duel.foe);
  AbiliumEvent crossed = first(ABILIUM_EVENT_THRESHOLD_CROSSED);
  CHECK(crossed.tag == TAG("Hunger") && crossed.amount == 5 && crossed.is_rising);
}

static void a_small_buffer_loses_nothing(Duel duel) {
  OK(abilium_unsubscribe(duel.runtime, 0, ABILIUM_EVENT_ALL));
  OK(abilium_subscribe(duel.runtime, duel.foe, ABILIUM_EVENT_DAMAGED));
  double next = 1;
  for (int amount = 1; amount <= 9; amount++) {
    OK(abilium_damage(duel.runtime, duel.hero, amount, 0, 0));
    OK(abilium_damage(duel.runtime, duel.foe, amount, 0, 0));
    if (amount % 3 != 0) continue;
    OK(abilium_drain_events(duel.runtime, INTO(events[0]), 2, &count));
    CHECK(count == 2 && events[0].amount == next && events[1].amount == next + 1);
    next += 2;
  }
  drain(duel);
  CHECK(count == 3 && events[0].amount == 7 && events[2].entity == duel.foe);
}

static void a_preview_changes_nothing(Duel duel) {
  AbiliumActivation fireball = aimed("Fireball", duel.foe);
  uint64_t before = hash_of(duel.runtime);
  OK(abilium_preview(duel.runtime, duel.hero, &fireball, INTO_EACH(events, count)));
  CHECK(first(ABILIUM_EVENT_DAMAGED).amount == 8 && hash_of(duel.runtime) == before);
  drain(duel);
  CHECK(count == 0);
}

static void a_reader_hears_what_changed_through_a_small_buffer(Duel duel) {
  AbiliumChangeReader reader;
  AbiliumChange one[1];
  OK(abilium_change_reader_create(duel.runtime, &reader));
  OK(abilium_read_changes(duel.runtime, reader, INTO_EACH(one, count)));
  CHECK(count == 1 && one[0].entity == duel.hero && (one[0].flags & ABILIUM_CHANGE_APPEARED));
  OK(abilium_set_base(duel.runtime, duel.hero, ATTRIBUTE("Mana"), 1));
  OK(abilium_read_changes(duel.runtime, reader, INTO_EACH(one, count)));
  CHECK(count == 1 && one[0].entity == duel.foe && (one[0].flags & ABILIUM_CHANGE_APPEARED));
  OK(abilium_read_changes(duel.runtime, reader, INTO_EACH(one, count)));
  CHECK(count == 1 && one[0].entity == duel.hero && one[0].flags == ABILIUM_CHANGE_VALUES);
  OK(abilium_read_changes(duel.runtime, reader, INTO_EACH(one, count)));
  CHECK(count == 0);
  OK(abilium_change_reader_destroy(reader));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_read_changes(duel.runtime, reader, INTO_EACH(one, count)));
}

int main(void) {
  void (*const tests[])(Duel) = {a_fireball_tells_its_story, endings_and_refusals_say_why, healing_pauses_and_states_are_heard,
                                 a_small_buffer_loses_nothing, a_preview_changes_nothing,
                                 a_reader_hears_what_changed_through_a_small_buffer};
  load_pack();
  for (size_t i = 0; i < COUNT(tests); i++) {
    Duel duel = duel_in(new_runtime());
    OK(abilium_subscribe(duel.runtime, 0, ABILIUM_EVENT_ALL));
    tests[i](duel);
    OK(abilium_runtime_destroy(duel.runtime));
  }
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
