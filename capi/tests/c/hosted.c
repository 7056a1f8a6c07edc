// The moments that belong to the host: releases, signals, landings, misses and the arrival of summons.
#include "harness.h"

#define SIZE id_of(ABILIUM_KIND_PARAMETER, "Size")

static const char *const PACK =
    "tags = ['Dodged']\n"
    "death.health = 'Health'\n"
    "attributes = { Health = { default = 100, min = 0 }, Mana = { default = 50, min = 0 } }\n"
    "templates = { Wolf = {}, Mage = { abilities = ['Draw', 'Shoot', 'Swing', 'Call'], effects = ['Riposte'] } }\n"
    "[effects]\n"
    "Charged.damage = '10 * param.held'\n"
    "Sized.damage = 'param.Size'\n"
    "Pack.summon = { template = 'Wolf', count = 2, duration = 5 }\n"
    "Riposte = { duration = inf, triggers = [{ on = 'signal', tags = ['Dodged'], to = 'other', apply = 'Sized' }] }\n"
    "[abilities]\n"
    "Draw = { hold.min = 1, target = ['Charged'] }\n"
    "Shoot = { parameters.Size = 1, affects = 'foes', deliver = 'host', target = ['Sized'] }\n"
    "Swing = { parameters.Size = 1, costs.Mana = 10, range = 2, target = ['Sized'] }\n"
    "Call.self = ['Pack']\n";

static double health(Duel duel) { return value_of(duel.runtime, duel.foe, "Health"); }

// Runs a command at once, and then again through the queue.
static void run_and_queue(Duel duel, AbiliumCommand command) {
  OK(abilium_run(duel.runtime, &command, 1, NULL));
  OK(abilium_push(duel.runtime, &command, 1, NULL, NULL));
  OK(abilium_step(duel.runtime, 0));
}

static AbiliumEntity despawned(Duel duel) {
  AbiliumEntity entity = spawn(duel.runtime, mage_def("Red", 0));
  OK(abilium_despawn(duel.runtime, entity));
  return entity;
}

static void a_hold_waits_for_its_release(Duel duel) {
  AbiliumActivation draw = aimed("Draw", 0), foreign = draw;
  AbiliumCasting bar;
  AbiliumOutcome outcome;
  foreign.ability |= 0xffff;
  EXPECT(ABILIUM_NOT_BUSY, abilium_release(duel.runtime, duel.hero, &draw, NULL, 0));
  OK(use(duel, "Draw"));
  OK(abilium_step(duel.runtime, 2 * ABILIUM_SECOND));
  EXPECT(ABILIUM_NULL_POINTER, abilium_release(duel.runtime, duel.hero, NULL, NULL, 0));
  EXPECT(ABILIUM_FOREIGN_ID, abilium_release(duel.runtime, duel.hero, &foreign, NULL, 0));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_release(duel.runtime, despawned(duel), &draw, NULL, 0));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_release(duel.runtime, duel.hero, &draw, &outcome, 1));
  OK(abilium_casting(duel.runtime, duel.hero, INTO(bar)));
  CHECK(bar.is_held == 1 && bar.elapsed == 2 * ABILIUM_SECOND && bar.remaining == ABILIUM_FOREVER);
  OK(abilium_release(duel.runtime, duel.hero, &draw, INTO(outcome)));
  CHECK(outcome.progress == ABILIUM_PROGRESS_DONE && health(duel) == 80);
}

static void a_release_can_be_a_command(Duel duel) {
  AbiliumCommand release = command_of(ABILIUM_COMMAND_RELEASE, duel.hero, ABILITY("Draw"));
  AbiliumRequest request;
  AbiliumTicket ticket;
  AbiliumCasting bar;
  OK(use(duel, "Draw"));
  OK(abilium_run(duel.runtime, &release, 1, NULL));
  OK(abilium_casting(duel.runtime, duel.hero, INTO(bar)));
  CHECK(bar.is_held == 0 && bar.remaining == ABILIUM_SECOND);
  OK(abilium_step(duel.runtime, ABILIUM_SECOND));
  CHECK(health(duel) == 90);

  OK(use(duel, "Draw"));
  OK(abilium_request(duel.runtime, &release, &request));
  OK(abilium_step(duel.runtime, 3 * ABILIUM_SECOND));
  OK(abilium_ticket(duel.runtime, request, &ticket, NULL, 0));
  CHECK(ticket == ABILIUM_TICKET_SUCCEEDED && health(duel) == 60);
}

static void a_signal_sets_off_triggers(Duel duel) {
  AbiliumParameter size = {SIZE, 7};
  AbiliumSignal dodge = {sizeof dodge, TAG("Dodged"), duel.foe, &size, 1}, bad = dodge;
  AbiliumCommand command = command_of(ABILIUM_COMMAND_SIGNAL, duel.hero, dodge.tag);
  OK(abilium_signal(duel.runtime, duel.hero, &dodge));
  CHECK(health(duel) == 93);
  command.other = duel.foe;
  command.parameters = &size;
  command.parameter_count = 1;
  run_and_queue(duel, command);
  CHECK(health(duel) == 79);

  EXPECT(ABILIUM_NULL_POINTER, abilium_signal(duel.runtime, duel.hero, NULL));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_signal(duel.runtime, despawned(duel), &dodge));
  bad.tag |= 0xffff;
  EXPECT(ABILIUM_FOREIGN_ID, abilium_signal(duel.runtime, duel.hero, &bad));
  bad = dodge, bad.parameters = NULL;
  EXPECT(ABILIUM_NULL_POINTER, abilium_signal(duel.runtime, duel.hero, &bad));
  size.value = NAN;
  EXPECT(ABILIUM_NOT_FINITE, abilium_signal(duel.runtime, duel.hero, &dodge));
  CHECK(health(duel) == 79);
}

static void a_landing_takes_parameters_and_can_spare_allies(Duel duel) {
  AbiliumEntity ally = spawn(duel.runtime, mage_def("Blue", 0));
  AbiliumParameter size = {SIZE, 10};
  AbiliumPayload arrows[1];
  AbiliumOutcome outcome;
  size_t count;
  OK(use(duel, "Shoot"));
  OK(abilium_drain_payloads(duel.runtime, INTO_EACH(arrows, count)));
  AbiliumLanding landing = {sizeof landing, arrows[0].data, arrows[0].data_size, duel.foe, NULL, &size, 1, true};
  OK(abilium_land_with(duel.runtime, &landing, INTO(outcome)));
  CHECK(outcome.progress == ABILIUM_PROGRESS_DONE && health(duel) == 90);
  landing.entity = ally;
  EXPECT(ABILIUM_WRONG_TEAM, abilium_land_with(duel.runtime, &landing, NULL, 0));
  landing.respects_affects = false;
  OK(abilium_land_with(duel.runtime, &landing, NULL, 0));
  CHECK(value_of(duel.runtime, ally, "Health") == 90);

  AbiliumCommand command = command_of(ABILIUM_COMMAND_LAND_WITH, duel.foe, 0);
  command.data = landing.data;
  command.data_size = landing.data_size;
  command.parameters = &size;
  command.parameter_count = 1;
  command.respects_affects = true;
  run_and_queue(duel, command);
  CHECK(health(duel) == 70);
  command.kind = ABILIUM_COMMAND_LAND;  // which reads no parameters
  run_and_queue(duel, command);
  CHECK(health(duel) == 68);
  command.kind = ABILIUM_COMMAND_LAND_WITH;
  command.entity = ally;
  EXPECT(ABILIUM_WRONG_TEAM, abilium_run(duel.runtime, &command, 1, NULL));

  EXPECT(ABILIUM_NULL_POINTER, abilium_land_with(duel.runtime, NULL, NULL, 0));
  landing.entity = 0;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_land_with(duel.runtime, &landing, NULL, 0));
  landing.entity = duel.foe;
  size.parameter |= 0xffff;
  EXPECT(ABILIUM_FOREIGN_ID, abilium_land_with(duel.runtime, &landing, NULL, 0));
  landing.data_size--;
  EXPECT(ABILIUM_INVALID_DATA, abilium_land_with(duel.runtime, &landing, NULL, 0));
}

static void a_miss_pays_and_hits_nobody(Duel duel) {
  AbiliumActivation swing = aimed("Swing", 0);
  AbiliumCommand command = command_of(ABILIUM_COMMAND_ACTIVATE, duel.hero, swing.ability);
  EXPECT(ABILIUM_TARGET_REQUIRED, abilium_activate(duel.runtime, duel.hero, &swing, NULL, 0));
  swing.is_miss = command.is_miss = true;
  OK(abilium_activate(duel.runtime, duel.hero, &swing, NULL, 0));
  run_and_queue(duel, command);
  CHECK(value_of(duel.runtime, duel.hero, "Mana") == 20 && health(duel) == 100);
  swing.target = duel.foe;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_activate(duel.runtime, duel.hero, &swing, NULL, 0));
  swing.size = offsetof(AbiliumActivation, is_miss);  // as a program that has no such field
  OK(abilium_activate(duel.runtime, duel.hero, &swing, NULL, 0));
  CHECK(health(duel) == 99);
}

static void the_host_gives_each_summon_a_model(Duel duel) {
  const char *models[8] = {0};
  AbiliumEvent events[4];
  AbiliumEntityInfo hero, wolf;
  size_t count;
  OK(abilium_subscribe(duel.runtime, 0, ABILIUM_EVENT_SUMMONED));
  OK(use(duel, "Call"));
  OK(abilium_drain_events(duel.runtime, INTO_EACH(events, count)));
  CHECK(count == 2 && events[0].entity != events[1].entity);
  for (size_t i = 0; i < count; i++) {
    CHECK(events[i].kind == ABILIUM_EVENT_SUMMONED && abilium_entity_index(events[i].entity) < COUNT(models));
    OK(abilium_catalog_name(catalog, events[i].template_id, &models[abilium_entity_index(events[i].entity)]));
  }

  OK(abilium_step(duel.runtime, 2 * ABILIUM_SECOND));
  OK(abilium_entity_info(duel.runtime, duel.hero, INTO(hero)));
  CHECK(hero.owner == ABILIUM_NOBODY && hero.lifetime == ABILIUM_FOREVER && !models[abilium_entity_index(duel.hero)]);
  for (size_t i = 0; i < count; i++) {
    OK(abilium_entity_info(duel.runtime, events[i].entity, INTO(wolf)));
    CHECK(wolf.owner == hero.id && wolf.team == hero.team && wolf.lifetime == 3 * ABILIUM_SECOND);
    CHECK(same(models[abilium_entity_index(events[i].entity)], "Wolf"));
  }
  OK(abilium_step(duel.runtime, 3 * ABILIUM_SECOND));
  OK(abilium_entity_info(duel.runtime, events[0].entity, INTO(wolf)));
  CHECK(wolf.activity == ABILIUM_ACTIVITY_DEAD && wolf.lifetime == ABILIUM_FOREVER);
}

int main(void) {
  void (*const tests[])(Duel) = {a_hold_waits_for_its_release, a_release_can_be_a_command, a_signal_sets_off_triggers,
                                 a_landing_takes_parameters_and_can_spare_allies, a_miss_pays_and_hits_nobody,
                                 the_host_gives_each_summon_a_model};
  load_pack();
  load_toml(PACK);
  for (size_t i = 0; i < COUNT(tests); i++) {
    Duel duel = duel_in(new_runtime());
    tests[i](duel);
    OK(abilium_check_invariants(duel.runtime));
    OK(abilium_runtime_destroy(duel.runtime));
  }
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
