// Each change does the same whether it is called by name, run in a batch or queued; and tickets.
#include "harness.h"

#include <pthread.h>

static Duel named, batched, queued;
static uint64_t last_hash;

// `status` is what the named call returned. The three runtimes hand out the same handles.
static void agree(AbiliumStatus status, AbiliumCommand command) {
  OK(status);
  OK(abilium_run(batched.runtime, &command, 1, NULL));
  OK(abilium_push(queued.runtime, &command, 1, NULL, NULL));
  OK(abilium_step(queued.runtime, 0));
  CHECK(hash_of(named.runtime) != last_hash);
  last_hash = hash_of(named.runtime);
  CHECK(hash_of(batched.runtime) == last_hash && hash_of(queued.runtime) == last_hash);
}

static AbiliumCommand on_hero(AbiliumCommandKind kind, AbiliumId id, double amount) {
  AbiliumCommand command = command_of(kind, named.hero, id);
  command.amount = amount;
  command.other = named.foe;
  return command;
}

static void raw_changes(AbiliumRuntime runtime, AbiliumEntity hero) {
  AbiliumId mana = ATTRIBUTE("Mana"), mark = TAG("Mark"), fire = id_of(ABILIUM_KIND_DAMAGE_TYPE, "Fire");
  AbiliumPosition point = {0, 2, 0};
  agree(abilium_set_base(runtime, hero, mana, 80), on_hero(ABILIUM_COMMAND_SET_BASE, mana, 80));
  agree(abilium_add_to_base(runtime, hero, mana, 5), on_hero(ABILIUM_COMMAND_ADD_TO_BASE, mana, 5));
  agree(abilium_add_tag(runtime, hero, mark), on_hero(ABILIUM_COMMAND_ADD_TAG, mark, 0));
  agree(abilium_remove_tag(runtime, hero, mark), on_hero(ABILIUM_COMMAND_REMOVE_TAG, mark, 0));
  agree(abilium_damage(runtime, hero, 7, fire, named.foe), on_hero(ABILIUM_COMMAND_DAMAGE, fire, 7));
  CHECK(value_of(runtime, hero, "Health") == 86 && value_of(runtime, hero, "Mana") == 85);
  agree(abilium_kill(runtime, hero, named.foe), on_hero(ABILIUM_COMMAND_KILL, 0, 0));
  agree(abilium_revive(runtime, hero, 40), on_hero(ABILIUM_COMMAND_REVIVE, 0, 40));
  AbiliumCommand command = on_hero(ABILIUM_COMMAND_SET_POSITION, 0, 0);
  command.point = &point;
  agree(abilium_set_position(runtime, hero, point), command);
  command.kind = ABILIUM_COMMAND_SET_TEAM;
  command.team = 5;
  agree(abilium_set_team(runtime, hero, 5), command);
}

static void states(AbiliumRuntime runtime, AbiliumEntity hero) {
  AbiliumValue two = ABILIUM_DEF(AbiliumValue);
  AbiliumCommand command = on_hero(ABILIUM_COMMAND_SET_STATE, TAG("Hunger"), 0);
  two.type = ABILIUM_TYPE_INTEGER;
  two.integer = 2;
  command.value = &two;
  agree(abilium_set_state(runtime, hero, command.id, &two, 0, NULL), command);
  agree(abilium_reset_state(runtime, hero, command.id, 0, NULL), on_hero(ABILIUM_COMMAND_RESET_STATE, command.id, 0));
  command.kind = ABILIUM_COMMAND_ADD_TO_STATE;
  agree(abilium_add_to_state(runtime, hero, command.id, &two, 0, NULL), command);
  agree(abilium_add_to_state(runtime, hero, command.id, &two, 0, NULL), command);
  agree(abilium_reset_state(runtime, hero, 0, 0, NULL), on_hero(ABILIUM_COMMAND_RESET_STATE, 0, 0));
  command.kind = ABILIUM_COMMAND_INITIALIZE_STATE;
  agree(abilium_initialize_state(runtime, hero, command.id, &two), command);
}

static void effects(AbiliumRuntime runtime, AbiliumEntity hero) {
  AbiliumParameter level = {LEVEL, 50};
  AbiliumPosition origin = {1, 2, 3};
  AbiliumApplication rage = {sizeof rage, EFFECT("Rage"), named.foe, &origin, &level, 1};
  AbiliumCommand apply = on_hero(ABILIUM_COMMAND_APPLY, rage.effect, 0);
  AbiliumCommand remove = on_hero(ABILIUM_COMMAND_REMOVE_INSTANCE, 0, 0);
  apply.point = &origin;
  apply.parameters = &level;
  apply.parameter_count = 1;
  agree(abilium_apply(runtime, hero, &rage, &remove.handle), apply);
  agree(abilium_apply(runtime, hero, &rage, NULL), apply);
  agree(abilium_remove_instance(runtime, hero, remove.handle), remove);
  agree(abilium_remove_effect(runtime, hero, rage.effect, NULL), on_hero(ABILIUM_COMMAND_REMOVE_EFFECT, rage.effect, 0));
}

static void abilities(AbiliumRuntime runtime, AbiliumEntity hero) {
  AbiliumActivation fireball = aimed("Fireball", named.foe);
  AbiliumOutcome outcome;
  AbiliumPayload arrow;
  size_t count;
  agree(abilium_grant(runtime, hero, ABILITY("Spare")), on_hero(ABILIUM_COMMAND_GRANT, ABILITY("Spare"), 0));
  agree(abilium_revoke(runtime, hero, ABILITY("Spare")), on_hero(ABILIUM_COMMAND_REVOKE, ABILITY("Spare"), 0));
  for (AbiliumCommandKind kind = ABILIUM_COMMAND_CANCEL; kind <= ABILIUM_COMMAND_INTERRUPT; kind++) {
    AbiliumCommand stop = on_hero(kind, 0, 0);
    agree(abilium_activate(runtime, hero, &fireball, INTO(outcome)), on_hero(ABILIUM_COMMAND_ACTIVATE, fireball.ability, 0));
    CHECK(outcome.progress == ABILIUM_PROGRESS_CASTING);
    stop.handle = outcome.cast + 1;
    EXPECT(ABILIUM_NOT_BUSY, abilium_run(runtime, &stop, 1, NULL));
    stop.handle = outcome.cast;
    agree((kind == ABILIUM_COMMAND_CANCEL ? abilium_cancel : abilium_interrupt)(runtime, hero), stop);
  }
  agree(use(named, "Arrow"), on_hero(ABILIUM_COMMAND_ACTIVATE, ABILITY("Arrow"), 0));
  OK(abilium_drain_payloads(runtime, INTO(arrow), 1, &count));
  CHECK(count == 1 && arrow.ability == ABILITY("Arrow") && arrow.origin.y == 2 && !arrow.has_point);
  AbiliumCommand land = command_of(ABILIUM_COMMAND_LAND, named.foe, 0);
  land.data = arrow.data;
  land.data_size = arrow.data_size;
  agree(abilium_land(runtime, arrow.data, arrow.data_size, named.foe, NULL, NULL, 0), land);
}

static void every_way_agrees(void) {
  named = duel_in(new_runtime()), batched = duel_in(new_runtime()), queued = duel_in(new_runtime());
  AbiliumRestore restore = ABILIUM_DEF(AbiliumRestore);
  AbiliumCommand command = on_hero(ABILIUM_COMMAND_RESTORE, 0, 0);
  command.restore = &restore;
  last_hash = hash_of(named.runtime);
  OK(abilium_snapshot_create(named.runtime, named.hero, NULL, NULL, &restore.snapshot));
  raw_changes(named.runtime, named.hero);
  states(named.runtime, named.hero);
  effects(named.runtime, named.hero);
  abilities(named.runtime, named.hero);
  agree(abilium_restore(named.runtime, named.hero, &restore, NULL), command);
  OK(abilium_snapshot_destroy(restore.snapshot));
  OK(abilium_runtime_destroy(named.runtime));
  OK(abilium_runtime_destroy(batched.runtime));
  OK(abilium_runtime_destroy(queued.runtime));
}

static AbiliumTicket ticket_of(Duel duel, AbiliumRequest request) {
  AbiliumTicket ticket;
  OK(abilium_ticket(duel.runtime, request, &ticket, NULL, 0));
  return ticket;
}

static void tickets_follow_casts(void) {
  AbiliumQueueLimit limit = {sizeof limit, ABILIUM_QUEUE_OF_ABILITIES, 3, 0};
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  def.queue_limits = &limit;
  def.queue_limit_count = 1;
  Duel duel = duel_in(runtime_with(def, allow, allow, NULL));
  AbiliumCommand command = command_of(ABILIUM_COMMAND_ACTIVATE, duel.hero, ABILITY("Fireball"));
  AbiliumRequest requests[4];
  AbiliumOutcome outcome;
  AbiliumTicket ticket;
  AbiliumRefusal why;
  command.other = duel.foe;
  for (int i = 0; i < 3; i++) OK(abilium_request(duel.runtime, &command, &requests[i]));
  EXPECT(ABILIUM_QUEUE_FULL, abilium_push(duel.runtime, &command, 1, &requests[3], NULL));
  CHECK(requests[3] == 0 && ticket_of(duel, requests[0]) == ABILIUM_TICKET_PENDING);
  OK(abilium_cancel_ticket(duel.runtime, requests[2]));
  EXPECT(ABILIUM_NOT_FOUND, abilium_ticket_outcome(duel.runtime, requests[0], INTO(outcome)));
  OK(abilium_step(duel.runtime, 0));
  OK(abilium_ticket_outcome(duel.runtime, requests[0], INTO(outcome)));
  CHECK(outcome.cast != 0 && outcome.instance_count == 0);
  EXPECT(ABILIUM_NOT_FOUND, abilium_ticket_outcome(duel.runtime, requests[1], INTO(outcome)));
  CHECK(ticket_of(duel, requests[0]) == ABILIUM_TICKET_ACTIVE && ticket_of(duel, requests[2]) == ABILIUM_TICKET_CANCELLED);
  OK(abilium_ticket(duel.runtime, requests[1], &ticket, INTO(why)));
  CHECK(ticket == ABILIUM_TICKET_FAILED && why.status == ABILIUM_BUSY);
  OK(abilium_step(duel.runtime, ABILIUM_SECOND));
  CHECK(ticket_of(duel, requests[0]) == ABILIUM_TICKET_SUCCEEDED);
  OK(abilium_forget_ticket(duel.runtime, requests[0]));
  EXPECT(ABILIUM_UNKNOWN_TICKET, abilium_ticket(duel.runtime, requests[0], &ticket, NULL, 0));
  OK(abilium_runtime_destroy(duel.runtime));
}

static void a_backlog_can_be_dropped(void) {
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  def.instant_budget = 1;
  Duel duel = duel_in(runtime_with(def, allow, allow, NULL));
  OK(abilium_set_base(duel.runtime, duel.hero, ATTRIBUTE("Mana"), 0));
  OK(abilium_step(duel.runtime, 10 * ABILIUM_SECOND));
  EXPECT(ABILIUM_BACKLOGGED, abilium_damage(duel.runtime, duel.hero, 1, 0, 0));
  OK(abilium_drop_backlog(duel.runtime, duel.hero));
  OK(abilium_damage(duel.runtime, duel.hero, 1, 0, 0));
  CHECK(value_of(duel.runtime, duel.hero, "Mana") == 5);
  OK(abilium_runtime_destroy(duel.runtime));
}

// The ticket's refusal reads as the same refusal does when it is met directly.
static void refused_alike(Duel duel, AbiliumCommand command, const char *words) {
  AbiliumRequest request;
  AbiliumTicket ticket;
  AbiliumRefusal why;
  char text[256];
  size_t count;
  OK(abilium_request(duel.runtime, &command, &request));
  OK(abilium_step(duel.runtime, 0));
  OK(abilium_ticket(duel.runtime, request, &ticket, INTO(why)));
  CHECK(ticket == ABILIUM_TICKET_FAILED);
  OK(abilium_catalog_describe(catalog, INTO(why), text, sizeof text, &count));
  EXPECT(why.status, abilium_run(duel.runtime, &command, 1, NULL));
  CHECK(same(text, abilium_last_error()) && count == strlen(text) + 1 && error_says(words));
  why.status = ABILIUM_OK;
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_catalog_describe(catalog, INTO(why), text, sizeof text, &count));
}

static const char *forbid(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  (void)user, (void)view, (void)attempt;
  return "it is hidden";
}

static void refusals_can_be_put_into_words(void) {
  Duel duel = duel_in(runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), forbid, allow, NULL));
  AbiliumCommand command = command_of(ABILIUM_COMMAND_ACTIVATE, duel.hero, ABILITY("Smite"));
  command.other = duel.foe;
  refused_alike(duel, command, "target, entry 0, extension Sight, observed 1, it is hidden");
  OK(abilium_set_base(duel.runtime, duel.hero, ATTRIBUTE("Mana"), 5));
  command.id = ABILITY("Fireball");
  refused_alike(duel, command, "Mana, observed 5, required 30");
  OK(use(duel, "Strike"));
  command.id = ABILITY("Strike");
  refused_alike(duel, command, "ready in");
  refused_alike(duel, command_of(ABILIUM_COMMAND_APPLY, duel.hero, EFFECT("Zap")), "Zap");
  OK(abilium_runtime_destroy(duel.runtime));
}

static void an_empty_list_counts_only_with_its_flag(void) {
  load_toml("attributes.Health = { default = 100, min = 0 }\n"
            "death.health = 'Health'\n"
            "effects.Hit.damage = 10\n"
            "abilities.Nova = { area = { radius = 5 }, target = ['Hit'] }\n"
            "templates.Mage.abilities = ['Nova']\n");
  for (int way = 0; way < 5; way++) {
    Duel duel = duel_in(new_runtime());
    AbiliumEntity far = spawn(duel.runtime, mage_def("Red", 50));
    AbiliumActivation nova = aimed("Nova", 0);
    AbiliumCommand command = command_of(ABILIUM_COMMAND_ACTIVATE, duel.hero, nova.ability);
    command.targets = nova.targets = way % 2 == 0 ? &far : NULL;
    command.has_targets = nova.has_targets = way == 2 || way == 3;
    command.target_count = nova.target_count = way == 4;
    OK(abilium_activate(duel.runtime, duel.hero, &nova, NULL, 0));
    OK(abilium_run(duel.runtime, &command, 1, NULL));
    CHECK(value_of(duel.runtime, duel.foe, "Health") == (way < 2 ? 80 : 100));
    CHECK(value_of(duel.runtime, far, "Health") == (way == 4 ? 80 : 100));
    OK(abilium_runtime_destroy(duel.runtime));
  }
}

static void *hammer(void *shared) {
  const Duel *duel = shared;
  AbiliumCommand command = command_of(ABILIUM_COMMAND_ADD_TO_BASE, duel->hero, ATTRIBUTE("Power"));
  command.amount = 1;
  for (int i = 0; i < 20; i++) {
    OK(abilium_push(duel->runtime, &command, 1, NULL, NULL));
    OK(abilium_run(duel->runtime, &command, 1, NULL));
    CHECK(value_of(duel->runtime, duel->hero, "Power") > 10);
    OK(abilium_step(duel->runtime, 1));
  }
  return NULL;
}

static void any_thread_may_call(void) {
  AbiliumRuntimeDef def = ABILIUM_DEF(AbiliumRuntimeDef);
  def.threads = 2;
  Duel duel = duel_in(runtime_with(def, allow, allow, NULL));
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) CHECK(pthread_create(&threads[i], NULL, hammer, &duel) == 0);
  for (int i = 0; i < 3; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  CHECK(value_of(duel.runtime, duel.hero, "Power") == 10 + 3 * 20 * 2);
  OK(abilium_runtime_destroy(duel.runtime));
}

static void resets_and_regions_can_be_commands(void) {
  for (int is_queued = 0; is_queued < 2; is_queued++) {
    Duel duel = duel_in(new_runtime());
    AbiliumEntityInfo info;
    AbiliumCommand commands[] = {command_of(ABILIUM_COMMAND_RESET, duel.hero, 0),
                                 command_of(ABILIUM_COMMAND_SET_REGION, duel.hero, 0)};
    commands[1].handle = 7;
    OK(abilium_damage(duel.runtime, duel.hero, 7, 0, 0));
    OK(is_queued ? abilium_push(duel.runtime, commands, 2, NULL, NULL) : abilium_run(duel.runtime, commands, 2, NULL));
    OK(abilium_step(duel.runtime, 0));
    OK(abilium_entity_info(duel.runtime, duel.hero, INTO(info)));
    CHECK(info.region == 7 && value_of(duel.runtime, duel.hero, "Health") == 100);
    OK(abilium_runtime_destroy(duel.runtime));
  }
}

int main(void) {
  load_pack();
  every_way_agrees();
  resets_and_regions_can_be_commands();
  tickets_follow_casts();
  a_backlog_can_be_dropped();
  refusals_can_be_put_into_words();
  any_thread_may_call();
  an_empty_list_counts_only_with_its_flag();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
