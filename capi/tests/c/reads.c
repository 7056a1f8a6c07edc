// Reads, inspection, searches, columns and typed states.
#include "harness.h"

static void an_effect_shows_everywhere(Duel duel) {
  AbiliumParameter level = {LEVEL, 50};
  AbiliumPosition origin = {1, 2, 3};
  AbiliumApplication rage = {sizeof rage, EFFECT("Rage"), duel.foe, &origin, &level, 1};
  AbiliumInstance instance;
  AbiliumActiveEffect held[2];
  AbiliumAttribute attributes[4];
  AbiliumContribution parts[2];
  AbiliumEntityInfo foe;
  AbiliumTime time;
  size_t count;
  uint32_t stacks;
  double value, least;
  OK(abilium_apply(duel.runtime, duel.hero, &rage, &instance));
  OK(abilium_step(duel.runtime, abilium_time_from_seconds(1)));
  OK(abilium_entity_info(duel.runtime, duel.foe, INTO(foe)));
  CHECK(foe.position.x == 1 && foe.activity == ABILIUM_ACTIVITY_IDLE && foe.team == mage_def("Red", 0).team);
  OK(abilium_effects(duel.runtime, duel.hero, INTO_EACH(held, count)));
  CHECK(count == 1 && held[0].instance == instance && held[0].source == foe.id && held[0].remaining == 4 * ABILIUM_SECOND);
  CHECK(held[0].has_origin && held[0].origin.z == 3 && held[0].next_pulse == ABILIUM_FOREVER && isnan(held[0].shield));
  OK(abilium_attributes(duel.runtime, duel.hero, INTO_EACH(attributes, count)));
  CHECK(count == 3 && attributes[0].max == 100 && attributes[2].base == 10 && attributes[2].value == 15);
  OK(abilium_bounds(duel.runtime, duel.hero, ATTRIBUTE("Health"), &least, &value));
  CHECK(least == 0 && value == 100);
  OK(abilium_bounds(duel.runtime, duel.hero, ATTRIBUTE("Power"), NULL, &value));
  CHECK(value == INFINITY);
  OK(abilium_contributions(duel.runtime, duel.hero, ATTRIBUTE("Power"), INTO_EACH(parts, count)));
  CHECK(count == 1 && parts[0].operation == ABILIUM_OPERATION_PERCENT && parts[0].magnitude == 50);
  OK(abilium_base(duel.runtime, duel.hero, ATTRIBUTE("Power"), &value));
  OK(abilium_stacks(duel.runtime, duel.hero, rage.effect, &stacks));
  OK(abilium_remaining(duel.runtime, duel.hero, rage.effect, &time));
  CHECK(value == 10 && stacks == 1 && abilium_time_to_seconds(time) == 4);
  OK(abilium_instance_parameter(duel.runtime, duel.hero, instance, LEVEL, &value));
  OK(abilium_now(duel.runtime, &time));
  CHECK(value == 50 && time == ABILIUM_SECOND);
}

static void an_action_bar_can_be_drawn(Duel duel) {
  AbiliumActivation fireball = aimed("Fireball", duel.foe);
  AbiliumId ids[4], global = id_of(ABILIUM_KIND_GROUP, "Global");
  AbiliumCasting casting;
  AbiliumGrant grant;
  AbiliumRefusal why;
  AbiliumTime time;
  size_t count;
  uint32_t held;
  bool has;
  EXPECT(ABILIUM_NOT_BUSY, abilium_casting(duel.runtime, duel.hero, INTO(casting)));
  OK(use(duel, "Arrow"));
  OK(use(duel, "Fireball"));
  OK(abilium_step(duel.runtime, ABILIUM_SECOND / 4));
  OK(abilium_casting(duel.runtime, duel.hero, INTO(casting)));
  CHECK(casting.ability == fireball.ability && casting.remaining == 3 * casting.elapsed && !casting.is_channel);
  OK(abilium_step(duel.runtime, casting.remaining));
  OK(abilium_grant_info(duel.runtime, duel.hero, ABILITY("Arrow"), INTO(grant)));
  CHECK(grant.charges == 1 && grant.max_charges == 2 && grant.recharge == ABILIUM_SECOND && grant.is_direct);
  OK(abilium_groups(duel.runtime, duel.hero, ids, COUNT(ids), &count));
  OK(abilium_group_cooldown(duel.runtime, duel.hero, global, &time));
  CHECK(count == 1 && ids[0] == global && time == 2 * ABILIUM_SECOND);
  EXPECT(ABILIUM_ON_GROUP_COOLDOWN, abilium_can_activate(duel.runtime, duel.hero, &fireball));
  OK(abilium_last_refusal(INTO(why)));
  CHECK(why.about == global && why.remaining == time && isnan(why.observed) && error_says("Global"));
  OK(abilium_tags(duel.runtime, duel.foe, ids, COUNT(ids), &count));
  OK(abilium_has_tag(duel.runtime, duel.foe, TAG("State"), &has));
  OK(abilium_tag_count(duel.runtime, duel.foe, TAG("State"), &held));
  CHECK(count == 1 && ids[0] == TAG("State.Burning") && has && held == 0);
}

static void searches_filter_and_sort(Duel duel) {
  AbiliumEntity far = spawn(duel.runtime, mage_def("Red", 20)), found[4];
  AbiliumSearch search = ABILIUM_DEF(AbiliumSearch);
  AbiliumPosition end = {30, 0, 0};
  AbiliumId mark = TAG("Mark");
  size_t count;
#define FINDS(how_many, first) \
  (OK(abilium_search(duel.runtime, &search, found, COUNT(found), &count)), CHECK(count == how_many && found[0] == first))
  search.radius = 2;
  FINDS(2, duel.hero);
  search.end = &end;
  FINDS(3, duel.hero);
  search.has_team = true;
  search.team = mage_def("Red", 0).team;
  FINDS(2, duel.foe);
  OK(abilium_add_tag(duel.runtime, duel.foe, mark));
  search.without_tags = search.with_tags = &mark;
  search.without_tag_count = 1;
  FINDS(1, far);
  OK(abilium_kill(duel.runtime, duel.foe, 0));
  search.without_tag_count = 0;
  search.with_tag_count = 1;
  search.includes_dead = true;
  FINDS(1, duel.foe);
}

static void columns_use_the_hosts_layout(Duel duel) {
  struct {
    double health;
    AbiliumPosition at;
    int untouched;
  } units[3] = {{30, {1, 1, 1}, 7}, {40, {2, 2, 2}, 7}, {50, {3, 3, 3}, 7}};
  const AbiliumEntity entities[] = {duel.hero, 0, duel.foe}, reversed[] = {duel.foe, 0, duel.hero};
  AbiliumId health = ATTRIBUTE("Health");
  AbiliumStatus statuses[3];
  size_t stride = sizeof units[0];
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_set_positions(duel.runtime, entities, 3, &units[0].at, stride, statuses));
  CHECK(statuses[0] == ABILIUM_OK && statuses[1] == ABILIUM_INVALID_ENTITY && statuses[2] == ABILIUM_OK);
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_set_bases(duel.runtime, entities, 3, health, &units[0].health, stride, NULL));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_positions(duel.runtime, reversed, 3, &units[0].at, stride, NULL));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_values(duel.runtime, reversed, 3, health, &units[0].health, stride, NULL));
  CHECK(units[0].at.z == 3 && isnan(units[1].at.x) && units[2].at.z == 1);
  CHECK(units[0].health == 50 && isnan(units[1].health) && units[2].health == 30 && units[0].untouched == 7);
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_values(duel.runtime, entities, 3, health, &units[0].health, 4, NULL));

  AbiliumSpawnDef def = ABILIUM_DEF(AbiliumSpawnDef);
  def.template_id = id_of(ABILIUM_KIND_TEMPLATE, "Crate");
  size_t room = 10;
  OK(abilium_reserve(duel.runtime, &def.template_id, &room, 1));
  AbiliumEntity crate = spawn(duel.runtime, def);
  EXPECT(ABILIUM_NOT_FOUND, abilium_values(duel.runtime, &crate, 1, ATTRIBUTE("Power"), &units[0].health, stride, NULL));
  EXPECT(ABILIUM_NOT_FOUND, abilium_bounds(duel.runtime, crate, ATTRIBUTE("Power"), NULL, NULL));
}

static void states_keep_their_types(Duel duel) {
  static const char *const names[] = {"Sworn", "Hunger", "Speed", "Title", "Allegiance"};
  AbiliumValue value = {sizeof value, 0, 99, 2.5, TAG("Faction.Guild"), "Knight"};
  AbiliumState states[5];
  char text[16];
  size_t count;
  bool changed;
  for (value.type = ABILIUM_TYPE_BOOL; value.type <= ABILIUM_TYPE_TAG; value.type++) {
    AbiliumId state = TAG(names[value.type - 1]);
    OK(abilium_set_state(duel.runtime, duel.hero, state, &value, 0, &changed));
    OK(abilium_initialize_state(duel.runtime, duel.foe, state, &value));
    OK(abilium_state(duel.runtime, duel.foe, state, INTO(states[0])));
    CHECK(changed && states[0].type == value.type && !states[0].is_default);
  }
  OK(abilium_states(duel.runtime, duel.hero, INTO_EACH(states, count)));
  CHECK(count == 5 && states[0].integer == 10 && states[0].normalized == 1 && states[0].thresholds[0] == 5);
  CHECK(states[2].number == 2.5 && isinf(states[2].max) && states[3].integer == 1 && states[4].tag == value.tag);
  OK(abilium_state_text(duel.runtime, duel.hero, TAG("Title"), text, sizeof text, &count));
  CHECK(same(text, "Knight"));
  value.type = ABILIUM_TYPE_TEXT;
  EXPECT(ABILIUM_WRONG_TYPE, abilium_set_state(duel.runtime, duel.hero, TAG("Hunger"), &value, 0, NULL));
  EXPECT(ABILIUM_UNKNOWN_STATE, abilium_state(duel.runtime, duel.hero, TAG("Mark"), INTO(states[0])));
}

int main(void) {
  void (*const tests[])(Duel) = {an_effect_shows_everywhere, an_action_bar_can_be_drawn, searches_filter_and_sort,
                                 columns_use_the_hosts_layout, states_keep_their_types};
  load_pack();
  for (size_t i = 0; i < COUNT(tests); i++) {
    Duel duel = duel_in(new_runtime());
    tests[i](duel);
    OK(abilium_runtime_destroy(duel.runtime));
  }
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
