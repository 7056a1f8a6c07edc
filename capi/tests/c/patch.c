// New content for a running world.
#include "harness.h"

// Each kind has a name that sorts first and can come or go, which changes every id.
#define PACK(first, damage)                                                                                      \
  "tags = ['Mark', '" first "Tag']\n"                                                                            \
  "death.health = 'Health'\n"                                                                                    \
  "attributes = { " first " = {}, Health = { default = 100, min = 0, max = 100 }, Mana.default = 50 }\n"         \
  "damage_types = { " first " = {}, Fire.taken = 'amount * 2' }\n"                                               \
  "profiles.Person.states = { " first "State.type = 'bool', Rank.type = 'integer', Side.type = 'tag' }\n"        \
  "[effects]\n" first " = { duration = 9, modifiers = [{ attribute = 'Mana', add = 'param." first "' }] }\n"     \
  "Hit.damage = " damage "\n"                                                                                    \
  "Zap.damage = 'param.Level'\n"                                                                                 \
  "Rage = { duration = 5, modifiers = [{ attribute = 'Mana', add = 'param.Level' }] }\n"                         \
  "[abilities]\n" first ".group = { name = '" first "', cooldown = 1 }\n"                                        \
  "Strike = { costs.Mana = 1, group = { name = 'Global', cooldown = 1 }, target = ['Hit'] }\n"                   \
  "Arrow = { deliver = 'host', parameters.Level = 1, target = ['Zap'] }\n"                                       \
  "Smite = { parameters.Level = 3, policies = ['Sight'], plan = 'Finisher', target = ['Hit'] }\n"                \
  "Spare = {}\n"                                                                                                 \
  "[templates]\n" first " = {}\n"                                                                                \
  "Mage = { abilities = ['Strike', 'Arrow', 'Smite'], profile = 'Person' }\n"

#define BEFORE PACK("Aa", "10")
#define AFTER PACK("Zz", "25")

static AbiliumCatalog compile(const char *toml) {
  AbiliumCatalogDef def = ABILIUM_DEF(AbiliumCatalogDef);
  AbiliumCatalog made;
  def.toml = toml;
  OK(abilium_catalog_create(&def, &made, NULL));
  return made;
}

// The harness goes on looking names up in the old catalog.
static AbiliumStatus patch(AbiliumRuntime runtime, const char *toml, AbiliumReport *report) {
  const AbiliumCatalog next = compile(toml);
  const AbiliumStatus status = abilium_patch(runtime, next, report);
  OK(abilium_catalog_destroy(next));
  return status;
}

static const char *sight(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  double level;
  (void)user;
  OK(abilium_attempt_parameter(view, LEVEL, &level));
  CHECK(value_of(view, attempt->target, "Health") > 0);
  return level > 5 ? "too strong" : NULL;
}

static const char *finisher(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  const AbiliumId zap = EFFECT("Zap");
  const AbiliumParameter level = {LEVEL, 4};
  AbiliumPlan plan = ABILIUM_DEF(AbiliumPlan);
  (void)user, (void)attempt;
  plan.on_target = &zap, plan.on_target_count = 1;
  plan.parameters = &level, plan.parameter_count = 1;
  OK(abilium_set_plan(view, &plan));
  return NULL;
}

static Duel start(void) { return duel_in(runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), sight, finisher, NULL)); }

static void changes_take_old_ids(Duel duel) {
  const AbiliumRuntime runtime = duel.runtime;
  const AbiliumParameter level = {LEVEL, 6};
  AbiliumActivation smite = aimed("Smite", duel.foe);
  AbiliumCommand commands[] = {command_of(ABILIUM_COMMAND_ADD_TO_BASE, duel.foe, ATTRIBUTE("Mana")),
                               command_of(ABILIUM_COMMAND_ADD_TAG, duel.foe, TAG("Mark")),
                               command_of(ABILIUM_COMMAND_APPLY, duel.foe, EFFECT("Zap")),
                               command_of(ABILIUM_COMMAND_ACTIVATE, duel.hero, ABILITY("Arrow"))};
  AbiliumValue rank = ABILIUM_DEF(AbiliumValue), side = ABILIUM_DEF(AbiliumValue);
  AbiliumLanding landing = ABILIUM_DEF(AbiliumLanding);
  AbiliumSignal signal = ABILIUM_DEF(AbiliumSignal);
  AbiliumPayload arrows[2];
  const AbiliumId mage = id_of(ABILIUM_KIND_TEMPLATE, "Mage");
  const double mana = 40;
  size_t count = 1;
  uint32_t marks;

  OK(use(duel, "Strike"));
  OK(use(duel, "Smite"));
  CHECK(value_of(runtime, duel.foe, "Health") == 100 - 25 - (25 + 4));
  smite.parameters = &level, smite.parameter_count = 1;
  EXPECT(ABILIUM_POLICY_REFUSED, abilium_activate(runtime, duel.hero, &smite, NULL, 0));
  CHECK(error_says("Sight") && error_says("too strong"));

  OK(abilium_set_base(runtime, duel.foe, ATTRIBUTE("Health"), 99));
  OK(abilium_add_to_base(runtime, duel.foe, ATTRIBUTE("Health"), 1));
  OK(abilium_set_bases(runtime, &duel.foe, 1, ATTRIBUTE("Mana"), &mana, sizeof mana, NULL));
  OK(abilium_damage(runtime, duel.foe, 5, id_of(ABILIUM_KIND_DAMAGE_TYPE, "Fire"), 0));
  commands[0].amount = 1;
  commands[2].parameters = &level, commands[2].parameter_count = 1;
  OK(abilium_reserve(runtime, &mage, &count, 1));
  OK(abilium_run(runtime, commands, COUNT(commands), NULL));
  OK(abilium_push(runtime, commands, COUNT(commands), NULL, NULL));
  OK(abilium_step(runtime, ABILIUM_SECOND / 4));
  OK(abilium_drain_payloads(runtime, INTO_EACH(arrows, count)));
  CHECK(count == 2);
  landing.data = arrows[0].data, landing.data_size = arrows[0].data_size, landing.entity = duel.foe;
  landing.parameters = &level, landing.parameter_count = 1;
  OK(abilium_land_with(runtime, &landing, NULL, 0));
  CHECK(value_of(runtime, duel.foe, "Health") == 100 - 10 - 3 * 6 && value_of(runtime, duel.foe, "Mana") == 42);

  OK(abilium_add_tag(runtime, duel.foe, TAG("Mark")));
  OK(abilium_remove_tag(runtime, duel.foe, TAG("Mark")));
  OK(abilium_tag_count(runtime, duel.foe, TAG("Mark"), &marks));
  CHECK(marks == 2);
  OK(abilium_grant(runtime, duel.foe, ABILITY("Spare")));
  OK(abilium_revoke(runtime, duel.foe, ABILITY("Spare")));
  signal.tag = TAG("Mark");
  OK(abilium_signal(runtime, duel.foe, &signal));
  rank.type = ABILIUM_TYPE_INTEGER, rank.integer = 2;
  side.type = ABILIUM_TYPE_TAG, side.tag = TAG("Mark");
  OK(abilium_reset_state(runtime, duel.foe, TAG("Rank"), 0, NULL));
  OK(abilium_initialize_state(runtime, duel.foe, TAG("Side"), &side));
  OK(abilium_set_state(runtime, duel.hero, TAG("Side"), &side, 0, NULL));
  OK(abilium_add_to_state(runtime, duel.foe, TAG("Rank"), &rank, 0, NULL));
  spawn(runtime, mage_def("Red", 50));
}

static void reads_take_old_ids(Duel duel) {
  const AbiliumRuntime view = duel.runtime;
  const AbiliumParameter level = {LEVEL, 7};
  const AbiliumActivation strike = aimed("Strike", duel.foe), smite = aimed("Smite", duel.foe);
  const AbiliumId mark = TAG("Mark"), global = id_of(ABILIUM_KIND_GROUP, "Global"), arrow = ABILITY("Arrow");
  AbiliumApplication rage = ABILIUM_DEF(AbiliumApplication);
  AbiliumSearch search = ABILIUM_DEF(AbiliumSearch);
  AbiliumServerDef rules = ABILIUM_DEF(AbiliumServerDef);
  AbiliumContribution parts[2];
  AbiliumInstance instance;
  AbiliumEvent events[16];
  AbiliumTooltip tooltip;
  AbiliumServer server;
  AbiliumEntity found;
  AbiliumCost costs[2];
  AbiliumState state;
  AbiliumGrant grant;
  AbiliumTerms terms;
  AbiliumTime time;
  double number, most;
  uint32_t stacks;
  size_t count;
  bool has;

  rage.effect = EFFECT("Rage"), rage.parameters = &level, rage.parameter_count = 1;
  OK(abilium_apply(view, duel.foe, &rage, &instance));
  CHECK(abilium_base(view, duel.foe, ATTRIBUTE("Mana"), &number) == ABILIUM_OK && number == 42);
  CHECK(abilium_values(view, &duel.foe, 1, ATTRIBUTE("Mana"), &number, sizeof number, NULL) == ABILIUM_OK && number == 49);
  CHECK(abilium_bounds(view, duel.foe, ATTRIBUTE("Health"), &number, &most) == ABILIUM_OK && most == 100);
  CHECK(abilium_has_tag(view, duel.foe, mark, &has) == ABILIUM_OK && has);
  CHECK(abilium_stacks(view, duel.foe, rage.effect, &stacks) == ABILIUM_OK && stacks == 1);
  CHECK(abilium_remaining(view, duel.foe, rage.effect, &time) == ABILIUM_OK && time == 5 * ABILIUM_SECOND);
  CHECK(abilium_instance_parameter(view, duel.foe, instance, LEVEL, &number) == ABILIUM_OK && number == 7);
  CHECK(abilium_group_cooldown(view, duel.hero, global, &time) == ABILIUM_OK && time == ABILIUM_SECOND * 3 / 4);
  CHECK(abilium_group_cooldown_length(view, duel.hero, global, &time) == ABILIUM_OK && time == ABILIUM_SECOND);
  CHECK(abilium_grant_info(view, duel.hero, arrow, INTO(grant)) == ABILIUM_OK && grant.is_direct);
  CHECK(abilium_state(view, duel.foe, TAG("Rank"), INTO(state)) == ABILIUM_OK && state.integer == 2);
  OK(abilium_contributions(view, duel.foe, ATTRIBUTE("Mana"), INTO_EACH(parts, count)));
  CHECK(count == 1 && parts[0].magnitude == 7);
  search.radius = 99, search.with_tags = &mark, search.with_tag_count = 1;
  CHECK(abilium_search(view, &search, &found, 1, &count) == ABILIUM_OK && count == 1 && found == duel.foe);
  EXPECT(ABILIUM_ON_GROUP_COOLDOWN, abilium_can_activate(view, duel.hero, &strike));
  EXPECT(ABILIUM_ON_GROUP_COOLDOWN, abilium_can_use(view, duel.hero, &strike));
  CHECK(abilium_terms(view, duel.hero, &strike, INTO(terms)) == ABILIUM_OK && terms.group_cooldown == ABILIUM_SECOND);
  CHECK(abilium_costs(view, duel.hero, &strike, INTO_EACH(costs, count)) == ABILIUM_OK && costs[0].amount == 1);
  CHECK(abilium_tooltip(view, duel.hero, &strike, INTO(tooltip)) == ABILIUM_OK && tooltip.damage.usual == 25);
  CHECK(abilium_preview(view, duel.hero, &smite, INTO_EACH(events, count)) == ABILIUM_OK && count > 0);
  CHECK(abilium_remove_effect(view, duel.foe, rage.effect, &count) == ABILIUM_OK && count == 1);
  rules.allowed_lists = &arrow, rules.allowed_list_count = 1;
  OK(abilium_server_create(view, &rules, &server));
  OK(abilium_server_destroy(server));
}

static void names_that_have_gone_are_refused(Duel duel) {
#define GONE(call) EXPECT(ABILIUM_FOREIGN_ID, call)
  const AbiliumRuntime view = duel.runtime;
  const AbiliumId attribute = ATTRIBUTE("Aa"), tag = TAG("AaTag"), effect = EFFECT("Aa");
  const AbiliumActivation activation = aimed("Aa", duel.foe);
  const uint64_t hash = hash_of(view);
  AbiliumSpawnDef def = ABILIUM_DEF(AbiliumSpawnDef);
  AbiliumContribution parts[1];
  AbiliumState state;
  AbiliumGrant grant;
  AbiliumTime time;
  uint32_t stacks;
  double number;
  size_t count;
  bool has;
  def.template_id = id_of(ABILIUM_KIND_TEMPLATE, "Aa");
  GONE(abilium_spawn(view, &def, NULL));
  GONE(abilium_set_base(view, duel.foe, attribute, 1));
  GONE(abilium_add_tag(view, duel.foe, tag));
  GONE(abilium_remove_effect(view, duel.foe, effect, NULL));
  GONE(abilium_damage(view, duel.foe, 1, id_of(ABILIUM_KIND_DAMAGE_TYPE, "Aa"), 0));
  GONE(abilium_activate(view, duel.hero, &activation, NULL, 0));
  GONE(abilium_can_use(view, duel.hero, &activation));
  GONE(abilium_value(view, duel.foe, attribute, &number));
  GONE(abilium_base(view, duel.foe, attribute, &number));
  GONE(abilium_bounds(view, duel.foe, attribute, &number, &number));
  GONE(abilium_values(view, &duel.foe, 1, attribute, &number, sizeof number, NULL));
  GONE(abilium_contributions(view, duel.foe, attribute, INTO_EACH(parts, count)));
  GONE(abilium_has_tag(view, duel.foe, tag, &has));
  GONE(abilium_tag_count(view, duel.foe, tag, &stacks));
  GONE(abilium_stacks(view, duel.foe, effect, &stacks));
  GONE(abilium_remaining(view, duel.foe, effect, &time));
  GONE(abilium_instance_parameter(view, duel.foe, 1, id_of(ABILIUM_KIND_PARAMETER, "Aa"), &number));
  GONE(abilium_group_cooldown(view, duel.foe, id_of(ABILIUM_KIND_GROUP, "Aa"), &time));
  GONE(abilium_group_cooldown_length(view, duel.foe, id_of(ABILIUM_KIND_GROUP, "Aa"), &time));
  GONE(abilium_grant_info(view, duel.foe, activation.ability, INTO(grant)));
  GONE(abilium_state(view, duel.foe, TAG("AaState"), INTO(state)));
  CHECK(hash_of(view) == hash);
}

static void old_ids_work_while_their_names_exist(void) {
  const Duel duel = start();
  OK(patch(duel.runtime, AFTER, NULL));
  changes_take_old_ids(duel);
  reads_take_old_ids(duel);
  names_that_have_gone_are_refused(duel);
  OK(abilium_runtime_destroy(duel.runtime));
}

static void the_runtimes_catalog_renews_ids_and_older_strings_stay(void) {
  const Duel duel = start();
  AbiliumCatalog current;
  AbiliumAbilityInfo info;
  AbiliumEvent events[4];
  AbiliumId strike;
  const char *gone, *name;
  size_t count;
  OK(abilium_catalog_name(catalog, ABILITY("Aa"), &gone));
  OK(abilium_subscribe(duel.runtime, duel.hero, ABILIUM_EVENT_ACTIVATED));
  OK(patch(duel.runtime, AFTER, NULL));
  OK(abilium_runtime_catalog(duel.runtime, &current));
  OK(abilium_catalog_name(current, ABILITY("Strike"), &name));
  OK(abilium_catalog_ability(current, ABILITY("Arrow"), INTO(info)));
  CHECK(info.is_host_delivered);
  EXPECT(ABILIUM_FOREIGN_ID, abilium_catalog_current_id(current, ABILITY("Aa"), &strike));
  OK(abilium_catalog_current_id(current, ABILITY("Strike"), &strike));
  OK(use(duel, "Strike"));
  OK(abilium_drain_events(duel.runtime, INTO_EACH(events, count)));
  CHECK(count == 1 && events[0].ability == strike && strike != ABILITY("Strike"));

  OK(patch(duel.runtime, BEFORE, NULL));
  OK(abilium_runtime_destroy(duel.runtime));
  CHECK(same(gone, "Aa") && same(name, "Strike"));
  OK(abilium_catalog_destroy(current));
}

static void the_report_has_each_adjustment_once(void) {
  const Duel duel = start();
  const AbiliumParameter amount = {id_of(ABILIUM_KIND_PARAMETER, "Aa"), 1};
  AbiliumApplication doomed = ABILIUM_DEF(AbiliumApplication);
  AbiliumCheckpoint earlier;
  AbiliumFinding found[8];
  AbiliumReport report = 1;
  size_t count, matches = 0;
  OK(patch(duel.runtime, PACK("Aa", "11"), &report));
  CHECK(report == 0);

  spawn(duel.runtime, mage_def("Red", 2));
  doomed.effect = EFFECT("Aa"), doomed.parameters = &amount, doomed.parameter_count = 1;
  OK(abilium_apply(duel.runtime, duel.foe, &doomed, NULL));
  OK(abilium_apply(duel.runtime, duel.hero, &doomed, NULL));
  OK(abilium_checkpoint_create(duel.runtime, &earlier));
  OK(patch(duel.runtime, AFTER, &report));
  OK(abilium_report_list(report, INTO_EACH(found, count)));
  for (const AbiliumFinding *it = found; it < found + count; it++) {
    if (it->section != ABILIUM_SECTION_EFFECTS) continue;
    CHECK(it->fault == ABILIUM_FAULT_UNKNOWN && it->remedy == ABILIUM_REMEDY_DROPPED && same(it->name, "Aa"));
    CHECK(it->entity == duel.hero && it->entity_count == 2 && strstr(it->message, "Aa"));
    matches++;
  }
  CHECK(matches == 1 && value_of(duel.runtime, duel.foe, "Mana") == 50);
  EXPECT(ABILIUM_FOREIGN_CHECKPOINT, abilium_rewind(duel.runtime, earlier));
  OK(abilium_checkpoint_destroy(earlier));
  OK(abilium_report_destroy(report));
  OK(abilium_runtime_destroy(duel.runtime));
}

static void patch_from_within(void *runtime, AbiliumView view) {
  (void)view;
  EXPECT(ABILIUM_IN_CALLBACK, abilium_patch(*(AbiliumRuntime *)runtime, catalog, NULL));
}

static void a_refused_patch_changes_nothing(void) {
  Duel duel = start();
  const uint64_t hash = hash_of(duel.runtime);
  AbiliumCatalogDef broken = ABILIUM_DEF(AbiliumCatalogDef);
  AbiliumCatalog none;
  AbiliumFinding found[2];
  AbiliumReport report = 1;
  size_t count;
  broken.toml = PACK("Zz", "'1 +'");
  EXPECT(ABILIUM_INVALID_CONTENT, abilium_catalog_create(&broken, &none, NULL));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_patch(duel.runtime, none, &report));
  CHECK(report == 0);
  EXPECT(ABILIUM_STALE_HANDLE, abilium_patch(0, catalog, NULL));
  EXPECT(ABILIUM_INVALID_CONTENT, patch(duel.runtime, "[templates.Other]", &report));
  CHECK(report == 0 && error_says("`Mage`"));
  EXPECT(ABILIUM_INVALID_CONTENT, patch(duel.runtime, AFTER "[abilities.Pray]\nconditions = ['Faith']", NULL));
  CHECK(error_says("Faith"));
  EXPECT(ABILIUM_RESTORE_FAILED, patch(duel.runtime, "schema_version = 2\n" AFTER, &report));
  OK(abilium_report_list(report, INTO_EACH(found, count)));
  CHECK(count == 1 && found[0].fault == ABILIUM_FAULT_SCHEMA_MISMATCH && found[0].remedy == ABILIUM_REMEDY_NONE);
  OK(abilium_report_destroy(report));
  OK(abilium_with_view(duel.runtime, patch_from_within, &duel.runtime));

  CHECK(hash_of(duel.runtime) == hash && value_of(duel.runtime, duel.foe, "Aa") == 0);
  OK(use(duel, "Strike"));
  CHECK(value_of(duel.runtime, duel.foe, "Health") == 90);
  OK(abilium_runtime_destroy(duel.runtime));
}

int main(void) {
  load_toml(BEFORE);
  old_ids_work_while_their_names_exist();
  the_runtimes_catalog_renews_ids_and_older_strings_stay();
  the_report_has_each_adjustment_once();
  a_refused_patch_changes_nothing();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
