// What the library fills in. Each struct is laid out as its namesake in abilium.h, which says what the
// fields mean, but has distinct ids and times. Include <abilium.hpp>.
#ifndef ABILIUM_RECORDS_HPP
#define ABILIUM_RECORDS_HPP

#include "basics.hpp"

namespace abilium {

using Estimate = AbiliumEstimate;
using Tooltip = AbiliumTooltip;

struct Refusal {
  AbiliumStatus status;
  AbiliumSubject subject;
  int64_t index;
  EffectId effect;
  AbiliumId about;
  double observed, required;
  Time remaining;
  const char *reason;
};

struct Event {
  AbiliumEventKind kind;
  uint32_t sequence;
  uint64_t step;
  Time time;
  Entity entity, source, target;
  AbilityId ability;
  EffectId effect;
  AttributeId attribute;
  TagId tag;
  DamageTypeId damage_type;
  InstanceId instance;
  CastId cast;
  RequestId request;
  double old_value, new_value, amount, health_lost;
  const Refusal *refusal;
  const double *lets;
  size_t let_count;
  uint32_t stacks, pulse;
  AbiliumRemoval removal;
  AbiliumEnding ending;
  bool is_paused, is_rising;
  TemplateId template_id;
};

struct Held {
  Entity holder;
  InstanceId instance;
};

struct Outcome {
  AbiliumProgress progress;
  CastId cast;
  size_t cleansed;
  const Held *instances;
  size_t instance_count;
};

struct Payload {
  AbilityId ability;
  StableId source, target;
  Position origin, point;
  bool has_point;
  const void *data;
  size_t data_size;

  Bytes bytes() const { return {static_cast<const uint8_t *>(data), data_size}; }
};

struct Attempt {
  size_t size;
  AbilityId ability;
  Entity source, target;
  CastId cast;
  uint32_t pulse;
  Position point;
  bool has_point;
};

struct EntityInfo {
  StableId id;
  TemplateId template_id;
  Position position;
  Team team;
  AbiliumActivity activity;
  AbiliumSaveMode mode;
  AbiliumRegion region;
  bool is_backlogged;
  StableId owner;
  Time lifetime;
};

struct Casting {
  CastId cast;
  AbilityId ability;
  StableId target;
  Time elapsed, remaining;
  uint32_t pulses;
  bool is_channel;
  uint64_t is_held;
};

struct Grant {
  AbilityId ability;
  Time cooldown, recharge;
  uint32_t charges, max_charges;
  bool is_direct;
  Time cooldown_length, recovery;
};

struct ActiveEffect {
  InstanceId instance;
  EffectId effect;
  StableId source;
  AbilityId ability;
  Time remaining, next_pulse;
  double shield;
  uint32_t stacks, periods;
  Position origin;
  bool has_origin, is_paused;
  Time length;
  uint32_t max_stacks;
};

struct Attribute {
  AttributeId attribute;
  double base, value, min, max;
};

struct Terms {
  Time cast, cooldown, group_cooldown;
  double range, area_radius;
  uint32_t max_targets;
};

struct Cost {
  AttributeId attribute;
  double amount;
};

struct TooltipLine {
  EffectId effect;
  AbiliumSubject recipient;
  AbiliumQuantity quantity;
  AbiliumId about;
  Estimate amount, times;
};

struct AbilityInfo {
  double range, area_radius;
  GroupId group;
  uint32_t max_targets, max_charges;
  AbiliumAffects affects;
  int32_t intent;
  bool needs_target, allows_self, is_toggle, is_host_delivered, is_usable_while_busy, revives;
  double area_angle, area_width;
  const char *clock;
  bool has_hold;
};

struct Change {
  Entity entity;
  StableId id;
  uint32_t flags;
};

struct Notice {
  AbiliumNoticeKind kind;
  Entity entity;
  StableId id;
  AbilityId ability;
  const Event *event;
  const Refusal *refusal;
};

// The details of this thread's last failure, if that was a refusal.
inline Result<Refusal> last_refusal() {
  return detail::get<Refusal>([](auto out, size_t size) { return abilium_last_refusal(out, size); });
}

}  // namespace abilium

#endif
