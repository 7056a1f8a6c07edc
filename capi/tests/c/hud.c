// What a HUD reads: terms, buttons, tooltips, the facts of definitions, and sweeps across a save.
#include "harness.h"

#define SECONDS(count) abilium_time_from_seconds(count)
#define FOREIGN(id) ((id) | 0xffff)
#define GLOBAL id_of(ABILIUM_KIND_GROUP, "Global")

static const char *const PACK =
    "tags = ['Kind.Fire', 'Kind.Harm']\n"
    "death.health = 'Health'\n"
    "attributes = { Health = { default = 100, min = 0 }, Mana = { default = 50, min = 0 }, Power.default = 10 }\n"
    "damage_types.Fire.taken = 'amount / 2'\n"
    "templates.Mage.abilities = ['Bolt', 'Dash', 'Rally', 'Draw']\n"
    "[effects]\n"
    "Hit = { damage = 'random(10, 20)', damage_type = 'Fire' }\n"
    "Burn = { tags = ['Kind.Fire', 'Kind.Harm'], duration = '0.6 * source.Power', period = 2, pulse.damage = 5,"
    " stacking.max = 3 }\n"
    "Mend.heal = 4\n"
    "Brace = { clock = 'Turn', duration = 2, stacking.max = 'source.Power', absorb.amount = 9, modifiers = [\n"
    "  { attribute = 'Power', add = 1 }, { attribute = 'Power', percent = 2 },\n"
    "  { attribute = 'Power', multiply = 3 }, { attribute = 'Mana', set = 4 }] }\n"
    "EndTurn.tick = ['Turn']\n"
    "[abilities]\n"
    "Dash.charges = { max = 2, recovery = 5 }\n"
    "Rally = { clock = 'Turn', cooldown = 3, area = { radius = 4, angle = 90 }, self = ['Brace'], target = ['Mend'] }\n"
    "Draw = { hold.min = 0.5, area = { radius = 9, width = 2 }, target = ['Hit'] }\n"
    "[abilities.Bolt]\n"
    "costs = { Mana = '3 * source.Power', Health = 5 }\n"
    "cast = 1\n"
    "cooldown = '0.8 * source.Power'\n"
    "group = { name = 'Global', cooldown = '0.4 * source.Power' }\n"
    "range = 30\n"
    "self = ['Mend']\n"
    "target = ['Hit', 'Burn']\n";

static bool spans(AbiliumEstimate it, double least, double usual, double greatest) {
  return it.least == least && it.usual == usual && it.greatest == greatest;
}

static void definitions_describe_themselves(void) {
  AbiliumAbilityInfo ability;
  AbiliumEffectInfo effect;
  AbiliumId tags[2];
  size_t count;
  OK(abilium_catalog_ability(catalog, ABILITY("Rally"), INTO(ability)));
  CHECK(same(ability.clock, "Turn") && ability.area_angle == 90 && isnan(ability.area_width) && !ability.has_hold);
  OK(abilium_catalog_ability(catalog, ABILITY("Draw"), INTO(ability)));
  CHECK(!ability.clock && isnan(ability.area_angle) && ability.area_width == 2 && ability.has_hold);

  OK(abilium_catalog_effect(catalog, EFFECT("Burn"), INTO(effect)));
  CHECK(effect.is_persistent && effect.max_stacks == 3 && !effect.clock);
  OK(abilium_catalog_effect(catalog, EFFECT("Brace"), INTO(effect)));
  CHECK(effect.max_stacks == 0 && same(effect.clock, "Turn"));
  OK(abilium_catalog_effect(catalog, EFFECT("Hit"), INTO(effect)));
  CHECK(!effect.is_persistent && effect.max_stacks == 1);
  OK(abilium_catalog_effect_tags(catalog, EFFECT("Burn"), tags, COUNT(tags), &count));
  CHECK(count == 2 && tags[0] == TAG("Kind.Fire") && tags[1] == TAG("Kind.Harm"));

  EXPECT(ABILIUM_SHORT_BUFFER, abilium_catalog_effect_tags(catalog, EFFECT("Burn"), NULL, 0, &count));
  CHECK(count == 2);
  EXPECT(ABILIUM_FOREIGN_ID, abilium_catalog_effect_tags(catalog, FOREIGN(EFFECT("Burn")), tags, 2, &count));
  EXPECT(ABILIUM_FOREIGN_ID, abilium_catalog_effect(catalog, FOREIGN(EFFECT("Burn")), INTO(effect)));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_catalog_effect(catalog, ABILITY("Bolt"), INTO(effect)));
  EXPECT(ABILIUM_NULL_POINTER, abilium_catalog_effect(catalog, EFFECT("Burn"), NULL, sizeof effect));
}

static void terms_need_no_target(Duel duel) {
  AbiliumActivation bolt = aimed("Bolt", 0), draw = aimed("Draw", 0);
  AbiliumTerms terms;
  AbiliumCost costs[2];
  size_t count;
  OK(abilium_terms(duel.runtime, duel.hero, &bolt, INTO(terms)));
  CHECK(terms.cast == SECONDS(1) && terms.cooldown == SECONDS(8) && terms.group_cooldown == SECONDS(4));
  CHECK(terms.range == 30 && isnan(terms.area_radius) && terms.max_targets == 0);
  OK(abilium_terms(duel.runtime, duel.hero, &draw, INTO(terms)));
  CHECK(terms.cast == SECONDS(0.5) && terms.cooldown == 0 && terms.area_radius == 9);
  OK(abilium_costs(duel.runtime, duel.hero, &bolt, INTO_EACH(costs, count)));
  CHECK(count == 2 && costs[0].attribute == ATTRIBUTE("Mana") && costs[0].amount == 30);
  CHECK(costs[1].attribute == ATTRIBUTE("Health") && costs[1].amount == 5);
  EXPECT(ABILIUM_SHORT_BUFFER, abilium_costs(duel.runtime, duel.hero, &bolt, costs, sizeof costs[0], 1, &count));
  CHECK(count == 2);
  OK(abilium_can_use(duel.runtime, duel.hero, &bolt));
  EXPECT(ABILIUM_TARGET_REQUIRED, abilium_can_activate(duel.runtime, duel.hero, &bolt));
}

static void tooltips_have_totals_and_lines(Duel duel) {
  AbiliumActivation bolt = aimed("Bolt", 0), rally = aimed("Rally", 0);
  AbiliumTooltip totals;
  AbiliumTooltipLine lines[8];
  size_t count;
  uint64_t hash = hash_of(duel.runtime);
  OK(abilium_tooltip(duel.runtime, duel.hero, &bolt, INTO(totals)));
  CHECK(spans(totals.damage, 25, 30, 35) && spans(totals.healing, 4, 4, 4));
  bolt.target = duel.foe;
  OK(abilium_tooltip_lines(duel.runtime, duel.hero, &bolt, INTO_EACH(lines, count)));
  CHECK(count == 4 && lines[0].quantity == ABILIUM_QUANTITY_HEALING && lines[0].recipient == ABILIUM_SUBJECT_SOURCE);
  CHECK(lines[1].effect == EFFECT("Hit") && lines[1].recipient == ABILIUM_SUBJECT_TARGET);
  CHECK(lines[1].quantity == ABILIUM_QUANTITY_DAMAGE && lines[1].about == id_of(ABILIUM_KIND_DAMAGE_TYPE, "Fire"));
  CHECK(spans(lines[1].amount, 5, 7.5, 10) && spans(lines[1].times, 1, 1, 1));
  CHECK(lines[2].quantity == ABILIUM_QUANTITY_DURATION && lines[2].amount.usual == 6);
  CHECK(lines[3].effect == EFFECT("Burn") && lines[3].about == 0 && spans(lines[3].times, 3, 3, 3));

  OK(abilium_tooltip_lines(duel.runtime, duel.hero, &rally, INTO_EACH(lines, count)));
  const AbiliumQuantity modifiers[] = {ABILIUM_QUANTITY_ADD, ABILIUM_QUANTITY_PERCENT, ABILIUM_QUANTITY_MULTIPLY,
                                       ABILIUM_QUANTITY_SET};
  CHECK(count == 7 && lines[5].quantity == ABILIUM_QUANTITY_SHIELD && lines[5].amount.usual == 9);
  for (int i = 1; i <= 4; i++) {
    CHECK(lines[i].quantity == modifiers[i - 1] && lines[i].amount.usual == i);
    CHECK(lines[i].about == ATTRIBUTE(i < 4 ? "Power" : "Mana"));
  }
  EXPECT(ABILIUM_SHORT_BUFFER, abilium_tooltip_lines(duel.runtime, duel.hero, &rally, NULL, 0, 0, &count));
  CHECK(count == 7 && hash_of(duel.runtime) == hash);
}

static void each_query_gives(AbiliumStatus status, AbiliumView view, AbiliumEntity source, const AbiliumActivation *it) {
  AbiliumTerms terms;
  AbiliumTooltip totals;
  AbiliumCost costs[2];
  AbiliumTooltipLine lines[8];
  size_t cost_count = 9, line_count = 9;
  EXPECT(status, abilium_can_use(view, source, it));
  EXPECT(status, abilium_terms(view, source, it, INTO(terms)));
  EXPECT(status, abilium_costs(view, source, it, INTO_EACH(costs, cost_count)));
  EXPECT(status, abilium_tooltip(view, source, it, INTO(totals)));
  EXPECT(status, abilium_tooltip_lines(view, source, it, INTO_EACH(lines, line_count)));
  CHECK(cost_count == 0 && line_count == 0);
}

static void queries_refuse_bad_input(Duel duel) {
  AbiliumActivation bolt = aimed("Bolt", 0), foreign = bolt;
  AbiliumEntity gone = spawn(duel.runtime, mage_def("Red", 0));
  AbiliumRuntime destroyed = new_runtime();
  AbiliumTooltip totals;
  AbiliumTime length;
  foreign.ability = FOREIGN(bolt.ability);
  OK(abilium_despawn(duel.runtime, gone));
  OK(abilium_runtime_destroy(destroyed));
  each_query_gives(ABILIUM_NULL_POINTER, duel.runtime, duel.hero, NULL);
  each_query_gives(ABILIUM_FOREIGN_ID, duel.runtime, duel.hero, &foreign);
  each_query_gives(ABILIUM_INVALID_ENTITY, duel.runtime, gone, &bolt);
  each_query_gives(ABILIUM_STALE_HANDLE, destroyed, duel.hero, &bolt);
  EXPECT(ABILIUM_NULL_POINTER, abilium_terms(duel.runtime, duel.hero, &bolt, NULL, sizeof(AbiliumTerms)));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_tooltip(duel.runtime, duel.hero, &bolt, &totals, sizeof &totals));
  EXPECT(ABILIUM_NULL_POINTER, abilium_group_cooldown_length(duel.runtime, duel.hero, GLOBAL, NULL));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_group_cooldown_length(duel.runtime, gone, GLOBAL, &length));
}

// Two seconds after Bolt has committed.
static void expect_sweeps(Duel duel) {
  AbiliumActivation bolt = aimed("Bolt", 0);
  AbiliumGrant grant;
  AbiliumActiveEffect effects[1];
  AbiliumRefusal why;
  AbiliumTime left, length;
  size_t count;
  OK(abilium_grant_info(duel.runtime, duel.hero, ABILITY("Bolt"), INTO(grant)));
  CHECK(grant.cooldown == SECONDS(6) && grant.cooldown_length == SECONDS(8) && grant.recovery == 0);
  OK(abilium_grant_info(duel.runtime, duel.hero, ABILITY("Dash"), INTO(grant)));
  CHECK(grant.charges == 1 && grant.recharge == SECONDS(2) && grant.recovery == SECONDS(5) && grant.cooldown_length == 0);
  OK(abilium_group_cooldown(duel.runtime, duel.hero, GLOBAL, &left));
  OK(abilium_group_cooldown_length(duel.runtime, duel.hero, GLOBAL, &length));
  CHECK(left == SECONDS(2) && length == SECONDS(4));
  OK(abilium_group_cooldown_length(duel.runtime, duel.foe, GLOBAL, &length));
  CHECK(length == 0);
  OK(abilium_effects(duel.runtime, duel.foe, INTO_EACH(effects, count)));
  CHECK(count == 1 && effects[0].remaining == SECONDS(4) && effects[0].length == SECONDS(6) && effects[0].max_stacks == 3);
  EXPECT(ABILIUM_ON_COOLDOWN, abilium_can_use(duel.runtime, duel.hero, &bolt));
  OK(abilium_last_refusal(INTO(why)));
  CHECK(why.remaining == SECONDS(6));
}

static void sweeps_survive_a_save(Duel duel) {
  Duel later = {new_runtime(), 0, 0};
  AbiliumEntityInfo hero, foe;
  AbiliumSave save;
  OK(use(duel, "Dash"));
  OK(use(duel, "Bolt"));
  OK(abilium_step(duel.runtime, SECONDS(1)));  // a cast commits at the end of a step
  OK(abilium_step(duel.runtime, SECONDS(2)));
  OK(abilium_set_base(duel.runtime, duel.hero, ATTRIBUTE("Power"), 99));
  expect_sweeps(duel);

  OK(abilium_entity_info(duel.runtime, duel.hero, INTO(hero)));
  OK(abilium_entity_info(duel.runtime, duel.foe, INTO(foe)));
  OK(abilium_save_create(duel.runtime, &save, NULL, 0));
  OK(abilium_load(later.runtime, save, NULL, NULL));
  OK(abilium_find(later.runtime, hero.id, &later.hero));
  OK(abilium_find(later.runtime, foe.id, &later.foe));
  expect_sweeps(later);
  OK(abilium_save_destroy(save));
  OK(abilium_runtime_destroy(later.runtime));
}

int main(void) {
  load_pack();
  load_toml(PACK);
  Duel duel = duel_in(new_runtime());
  definitions_describe_themselves();
  terms_need_no_target(duel);
  tooltips_have_totals_and_lines(duel);
  queries_refuse_bad_input(duel);
  sweeps_survive_a_save(duel);
  OK(abilium_runtime_destroy(duel.runtime));
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
