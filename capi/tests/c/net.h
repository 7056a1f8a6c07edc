// What the tests of multiplayer share: a server and one client, over a link that delays and loses.
#ifndef NET_H
#define NET_H

#include "harness.h"

#define FRAME (ABILIUM_SECOND / 60)
#define PLAYER 7

typedef struct Packet {
  int due;
  size_t size;
  unsigned char bytes[1200];
} Packet;

typedef struct Link {
  Packet flying[64];
  size_t first, end, largest;
  int now, delay, lost;
  uint32_t dice, loss;  // of every hundred
} Link;

static inline void post(void *user, AbiliumClientId id, const void *data, size_t size) {
  Link *link = user;
  Packet *packet = &link->flying[link->end % COUNT(link->flying)];
  CHECK(id == PLAYER && size <= sizeof packet->bytes && link->end - link->first < COUNT(link->flying));
  link->largest = size > link->largest ? size : link->largest;
  link->dice = link->dice * 1664525u + 1013904223u;
  if ((link->dice >> 16) % 100 < link->loss) {
    link->lost++;
    return;
  }
  packet->due = link->now + link->delay;
  packet->size = size;
  memcpy(packet->bytes, data, size);
  link->end++;
}

static inline Packet *arrival(Link *link) {
  Packet *packet = &link->flying[link->first % COUNT(link->flying)];
  if (link->first == link->end || packet->due > link->now) return NULL;
  link->first++;
  return packet;
}

static struct {
  Duel real, seen;
  AbiliumServer server;
  AbiliumClient client;
  Link up, down;
  // What the client has been told: how many of each kind, and the last of each.
  int blows, notices[5];
  AbiliumNotice last[5];
  double confirmed_damage;
  AbiliumStatus refusal;
} game;

static inline AbiliumStableId stable_id(AbiliumView view, AbiliumEntity entity) {
  AbiliumEntityInfo info;
  OK(abilium_entity_info(view, entity, INTO(info)));
  return info.id;
}

static inline void take_notices(void) {
  AbiliumNotice notices[2];
  size_t count;
  do {
    OK(abilium_client_drain_notices(game.client, INTO_EACH(notices, count)));
    for (const AbiliumNotice *it = notices; it < notices + count; it++) {
      const bool is_verdict = it->kind == ABILIUM_NOTICE_CONFIRMED || it->kind == ABILIUM_NOTICE_CANCELLED;
      CHECK(it->kind < COUNT(game.notices) && (it->event != NULL) == is_verdict);
      CHECK((it->refusal != NULL) == (it->kind == ABILIUM_NOTICE_REFUSED));
      game.notices[it->kind]++;
      game.last[it->kind] = *it;
      if (is_verdict) CHECK(it->event->kind == ABILIUM_EVENT_DAMAGED && it->event->entity == it->entity);
      if (it->kind == ABILIUM_NOTICE_CONFIRMED) game.confirmed_damage += it->event->amount;
      if (it->refusal) game.refusal = it->refusal->status;
    }
  } while (count == COUNT(notices));
}

static inline void run(int frames) {
  for (int frame = 0; frame < frames; frame++) {
    AbiliumEvent events[16];
    size_t count;
    const Packet *packet;
    game.up.now++, game.down.now++;
    OK(abilium_client_send(game.client, post, &game.up));
    while ((packet = arrival(&game.up))) OK(abilium_server_receive(game.server, PLAYER, packet->bytes, packet->size));
    OK(abilium_server_run_actions(game.real.runtime, game.server));
    OK(abilium_step(game.real.runtime, FRAME));
    if (game.down.now % 2) OK(abilium_server_send(game.real.runtime, game.server, post, &game.down));
    while ((packet = arrival(&game.down))) OK(abilium_client_receive(game.client, packet->bytes, packet->size));
    OK(abilium_client_step(game.seen.runtime, game.client, FRAME));
    OK(abilium_drain_events(game.seen.runtime, INTO_EACH(events, count)));
    game.blows += (int)count;
    take_notices();
  }
}

// The client owns the hero, and has had time to see both. `sight` is the policy of both runtimes.
static inline void start(AbiliumServerDef def, uint32_t loss, AbiliumExtensionFn sight) {
  size_t count;
  memset(&game, 0, sizeof game);
  game.up.delay = game.down.delay = 4;
  game.up.loss = game.down.loss = loss;
  game.up.dice = 1;
  game.real = duel_in(runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), sight, allow, NULL));
  game.seen.runtime = runtime_with(ABILIUM_DEF(AbiliumRuntimeDef), sight, allow, NULL);
  OK(abilium_subscribe(game.seen.runtime, 0, ABILIUM_EVENT_DAMAGED));
  OK(abilium_server_create(game.real.runtime, &def, &game.server));
  OK(abilium_server_connect(game.server, PLAYER));
  OK(abilium_server_set_owned(game.server, PLAYER, stable_id(game.real.runtime, game.real.hero), true));
  OK(abilium_client_create(game.seen.runtime, PLAYER, &game.client));
  run(45);
  OK(abilium_client_owned(game.client, &game.seen.hero, 1, &count));
  OK(abilium_find(game.seen.runtime, stable_id(game.real.runtime, game.real.foe), &game.seen.foe));
  CHECK(count == 1 && game.notices[ABILIUM_NOTICE_APPEARED] == 2);
}

static inline AbiliumStatus act(const char *ability) {
  AbiliumActivation activation = aimed(ability, game.seen.foe);
  return abilium_client_activate(game.seen.runtime, game.client, game.seen.hero, &activation);
}

static inline void finish(void) {
  OK(abilium_check_invariants(game.real.runtime));
  OK(abilium_runtime_destroy(game.real.runtime));
  OK(abilium_server_destroy(game.server));
  OK(abilium_client_destroy(game.client));
  OK(abilium_runtime_destroy(game.seen.runtime));
}

#endif
