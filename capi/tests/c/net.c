// A server and a client that predicts, and events that are shown once through a rollback.
#include "net.h"

static const char *const PACK =
    "parameters = ['Level']\n"
    "attributes = { Health = { default = 100, min = 0 }, Mana = { default = 100, min = 0 } }\n"
    "death.health = 'Health'\n"
    "effects = { Hit.damage = 10, Zap.damage = 'param.Level' }\n"
    "[abilities]\n"
    "Strike = { cooldown = 0.5, costs = { Mana = 5 }, target = ['Hit'] }\n"
    "Smite = { parameters = { Level = 1 }, target = ['Zap'] }\n"
    "Draw = { hold = {}, target = ['Hit'] }\n"
    "[templates]\n"
    "Mage.abilities = ['Strike', 'Smite', 'Draw']\n";

static double foe_health(Duel duel) { return value_of(duel.runtime, duel.foe, "Health"); }

static AbiliumClientInfo client_info(void) {
  AbiliumClientInfo info;
  OK(abilium_client_info(game.client, INTO(info)));
  return info;
}

static void blows_are_predicted_and_confirmed_through_loss(void) {
  AbiliumServerDef def = ABILIUM_DEF(AbiliumServerDef);
  def.packet_size = 400;
  start(def, 25, allow);
  for (int blow = 1; blow <= 4; blow++) {
    OK(act("Strike"));
    CHECK(value_of(game.seen.runtime, game.seen.hero, "Mana") == 100 - 5 * blow);
    CHECK(foe_health(game.seen) == 100 - 10 * blow && foe_health(game.real) == 110 - 10 * blow);
    EXPECT(ABILIUM_ON_COOLDOWN, act("Strike"));
    run(45);
  }
  CHECK(foe_health(game.real) == 60 && foe_health(game.seen) == 60);
  CHECK(game.blows == 4 && game.notices[ABILIUM_NOTICE_CONFIRMED] == 4 && game.confirmed_damage == 40);
  CHECK(game.notices[ABILIUM_NOTICE_CANCELLED] == 0 && game.up.lost > 20 && game.down.lost > 10);
  CHECK(client_info().predictions == 4 && client_info().has_server_time && client_info().server_time > 0);
  CHECK(game.up.largest <= 400 && game.down.largest <= 400);
  finish();
}

static void a_wrong_guess_is_taken_back(void) {
  start(ABILIUM_DEF(AbiliumServerDef), 0, allow);
  OK(abilium_set_base(game.real.runtime, game.real.hero, ATTRIBUTE("Mana"), 0));
  OK(act("Strike"));
  run(60);
  CHECK(game.blows == 1 && game.notices[ABILIUM_NOTICE_CANCELLED] == 1 && foe_health(game.seen) == 100);
  CHECK(game.refusal == ABILIUM_CANNOT_AFFORD && client_info().corrections == 1);
  CHECK(game.last[ABILIUM_NOTICE_REFUSED].entity == game.seen.hero);
  CHECK(game.last[ABILIUM_NOTICE_REFUSED].ability == ABILITY("Strike"));
  finish();
}

static void holds_and_kinds_of_prediction(void) {
  start(ABILIUM_DEF(AbiliumServerDef), 0, allow);
  const AbiliumActivation draw = aimed("Draw", game.seen.foe);
  OK(act("Draw"));
  OK(abilium_client_cancel(game.seen.runtime, game.client, game.seen.hero));
  EXPECT(ABILIUM_NOT_BUSY, abilium_client_release(game.seen.runtime, game.client, game.seen.hero, &draw));
  OK(act("Draw"));
  run(10);
  OK(abilium_client_release(game.seen.runtime, game.client, game.seen.hero, &draw));
  run(20);
  CHECK(foe_health(game.real) == 90 && game.refusal == ABILIUM_OK);

  const AbiliumPrediction kinds[] = {ABILIUM_PREDICTION_NOTHING, ABILIUM_PREDICTION_OWN, ABILIUM_PREDICTION_HITS};
  for (int i = 0; i < 3; i++) {
    OK(abilium_client_set_prediction(game.client, kinds[i]));
    run(40);
    OK(act("Strike"));
    CHECK(value_of(game.seen.runtime, game.seen.hero, "Mana") == 100 - 5 * i - (i > 0 ? 5 : 0));
    CHECK(foe_health(game.seen) == 90 - 10 * i - (i > 1 ? 10 : 0));
    run(20);
  }
  finish();
}

static AbiliumStatus answer_to(AbiliumActivation activation) {
  game.refusal = ABILIUM_OK;
  OK(abilium_client_request(game.seen.runtime, game.client, game.seen.hero, &activation));
  run(15);
  return game.refusal;
}

static void the_server_allows_only_what_its_options_do(void) {
  const AbiliumAllowedParameter allowed = {ABILITY("Smite"), LEVEL, 2, 5};
  AbiliumServerDef def = ABILIUM_DEF(AbiliumServerDef);
  def.allowed_parameters = &allowed;
  def.allowed_lists = &allowed.ability;
  def.allowed_parameter_count = def.allowed_list_count = 1;
  start(def, 0, allow);
  AbiliumParameter level = {LEVEL, 6};
  AbiliumActivation smite = aimed("Smite", game.seen.foe), miss = aimed("Strike", 0);
  smite.parameters = &level;
  smite.parameter_count = 1;
  EXPECT(ABILIUM_OUT_OF_BOUNDS, answer_to(smite));
  level.value = 5;
  OK(answer_to(smite));
  miss.is_miss = true;
  EXPECT(ABILIUM_OUT_OF_BOUNDS, answer_to(miss));
  miss.ability = allowed.ability;
  OK(answer_to(miss));
  CHECK(foe_health(game.seen) == 95 && client_info().predictions == 0);
  finish();
}

static size_t in_sight(void) {
  AbiliumEntity entities[2];
  size_t count;
  run(20);
  OK(abilium_entities(game.seen.runtime, entities, COUNT(entities), &count));
  return count;
}

static void entities_come_and_go(void) {
  AbiliumServerDef def = ABILIUM_DEF(AbiliumServerDef);
  def.sight = 10;
  def.position_precision = 0.5;
  start(def, 0, allow);
  const AbiliumStableId foe = stable_id(game.real.runtime, game.real.foe);
  const AbiliumViewpoint tower = {{50.1f, 0, 0}, 3};
  AbiliumEntityInfo info;
  size_t count;
  OK(abilium_set_positions(game.real.runtime, &game.real.foe, 1, &tower.position, sizeof tower, NULL));
  CHECK(in_sight() == 1 && game.last[ABILIUM_NOTICE_DISAPPEARED].entity == game.seen.foe);
  CHECK(game.last[ABILIUM_NOTICE_DISAPPEARED].id == foe);
  OK(abilium_server_set_viewpoints(game.server, PLAYER, &tower, 1));
  CHECK(in_sight() == 2 && game.last[ABILIUM_NOTICE_APPEARED].id == foe);
  OK(abilium_entity_info(game.seen.runtime, game.last[ABILIUM_NOTICE_APPEARED].entity, INTO(info)));
  CHECK(info.position.x == 50);
  OK(abilium_server_set_interest(game.server, PLAYER, foe, ABILIUM_INTEREST_NEVER));
  CHECK(in_sight() == 1);
  OK(abilium_server_set_viewpoints(game.server, PLAYER, NULL, 0));
  OK(abilium_server_set_interest(game.server, PLAYER, foe, ABILIUM_INTEREST_ALWAYS));
  CHECK(in_sight() == 2);
  OK(abilium_server_set_owned(game.server, PLAYER, stable_id(game.real.runtime, game.real.hero), false));
  CHECK(in_sight() == 1);
  OK(abilium_client_owned(game.client, NULL, 0, &count));
  finish();
}

static void a_client_leaves_its_runtime_to_the_next(void) {
  AbiliumClient next;
  start(ABILIUM_DEF(AbiliumServerDef), 0, allow);
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_client_create(game.seen.runtime, PLAYER + 1, &next));
  OK(act("Strike"));
  OK(abilium_client_leave(game.seen.runtime, game.client));
  take_notices();
  CHECK(game.notices[ABILIUM_NOTICE_DISAPPEARED] == 2 && game.notices[ABILIUM_NOTICE_CANCELLED] == 1);
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_client_step(game.seen.runtime, game.client, FRAME));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_client_leave(game.seen.runtime, game.client));
  CHECK(error_says("has left"));
  OK(abilium_client_create(game.seen.runtime, PLAYER + 1, &next));
  OK(abilium_client_destroy(next));
  finish();
}

static void a_replay_shows_nothing_twice(void) {
  const Duel duel = duel_in(new_runtime());
  AbiliumShownEvents shown;
  AbiliumCheckpoint before;
  AbiliumEvent events[4];
  AbiliumNotice notice[1];
  size_t count;
  OK(abilium_subscribe(duel.runtime, 0, ABILIUM_EVENT_ACTIVATED));
  OK(abilium_shown_events_create(duel.runtime, &shown));
  OK(abilium_checkpoint_create(duel.runtime, &before));
  OK(use(duel, "Smite"));
  OK(use(duel, "Strike"));
  OK(abilium_shown_events_sift(duel.runtime, shown));
  OK(abilium_drain_events(duel.runtime, INTO_EACH(events, count)));
  CHECK(count == 2);

  // The real input had no smite, and the strike came a frame later.
  OK(abilium_rewind(duel.runtime, before));
  OK(abilium_shown_events_follow_rewind(duel.runtime, shown));
  OK(abilium_step(duel.runtime, FRAME));
  OK(use(duel, "Strike"));
  OK(abilium_shown_events_sift(duel.runtime, shown));
  OK(abilium_drain_events(duel.runtime, INTO_EACH(events, count)));
  CHECK(count == 0);
  OK(abilium_shown_events_settle(shown, 2, INTO_EACH(notice, count)));
  CHECK(count == 1 && notice->kind == ABILIUM_NOTICE_CANCELLED && notice->event->ability == ABILITY("Smite"));
  OK(abilium_shown_events_settle(shown, 2, INTO_EACH(notice, count)));
  CHECK(count == 1 && notice->kind == ABILIUM_NOTICE_CONFIRMED && notice->event->time == FRAME);
  OK(abilium_shown_events_settle(shown, 2, INTO_EACH(notice, count)));
  CHECK(count == 0);
  OK(abilium_shown_events_destroy(shown));
  OK(abilium_checkpoint_destroy(before));
  OK(abilium_runtime_destroy(duel.runtime));
}

int main(void) {
  load_toml(PACK);
  blows_are_predicted_and_confirmed_through_loss();
  a_wrong_guess_is_taken_back();
  holds_and_kinds_of_prediction();
  the_server_allows_only_what_its_options_do();
  entities_come_and_go();
  a_client_leaves_its_runtime_to_the_next();
  a_replay_shows_nothing_twice();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
