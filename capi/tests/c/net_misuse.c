// Every mistake with a server or a client gets a status, and the game goes on.
#include "net.h"

static void goes_on(void) {
  const double health = value_of(game.real.runtime, game.real.foe, "Health");
  OK(act("Strike"));
  run(20);
  CHECK(value_of(game.real.runtime, game.real.foe, "Health") < health && game.refusal == ABILIUM_OK);
}

static void refuses_options(AbiliumStatus status, AbiliumServerDef def, const char *words) {
  AbiliumServer server = 1;
  EXPECT(status, abilium_server_create(game.real.runtime, &def, &server));
  CHECK(server == 0 && error_says(words));
}

#define WITH(...) ((AbiliumServerDef){.size = sizeof(AbiliumServerDef), __VA_ARGS__})

static void bad_pointers_and_numbers(void) {
  start(ABILIUM_DEF(AbiliumServerDef), 0, allow);
  const AbiliumRuntime real = game.real.runtime, seen = game.seen.runtime;
  const AbiliumServerDef def = ABILIUM_DEF(AbiliumServerDef);
  const AbiliumId effect = EFFECT("Hit");
  const AbiliumActivation strike = aimed("Strike", game.seen.hero);
  static const AbiliumViewpoint many[257];
  const AbiliumViewpoint nowhere = {{NAN, 0, 0}, 1};
  AbiliumServer server;
  AbiliumNotice notice;
  size_t count;
  EXPECT(ABILIUM_NULL_POINTER, abilium_server_create(real, NULL, &server));
  EXPECT(ABILIUM_NULL_POINTER, abilium_server_create(real, &def, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_server_receive(game.server, PLAYER, NULL, 9));
  EXPECT(ABILIUM_NULL_POINTER, abilium_server_send(real, game.server, NULL, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_server_set_viewpoints(game.server, PLAYER, NULL, 1));
  EXPECT(ABILIUM_NULL_POINTER, abilium_client_create(seen, PLAYER, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_client_receive(game.client, NULL, 9));
  EXPECT(ABILIUM_NULL_POINTER, abilium_client_send(game.client, NULL, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_client_activate(seen, game.client, game.seen.hero, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_client_drain_notices(game.client, NULL, sizeof notice, 1, &count));
  EXPECT(ABILIUM_NULL_POINTER, abilium_client_owned(game.client, NULL, 0, NULL));
  EXPECT(ABILIUM_NULL_POINTER, abilium_client_info(game.client, NULL, sizeof(AbiliumClientInfo)));
  EXPECT(ABILIUM_NULL_POINTER, abilium_shown_events_create(real, NULL));

  refuses_options(ABILIUM_INVALID_ARGUMENT, WITH(.packet_size = 399), "packet's size");
  refuses_options(ABILIUM_INVALID_ARGUMENT, WITH(.bytes_per_send = 1), "bytes of a send");
  refuses_options(ABILIUM_INVALID_ARGUMENT, WITH(.sight = NAN), "sight");
  refuses_options(ABILIUM_INVALID_ARGUMENT, WITH(.position_precision = -1), "precision");
  refuses_options(ABILIUM_INVALID_ARGUMENT, WITH(.actions_per_step = INFINITY), "actions of a step");
  refuses_options(ABILIUM_INVALID_ARGUMENT, WITH(.allowed_lists = &effect, .allowed_list_count = 1), "no ability");
  refuses_options(ABILIUM_NULL_POINTER, WITH(.allowed_parameter_count = 1), "allowed_parameters");
  refuses_options(ABILIUM_INVALID_ARGUMENT, (AbiliumServerDef){.size = 8}, "size");
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_server_set_viewpoints(game.server, PLAYER, &nowhere, 1));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_server_set_viewpoints(game.server, PLAYER, many, COUNT(many)));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_server_set_interest(game.server, PLAYER, 1, 3));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_client_set_prediction(game.client, 3));
  EXPECT(ABILIUM_INVALID_ARGUMENT, abilium_client_drain_notices(game.client, &notice, 8, 1, &count));
  EXPECT(ABILIUM_INVALID_DURATION, abilium_client_step(seen, game.client, -1));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_client_activate(seen, game.client, game.seen.foe, &strike));
  EXPECT(ABILIUM_INVALID_ENTITY, abilium_client_cancel(seen, game.client, 0));
  EXPECT(ABILIUM_NOT_FOUND, abilium_server_set_owned(game.server, PLAYER + 1, 1, true));
  EXPECT(ABILIUM_SHORT_BUFFER, abilium_client_owned(game.client, NULL, 0, &count));
  CHECK(count == 1);
  goes_on();
  finish();
}

static void wrong_and_stale_handles(void) {
  start(ABILIUM_DEF(AbiliumServerDef), 0, allow);
  const AbiliumRuntime real = game.real.runtime, seen = game.seen.runtime;
  AbiliumShownEvents shown;
  size_t count = 1;
  OK(abilium_shown_events_create(real, &shown));
  EXPECT(ABILIUM_WRONG_WORLD, abilium_server_run_actions(seen, game.server));
  EXPECT(ABILIUM_WRONG_WORLD, abilium_server_send(seen, game.server, post, &game.down));
  EXPECT(ABILIUM_WRONG_WORLD, abilium_client_step(real, game.client, FRAME));
  EXPECT(ABILIUM_WRONG_WORLD, abilium_client_cancel(real, game.client, game.real.hero));
  EXPECT(ABILIUM_WRONG_WORLD, abilium_client_leave(real, game.client));
  EXPECT(ABILIUM_WRONG_WORLD, abilium_shown_events_sift(seen, shown));
  CHECK(error_says("another runtime"));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_server_connect(game.client, PLAYER));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_client_step(game.client, seen, FRAME));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_client_destroy(game.server));
  goes_on();
  finish();
  OK(abilium_shown_events_destroy(shown));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_server_connect(game.server, PLAYER));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_server_destroy(game.server));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_client_send(game.client, post, &game.up));
  EXPECT(ABILIUM_STALE_HANDLE, abilium_shown_events_settle(shown, 0, NULL, 0, 0, &count));
  CHECK(count == 0);
  OK(abilium_server_destroy(0));
  OK(abilium_client_destroy(0));
}

static void rubbish_packets(void) {
  start(ABILIUM_DEF(AbiliumServerDef), 0, allow);
  Packet up = game.up.flying[(game.up.end - 1) % COUNT(game.up.flying)];
  Packet down = game.down.flying[(game.down.end - 1) % COUNT(game.down.flying)];
  EXPECT(ABILIUM_INVALID_DATA, abilium_server_receive(game.server, PLAYER, NULL, 0));
  EXPECT(ABILIUM_INVALID_DATA, abilium_client_receive(game.client, up.bytes, up.size));
  EXPECT(ABILIUM_INVALID_DATA, abilium_server_receive(game.server, PLAYER, down.bytes, down.size));
  for (size_t at = 0; at < up.size; at++) {
    EXPECT(ABILIUM_INVALID_DATA, abilium_server_receive(game.server, PLAYER, up.bytes, at));
    up.bytes[at] ^= 0x5a;
    EXPECT(ABILIUM_INVALID_DATA, abilium_server_receive(game.server, PLAYER, up.bytes, up.size));
  }
  for (size_t at = 0; at < down.size; at++) {
    EXPECT(ABILIUM_INVALID_DATA, abilium_client_receive(game.client, down.bytes, at));
    down.bytes[at] ^= 0x5a;
    EXPECT(ABILIUM_INVALID_DATA, abilium_client_receive(game.client, down.bytes, down.size));
  }
  goes_on();
  OK(abilium_server_disconnect(game.server, PLAYER));
  EXPECT(ABILIUM_NOT_FOUND, abilium_server_receive(game.server, PLAYER, up.bytes, up.size));
  finish();
}

static int meddled;

static void meddle(bool is_server) {
  meddled++;
  if (is_server) {
    EXPECT(ABILIUM_IN_CALLBACK, abilium_server_disconnect(game.server, PLAYER));
    EXPECT(ABILIUM_IN_CALLBACK, abilium_server_run_actions(game.real.runtime, game.server));
    EXPECT(ABILIUM_IN_CALLBACK, abilium_server_destroy(game.server));
    EXPECT(ABILIUM_IN_CALLBACK, abilium_step(game.real.runtime, FRAME));
  } else {
    EXPECT(ABILIUM_IN_CALLBACK, abilium_client_receive(game.client, "", 0));
    EXPECT(ABILIUM_IN_CALLBACK, abilium_client_step(game.seen.runtime, game.client, FRAME));
    EXPECT(ABILIUM_IN_CALLBACK, abilium_client_destroy(game.client));
  }
  EXPECT(ABILIUM_IN_CALLBACK, abilium_runtime_destroy(game.seen.runtime));
}

static bool is_on_server;

static const char *meddling_policy(void *user, AbiliumView view, const AbiliumAttempt *attempt) {
  (void)user, (void)view, (void)attempt;
  meddle(is_on_server);
  return NULL;
}

// The other side is not busy, so a packet can be handed straight to it.
static void meddling_courier(void *user, AbiliumClientId id, const void *data, size_t size) {
  (void)user;
  meddle(is_on_server);
  OK(is_on_server ? abilium_client_receive(game.client, data, size) : abilium_server_receive(game.server, id, data, size));
}

static void calls_from_callbacks(void) {
  start(ABILIUM_DEF(AbiliumServerDef), 0, meddling_policy);
  OK(act("Smite"));
  CHECK(meddled == 1);
  OK(abilium_client_send(game.client, meddling_courier, NULL));
  is_on_server = true;
  for (int frame = 0; frame < 10; frame++) {
    OK(abilium_server_run_actions(game.real.runtime, game.server));
    OK(abilium_step(game.real.runtime, FRAME));
  }
  OK(abilium_server_send(game.real.runtime, game.server, meddling_courier, NULL));
  CHECK(meddled == 4);
  goes_on();
  finish();
}

static void other_content(void) {
  const AbiliumServerDef def = ABILIUM_DEF(AbiliumServerDef);
  const Packet *packet;
  memset(&game, 0, sizeof game);
  game.real.runtime = new_runtime();
  load_toml("attributes.Health.default = 1");
  game.seen.runtime = new_runtime();
  OK(abilium_server_create(game.real.runtime, &def, &game.server));
  OK(abilium_server_connect(game.server, PLAYER));
  OK(abilium_client_create(game.seen.runtime, PLAYER, &game.client));
  OK(abilium_client_send(game.client, post, &game.up));
  CHECK((packet = arrival(&game.up)) != NULL);
  EXPECT(ABILIUM_INVALID_CONTENT, abilium_server_receive(game.server, PLAYER, packet->bytes, packet->size));
  OK(abilium_server_send(game.real.runtime, game.server, post, &game.down));
  CHECK((packet = arrival(&game.down)) != NULL);
  EXPECT(ABILIUM_INVALID_CONTENT, abilium_client_receive(game.client, packet->bytes, packet->size));
  EXPECT(ABILIUM_INVALID_CONTENT, abilium_client_step(game.seen.runtime, game.client, FRAME));
  CHECK(error_says("different content"));
  finish();
}

int main(void) {
  load_pack();
  bad_pointers_and_numbers();
  wrong_and_stale_handles();
  rubbish_packets();
  calls_from_callbacks();
  other_content();
  OK(abilium_catalog_destroy(catalog));
  return 0;
}
