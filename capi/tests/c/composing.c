// What a host sees of composed content: reach from formulas, abilities' tags, talents and displacement.
#include "harness.h"

static const char *const PACK =
    "tags = ['School.Frost', 'Use.Spell']\n"
    "attributes.Span.default = 2\n"
    "templates.Mage.abilities = ['Nova', 'Rest']\n"
    "abilities.Rest = {}\n"
    "[abilities.Nova]\n"
    "tags = ['School.Frost', 'Use.Spell']\n"
    "parameters.Level = 1\n"
    "range = '10 * param.Level'\n"
    "area = { radius = 'source.Span', max_targets = '1.75 * source.Span' }\n"
    "[effects]\n"
    "Mark = { duration = 9, stacking = { by = 'source', max_holders = 1 } }\n"
    "Talent = { duration = inf, modifiers = [{ attribute = 'Span', add = 1 },\n"
    "                                        { attribute = 'Span', percent = 100, for = ['School'] }] }\n";

static void give(Duel duel, const char *effect, AbiliumEntity recipient) {
  AbiliumApplication application = ABILIUM_DEF(AbiliumApplication);
  application.effect = EFFECT(effect);
  application.source = duel.hero;
  OK(abilium_apply(duel.runtime, recipient, &application, NULL));
}

static void abilities_list_their_tags(void) {
  AbiliumId tags[2];
  size_t count;
  OK(abilium_catalog_ability_tags(catalog, ABILITY("Nova"), tags, COUNT(tags), &count));
  CHECK(count == 2 && tags[0] == TAG("School.Frost") && tags[1] == TAG("Use.Spell"));
  OK(abilium_catalog_ability_tags(catalog, ABILITY("Rest"), tags, COUNT(tags), &count));
  CHECK(count == 0);
  EXPECT(ABILIUM_SHORT_BUFFER, abilium_catalog_ability_tags(catalog, ABILITY("Nova"), tags, 1, &count));
  CHECK(count == 2);
  EXPECT(ABILIUM_FOREIGN_ID, abilium_catalog_ability_tags(catalog, ABILITY("Nova") | 0xffff, tags, COUNT(tags), &count));
}

static void reach_is_worked_out_without_a_target(Duel duel) {
  AbiliumActivation nova = aimed("Nova", 0), rest = aimed("Rest", 0);
  AbiliumParameter level = {LEVEL, 3};
  AbiliumTerms reach;
  uint64_t hash = hash_of(duel.runtime);
  OK(abilium_terms(duel.runtime, duel.hero, &nova, INTO(reach)));
  CHECK(reach.range == 10 && reach.area_radius == 2 && reach.max_targets == 3);
  nova.parameters = &level;
  nova.parameter_count = 1;
  OK(abilium_terms(duel.runtime, duel.hero, &nova, INTO(reach)));
  CHECK(reach.range == 30);
  OK(abilium_terms(duel.runtime, duel.hero, &rest, INTO(reach)));
  CHECK(reach.range == INFINITY && isnan(reach.area_radius) && reach.max_targets == 0);
  EXPECT(ABILIUM_NULL_POINTER, abilium_terms(duel.runtime, duel.hero, NULL, INTO(reach)));
  CHECK(hash_of(duel.runtime) == hash);
}

static void a_talent_counts_in_reach_but_not_in_the_value(Duel duel) {
  AbiliumActivation nova = aimed("Nova", 0);
  AbiliumContribution parts[2];
  AbiliumTerms reach;
  size_t count;
  give(duel, "Talent", duel.hero);
  OK(abilium_contributions(duel.runtime, duel.hero, ATTRIBUTE("Span"), INTO_EACH(parts, count)));
  CHECK(count == 2 && parts[0].is_conditional == 0 && parts[1].is_conditional == 1 && parts[1].magnitude == 100);
  CHECK(value_of(duel.runtime, duel.hero, "Span") == 3);
  OK(abilium_terms(duel.runtime, duel.hero, &nova, INTO(reach)));
  CHECK(reach.area_radius == 6 && reach.max_targets == 10);
}

static void a_mark_that_moves_on_is_displaced(Duel duel) {
  AbiliumEvent events[2];
  size_t count;
  OK(abilium_subscribe(duel.runtime, 0, ABILIUM_EVENT_REMOVED));
  give(duel, "Mark", duel.foe);
  give(duel, "Mark", duel.hero);
  OK(abilium_drain_events(duel.runtime, INTO_EACH(events, count)));
  CHECK(count == 1 && events[0].entity == duel.foe && events[0].effect == EFFECT("Mark"));
  CHECK(events[0].removal == ABILIUM_REMOVAL_DISPLACED);
}

int main(void) {
  load_pack();
  load_toml(PACK);
  Duel duel = duel_in(new_runtime());
  abilities_list_their_tags();
  reach_is_worked_out_without_a_target(duel);
  a_talent_counts_in_reach_but_not_in_the_value(duel);
  a_mark_that_moves_on_is_displaced(duel);
  OK(abilium_runtime_destroy(duel.runtime));
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
