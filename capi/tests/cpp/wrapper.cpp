// The C++ header, on the pack of the C tests.
#include <abilium.hpp>

#include <algorithm>
#include <memory>
#include <unordered_set>

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

using namespace abilium;
using namespace std::chrono_literals;

static_assert(!std::is_convertible_v<AbilityId, EffectId> && !std::is_convertible_v<uint64_t, Entity>);
static_assert(!std::is_convertible_v<Entity, StableId> && !std::is_convertible_v<double, Time>);
static_assert(!std::is_copy_constructible_v<Runtime> && std::is_nothrow_move_constructible_v<Runtime>);
static_assert(!std::is_copy_constructible_v<Catalog> && Time(1500ms) == frame(60) * 90 && !StableId() && StableId(0));

namespace {

void check(bool holds, const char *what, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: not true: %s\n  (%s)\n", line, what, last_error());
  std::exit(1);
}

const char *allow(View, const Attempt &) { return nullptr; }

Runtime runtime_of(const Catalog &catalog, Extension sight = allow) {
  Options options;
  options.threads = 1;
  options.extend(ABILIUM_EXTENSION_POLICY, "Sight", std::move(sight)).extend(ABILIUM_EXTENSION_PLAN, "Finisher", allow);
  return Runtime::create(catalog, std::move(options)).value();
}

// Two mages on different teams, one unit apart.
struct Duel {
  Catalog catalog = Catalog::load(PACK_PATH).value();
  Runtime runtime = runtime_of(catalog);
  TemplateId mage = catalog.template_id("Mage").value();
  AttributeId health = catalog.attribute("Health").value();
  Entity hero = runtime.spawn(mage).value();
  Entity foe = runtime.spawn(Spawn(mage).at({1, 0, 0}).on_team(team("Red").value())).value();

  AbilityId ability(const char *name) const { return catalog.ability(name).value(); }
  Activation aimed(const char *name) const { return Activation(ability(name)).on(foe); }
  double foes_health() const { return runtime.value(foe, health).value(); }
};

void failures_are_values() {
  const auto broken = Catalog::from_toml("effects.Hit.damge = 1");
  CHECK(!broken && broken.code() == ABILIUM_INVALID_CONTENT && !broken.is_refusal());
  CHECK(std::string(last_error()).find("damage") != std::string::npos);
  CHECK(Catalog::from_toml({}) && Catalog::from_toml(std::string_view("[templates.A]!").substr(0, 13)));

  Duel duel;
  CHECK(duel.catalog.ability("Strik").code() == ABILIUM_UNKNOWN_NAME);
  CHECK(Runtime::create(duel.catalog).code() == ABILIUM_INVALID_CONTENT);
  CHECK(Runtime::create(duel.catalog, Options().extend(ABILIUM_EXTENSION_POLICY, "Sight", {})).code() == ABILIUM_NULL_POINTER);
  CHECK(duel.runtime.value(Entity(), duel.health).value_or(-1) == -1);
  CHECK(duel.runtime.activate(duel.hero, duel.aimed("Strike")));
  const auto again = duel.runtime.activate(duel.hero, duel.aimed("Strike"));
  const Refusal why = last_refusal().value();
  CHECK(again.is_refusal() && again.name() == std::string("on_cooldown") && why.remaining == 1s);
  CHECK(duel.catalog.describe(why).value().find("on_cooldown") == 0);
}

void owners_move_and_keep_their_callbacks() {
  const Catalog catalog = Catalog::load(PACK_PATH).value();
  auto asked = std::make_shared<Entity>();
  Runtime first = runtime_of(catalog, [asked](View view, const Attempt &attempt) -> const char * {
    *asked = attempt.target;
    return view.user(attempt.target).value() ? nullptr : "it has no body";
  });
  Runtime second = runtime_of(catalog);
  const AbiliumRuntime replaced = second.handle();
  second = std::move(first);
  CHECK(abilium_step(replaced, 1) == ABILIUM_STALE_HANDLE && first.step(1s).code() == ABILIUM_STALE_HANDLE);
  auto events = first.drain_events();
  CHECK(events.begin() == events.end() && events.status().code() == ABILIUM_STALE_HANDLE);

  const TemplateId mage = catalog.template_id("Mage").value();
  const Entity hero = second.spawn(Spawn(mage).with_user(&first)).value(), foe = second.spawn(mage).value();
  const AbilityId smite = catalog.ability("Smite").value();
  CHECK(second.activate(hero, Activation(smite).on(foe)).code() == ABILIUM_POLICY_REFUSED && *asked == foe);
  CHECK(second.activate(foe, Activation(smite).on(hero)) && second.set_user(foe, &first));
  CHECK(second.activate(hero, Activation(smite).on(foe).with(catalog.parameter("Level").value(), 7)));
  CHECK(second.value(foe, catalog.attribute("Health").value()).value() == 93);
  second = Runtime();
  CHECK(asked.use_count() == 1);
}

void changes_are_read_back() {
  Duel duel;
  Runtime &runtime = duel.runtime;
  const Entity foe = duel.foe;
  const TagId mark = duel.catalog.tag("Mark").value();
  const EffectId rage = duel.catalog.effect("Rage").value();
  const AttributeId power = duel.catalog.attribute("Power").value();
  const Scope scope = runtime.begin_changing().value();
  CHECK(!runtime.begin_reading());
  CHECK(runtime.set_base(foe, duel.health, 50) && runtime.add_to_base(foe, duel.health, 5));
  CHECK(runtime.damage(foe, 10, duel.catalog.damage_type("Fire").value(), duel.hero) && duel.foes_health() == 35);
  CHECK(runtime.bounds(foe, duel.health).value() == std::pair(0.0, 100.0));
  CHECK(runtime.add_tag(foe, mark) && runtime.has_tag(foe, mark) && runtime.tag_count(foe, mark).value() == 1);
  CHECK(runtime.remove_tag(foe, mark) && !runtime.has_tag(foe, mark));

  const auto application = Application(rage).by(duel.hero).with(duel.catalog.parameter("Level").value(), 50);
  const InstanceId instance = runtime.apply(foe, application).value();
  CHECK(runtime.value(foe, power).value() == 15 && runtime.base(foe, power).value() == 10);
  CHECK(runtime.stacks(foe, rage).value() == 1 && runtime.remaining(foe, rage).value() == 5s);
  const ActiveEffect held = runtime.effects(foe).value().at(0);
  CHECK(held.instance == instance && held.effect == rage && runtime.find(held.source).value() == duel.hero);
  CHECK(runtime.remove_effect(foe, rage).value() == 1);

  CHECK(runtime.grant(foe, duel.ability("Spare")) && runtime.revoke(foe, duel.ability("Spare")));
  CHECK(runtime.activate(duel.hero, duel.aimed("Drain"))->cast && runtime.cancel(duel.hero));
  CHECK(runtime.interrupt(duel.hero).code() == ABILIUM_NOT_BUSY);
  CHECK(runtime.release(duel.hero, duel.aimed("Drain")).code() == ABILIUM_NOT_BUSY);
  CHECK(runtime.activate(duel.hero, Activation(duel.ability("Strike")).on_nobody()) && duel.foes_health() == 35);
  CHECK(runtime.kill(foe) && runtime.info(foe)->activity == ABILIUM_ACTIVITY_DEAD && runtime.revive(foe, 9));
  const Command commands[] = {Command::damage(foe, 2), Command::apply(foe, duel.catalog.effect("Mend").value())};
  CHECK(runtime.run(commands) && runtime.push(commands) && duel.foes_health() == 22);
  CHECK(runtime.step(250ms) && duel.foes_health() == 35 && seconds(runtime.now().value()) == 0.25);
  CHECK(runtime.despawn(foe) && runtime.destroy(duel.hero) && runtime.entities()->empty());
}

void crowds_cross_in_columns() {
  struct Unit {
    int own;
    Position position;
    double health;
  };
  Duel duel;
  std::vector<Entity> crowd;
  std::vector<Unit> units(40), read(40);
  CHECK(duel.runtime.spawn_batch(std::vector<Spawn>(40, duel.mage), crowd));
  CHECK(std::unordered_set<Entity>(crowd.begin(), crowd.end()).size() == 40 && duel.runtime.entities()->size() == 42);
  for (size_t i = 0; i < 40; i++) units[i].position = {10.0f + static_cast<float>(i), 0, 0};
  CHECK(duel.runtime.set_positions(crowd, units, &Unit::position) && duel.runtime.damage(crowd[39], 1));
  CHECK(duel.runtime.positions(crowd, read, &Unit::position) && duel.runtime.values(crowd, duel.health, read, &Unit::health));
  CHECK(read[39].position.x == 49 && read[39].health == 99 && read[38].health == 100);
  read.pop_back();
  CHECK(!duel.runtime.values(crowd, duel.health, read, &Unit::health));

  Entity room[3];
  CHECK(duel.runtime.set_position(duel.foe, {48.75f, 0, 0}) && duel.runtime.set_team(crowd[38], team("Red").value()));
  const auto foes = duel.runtime.search(Search({48.75f, 0, 0}, 2).foes_of(duel.foe), room).value();
  CHECK(foes.size() == 2 && foes[0] == crowd[39] && foes[1] == crowd[37]);
  CHECK(duel.runtime.search(Search({48, 0, 0}, 0.5).allies_of(duel.foe), room).value()[0] == crowd[38]);
  CHECK(duel.runtime.activate(duel.hero, Activation(duel.ability("Smite")).on(crowd[0]).on_each(foes)));
  CHECK(duel.runtime.value(crowd[37], duel.health).value() == 97);
}

void a_range_loses_nothing() {
  Duel duel;
  ChangeReader reader = duel.runtime.change_reader().value();
  auto appeared = duel.runtime.read_changes(reader);
  CHECK(std::distance(appeared.begin(), appeared.end()) == 2);
  CHECK(duel.runtime.subscribe(ABILIUM_EVENT_DAMAGED, duel.foe));
  for (int i = 1; i <= 150; i++) CHECK(duel.runtime.damage(duel.foe, i / 1024.0, {}, duel.hero));
  int seen = 0;
  for (const int last : {70, 1000}) {
    for (const Event &event : duel.runtime.drain_events()) {
      CHECK(event.entity == duel.foe && event.source == duel.hero && event.amount == ++seen / 1024.0);
      if (seen == last) break;
    }
  }
  for (const Change &change : duel.runtime.read_changes(reader)) seen += change.entity == duel.foe ? 1 : 1000;
  CHECK(seen == 151 && duel.runtime.unsubscribe(ABILIUM_EVENT_DAMAGED, duel.foe));

  std::vector<std::vector<uint8_t>> flying;
  CHECK(duel.runtime.activate(duel.hero, duel.aimed("Arrow")) && duel.runtime.activate(duel.hero, duel.aimed("Arrow").at({2, 0, 0})));
  for (const Payload &arrow : duel.runtime.drain_payloads()) {
    CHECK(arrow.ability == duel.ability("Arrow") && arrow.has_point == (flying.size() == 1));
    flying.emplace_back(arrow.bytes().begin(), arrow.bytes().end());
  }
  const double before = duel.foes_health();
  CHECK(flying.size() == 2 && duel.runtime.land(flying[0], duel.foe) && duel.foes_health() <= before - 6);
  CHECK(duel.runtime.land(flying[1], Position{1, 0, 0}).code() == ABILIUM_TARGET_REQUIRED);
}

void the_hud_has_what_it_shows() {
  Duel duel;
  const Runtime &view = duel.runtime;
  const AbilityId fireball = duel.ability("Fireball");
  const GroupId global = duel.catalog.group("Global").value();
  CHECK(duel.catalog.name(fireball).value() == std::string("Fireball") && duel.catalog.info(fireball)->group == global);
  CHECK(duel.catalog.meta(duel.ability("Strike"), "icon")->text == std::string("sword.png"));
  CHECK(view.can_use(duel.hero, fireball) && view.can_activate(duel.hero, fireball).code() == ABILIUM_TARGET_REQUIRED);
  CHECK(view.terms(duel.hero, fireball)->cast == 1s && view.costs(duel.hero, fireball)->at(0).amount == 30);
  // A hit of 6 to 10, and three pulses of 4.
  CHECK(view.tooltip(duel.hero, duel.aimed("Fireball"))->damage.usual == 20);
  CHECK(view.tooltip_lines(duel.hero, fireball)->at(0).effect == duel.catalog.effect("Hit").value());
  const auto foreseen = duel.runtime.preview(duel.hero, duel.aimed("Strike")).value();
  CHECK(std::any_of(foreseen.begin(), foreseen.end(), [](const Event &it) { return it.health_lost == 8; }));

  CHECK(duel.runtime.activate(duel.hero, duel.aimed("Strike")) && duel.runtime.activate(duel.hero, duel.aimed("Fireball")));
  CHECK(duel.runtime.step(250ms) && view.casting(duel.hero)->ability == fireball && view.casting(duel.hero)->remaining == 750ms);
  CHECK(view.grant_info(duel.hero, duel.ability("Strike"))->cooldown == 750ms && duel.runtime.step(750ms) && duel.runtime.step(500ms));
  CHECK(view.group_cooldown(duel.hero, global).value() == 1500ms && view.group_cooldown_length(duel.hero, global).value() == 2s);
  auto bar = view.grants(duel.hero).value();
  const Grant *memory = bar.data();
  bar = view.grants(duel.foe, std::move(bar)).value();
  CHECK(bar.size() == 5 && bar.data() == memory && bar[0].charges == 2 && view.attributes(duel.hero)->size() == 3);
}

void saves_and_patches_carry_on() {
  Duel duel;
  const Entity placed = duel.runtime.spawn(Spawn(duel.mage).with_id(StableId(5))).value();
  CHECK(duel.runtime.find(StableId(5)).value() == placed && duel.runtime.despawn(placed));
  CHECK(duel.runtime.activate(duel.hero, duel.aimed("Fireball")) && duel.runtime.step(1500ms));
  const Save save = duel.runtime.save().value();
  CHECK(save.flush("cpp-slot") && Save::from_bytes({}).code() == ABILIUM_INVALID_DATA);
  const Save copies[] = {Save::from_bytes(save.bytes().value()).value(), Save::from_folder("cpp-slot").value()};
  for (const Save &copy : copies) {
    Runtime resumed = runtime_of(duel.catalog);
    CHECK(resumed.load(copy)->records()->size() == 2 && resumed.state_hash().value() == duel.runtime.state_hash().value());
  }

  const Report report = duel.runtime.patch(Catalog::from_toml("attributes.Health = {}\n[templates.Mage]").value()).value();
  const auto found = report.findings().value();
  CHECK(std::any_of(found.begin(), found.end(), [](auto &it) { return it.name && it.name == std::string("Burn"); }));
  const AttributeId renewed = duel.runtime.catalog()->current(duel.health).value();
  CHECK(renewed != duel.health && duel.runtime.attributes(duel.foe)->at(0).attribute == renewed);
}

void a_replay_shows_each_event_once() {
  Duel duel;
  Runtime &runtime = duel.runtime;
  ShownEvents shown = ShownEvents::create(runtime).value();
  CHECK(runtime.subscribe(ABILIUM_EVENT_ACTIVATED));
  const Checkpoint start = runtime.checkpoint().value();
  const auto play = [&](std::vector<const char *> abilities) {
    CHECK(runtime.rewind(start) && shown.follow_rewind(runtime));
    std::vector<Command> commands;
    for (const char *name : abilities) commands.push_back(Command::activate(duel.hero, duel.ability(name), duel.foe));
    CHECK(runtime.push(commands) && runtime.step(frame(60)) && shown.sift(runtime));
    auto events = runtime.drain_events();
    return std::distance(events.begin(), events.end());
  };
  CHECK(play({"Strike", "Smite"}) == 2 && play({"Strike"}) == 0);
  CHECK(start.difference(start)->empty() && !start.difference(runtime.checkpoint().value())->empty());
  int verdicts = 0;
  for (const Notice &notice : shown.settle(runtime.steps().value() + 1)) {
    const bool is_strike = notice.event->ability == duel.ability("Strike");
    CHECK(notice.kind == (is_strike ? ABILIUM_NOTICE_CONFIRMED : ABILIUM_NOTICE_CANCELLED));
    verdicts++;
  }
  CHECK(verdicts == 2);
}

void a_client_predicts_what_the_server_does() {
  Duel duel;
  Runtime seen = runtime_of(duel.catalog);
  const ClientId player(7);
  Server server = Server::create(duel.runtime).value();
  Client client = Client::create(seen, player).value();
  const StableId foes_id = duel.runtime.info(duel.foe)->id;
  const AbiliumViewpoint tower[] = {{{0, 0, 0}, 5}};
  CHECK(server.connect(player) && server.set_owned(player, duel.runtime.info(duel.hero)->id, true));
  CHECK(server.set_viewpoints(player, tower) && server.set_interest(player, foes_id, ABILIUM_INTEREST_ALWAYS));
  CHECK(client.set_prediction(ABILIUM_PREDICTION_HITS) && seen.subscribe(ABILIUM_EVENT_DAMAGED));
  int notices[5] = {};
  const auto run = [&] {
    for (int i = 0; i < 20; i++) {
      CHECK(client.send([&](ClientId from, Bytes packet) { CHECK(server.receive(from, packet)); }));
      CHECK(server.run_actions(duel.runtime) && duel.runtime.step(frame(60)));
      CHECK(server.send(duel.runtime, [&](ClientId to, Bytes packet) { CHECK(to == player && client.receive(packet)); }));
      CHECK(client.step(seen, frame(60)));
      for (const Notice &notice : client.drain_notices()) notices[notice.kind]++;
    }
  };
  run();
  const Entity hero = client.owned()->at(0), foe = seen.find(foes_id).value();
  CHECK(client.activate(seen, hero, Activation(duel.ability("Smite")).on(foe)));
  CHECK(seen.value(foe, duel.health).value() == 97 && duel.foes_health() == 100);
  run();
  CHECK(duel.foes_health() == 97 && notices[ABILIUM_NOTICE_CONFIRMED] == 1 && client.info()->predictions == 1);
  CHECK(client.request(seen, hero, Activation(duel.ability("Drain")).on(foe)) && !seen.casting(hero));
  run();
  CHECK(duel.runtime.casting(duel.hero) && client.release(seen, hero, duel.ability("Drain")).is_refusal());
  CHECK(client.cancel(seen, hero));
  run();
  CHECK(!duel.runtime.casting(duel.hero) && client.leave(seen) && server.disconnect(player) && seen.entities()->empty());
}

}  // namespace

int main() {
  failures_are_values();
  owners_move_and_keep_their_callbacks();
  changes_are_read_back();
  crowds_cross_in_columns();
  a_range_loses_nothing();
  the_hud_has_what_it_shows();
  saves_and_patches_carry_on();
  a_replay_shows_each_event_once();
  a_client_predicts_what_the_server_does();
}
