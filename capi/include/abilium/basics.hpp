// Ids, time, spans and results. Include <abilium.hpp>.
#ifndef ABILIUM_BASICS_HPP
#define ABILIUM_BASICS_HPP

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "../abilium.h"

namespace abilium {

// A number of the C API that mixes with no other kind. A default one is none.
template <class Tag, class Bits = uint64_t, Bits None = 0>
struct Id {
  Bits bits = None;

  constexpr Id() = default;
  constexpr explicit Id(Bits from) : bits(from) {}
  constexpr explicit operator bool() const { return bits != None; }
  friend constexpr bool operator==(Id a, Id b) { return a.bits == b.bits; }
  friend constexpr bool operator!=(Id a, Id b) { return a.bits != b.bits; }
  friend constexpr bool operator<(Id a, Id b) { return a.bits < b.bits; }
};

template <AbiliumKind Kind>
using DefinitionId = Id<std::integral_constant<AbiliumKind, Kind>>;
using AttributeId = DefinitionId<ABILIUM_KIND_ATTRIBUTE>;
using TagId = DefinitionId<ABILIUM_KIND_TAG>;
using DamageTypeId = DefinitionId<ABILIUM_KIND_DAMAGE_TYPE>;
using EffectId = DefinitionId<ABILIUM_KIND_EFFECT>;
using AbilityId = DefinitionId<ABILIUM_KIND_ABILITY>;
using GroupId = DefinitionId<ABILIUM_KIND_GROUP>;
using TemplateId = DefinitionId<ABILIUM_KIND_TEMPLATE>;
using ParameterId = DefinitionId<ABILIUM_KIND_PARAMETER>;

using Entity = Id<struct EntityTag>;
using StableId = Id<struct StableIdTag, uint64_t, ABILIUM_NOBODY>;
using InstanceId = Id<struct InstanceTag>;
using CastId = Id<struct CastTag>;
using RequestId = Id<struct RequestTag>;
using ClientId = Id<struct ClientTag>;
using Team = Id<struct TeamTag, uint32_t>;

using Position = AbiliumPosition;

// Whole seconds and milliseconds of <chrono> convert to it exactly.
using Time = std::chrono::duration<AbiliumTime, std::ratio<1, ABILIUM_SECOND>>;
inline constexpr Time forever{ABILIUM_FOREVER};
constexpr Time frame(int hertz) { return Time(ABILIUM_SECOND / hertz); }
inline double seconds(Time time) { return abilium_time_to_seconds(time.count()); }

// Items that lie side by side in someone else's memory.
template <class T>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(T *data, size_t size) : data_(data), size_(size) {}
  template <class Range, class Item = std::remove_pointer_t<decltype(std::data(std::declval<Range &>()))>,
            class = std::enable_if_t<std::is_convertible_v<Item (*)[], T (*)[]>>>
  constexpr Span(Range &&range) : data_(std::data(range)), size_(std::size(range)) {}

  constexpr T *data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T *begin() const { return data_; }
  constexpr T *end() const { return data_ + size_; }
  constexpr T &operator[](size_t index) const { return data_[index]; }

 private:
  T *data_ = nullptr;
  size_t size_ = 0;
};

using Bytes = Span<const uint8_t>;

// This thread's last refusal or error in words, until its next one.
inline const char *last_error() { return abilium_last_error(); }

// How a call went. It is true if the call was done.
class [[nodiscard]] Status {
 public:
  constexpr Status(AbiliumStatus code) : code_(code) {}

  constexpr explicit operator bool() const { return code_ == ABILIUM_OK; }
  constexpr AbiliumStatus code() const { return code_; }
  // Whether the rules said no, which is everyday, unlike an error.
  constexpr bool is_refusal() const { return code_ > ABILIUM_OK; }
  const char *name() const { return abilium_status_name(code_); }

  // Prints a failure and aborts, for a call that can fail only by a mistake in the program.
  void must() const {
    if (*this) return;
    std::fprintf(stderr, "abilium: %s: %s\n", name(), last_error());
    std::abort();
  }

 private:
  AbiliumStatus code_;
};

// A value, or why there is none. Taking a value that is not there aborts, as `must` does.
template <class T>
class [[nodiscard]] Result : public Status {
 public:
  Result(Status status, T value) : Status(status) {
    if (status) value_.emplace(std::move(value));
  }

  T &value() & { return must(), *value_; }
  const T &value() const & { return must(), *value_; }
  // By value, so that a loop over a temporary's is safe.
  T value() && { return must(), std::move(*value_); }
  T value_or(T other) const { return value_.value_or(std::move(other)); }
  T *operator->() { return &value(); }
  const T *operator->() const { return &value(); }

 private:
  std::optional<T> value_;
};

namespace detail {

// Converts to the C API's pointer for a type that is laid out as its own.
template <class T>
struct Raw {
  T *pointer;

  template <class C>
  operator C *() const {
    return reinterpret_cast<C *>(pointer);
  }
};

template <class T>
Raw<T> raw(T *pointer) {
  return {pointer};
}

// Calls `call(out)`, or `call(out, size)` for a struct.
template <class T, class Call>
Result<T> get(Call call) {
  T out{};
  AbiliumStatus status;
  if constexpr (std::is_invocable_v<Call, Raw<T>>) {
    status = call(raw(&out));
  } else {
    status = call(raw(&out), sizeof out);
  }
  return {status, std::move(out)};
}

// Calls `call(out, capacity, count)` until the list fits.
template <class T, class Call>
Result<std::vector<T>> list(std::vector<T> items, Call call) {
  size_t count = items.capacity() < 16 ? 16 : items.capacity();
  AbiliumStatus status;
  do {
    items.resize(count);
    status = call(raw(items.data()), items.size(), &count);
  } while (status == ABILIUM_SHORT_BUFFER);
  items.resize(count);
  return {status, std::move(items)};
}

// A handle that is destroyed with its owner. A default or moved-from one is 0, which every call refuses.
template <AbiliumStatus (*Destroy)(uint64_t)>
class Owner {
 public:
  Owner() = default;
  // Takes over a handle from the C API.
  explicit Owner(uint64_t handle) : handle_(handle) {}
  Owner(Owner &&other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
  Owner &operator=(Owner &&other) noexcept {
    Owner taken(std::move(other));
    std::swap(handle_, taken.handle_);
    return *this;
  }
  ~Owner() {
    if (handle_) Destroy(handle_);
  }

  // For the calls of the C API.
  uint64_t handle() const { return handle_; }

 private:
  uint64_t handle_ = 0;
};

// Calls `call(out)` for a handle, and gives it an owner.
template <class T, class Call>
Result<T> make(Call call) {
  uint64_t handle = 0;
  const AbiliumStatus status = call(&handle);
  return {status, T(handle)};
}

// What has been taken from the library and not yet handed on.
template <class T>
struct Backlog {
  std::vector<T> items;
  size_t next = 0, count = 0;
};

// A range for one loop, which takes its items from the library as it goes. `take(out, capacity, count)`
// is asked for `Batch` at a time. What a loop leaves early waits for the next.
template <class T, size_t Batch, class Take>
class Drain {
 public:
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T *;
    using reference = const T &;

    iterator() = default;
    explicit iterator(Drain *drain) : drain_(drain), item_(drain->next()) {}
    const T &operator*() const { return *item_; }
    const T *operator->() const { return item_; }
    iterator &operator++() { return item_ = drain_->next(), *this; }
    void operator++(int) { ++*this; }
    bool operator==(const iterator &other) const { return item_ == other.item_; }
    bool operator!=(const iterator &other) const { return item_ != other.item_; }

   private:
    Drain *drain_ = nullptr;
    const T *item_ = nullptr;
  };

  Drain(Backlog<T> &backlog, Take take) : backlog_(backlog), take_(take) {}
  iterator begin() { return iterator(this); }
  iterator end() { return {}; }
  // A failure ends the loop, and is found here afterwards.
  Status status() const { return status_; }

 private:
  const T *next() {
    if (backlog_.next == backlog_.count) {
      backlog_.items.resize(Batch);
      backlog_.next = 0;
      status_ = take_(raw(backlog_.items.data()), Batch, &backlog_.count);
    }
    return backlog_.next < backlog_.count ? &backlog_.items[backlog_.next++] : nullptr;
  }

  Backlog<T> &backlog_;
  Take take_;
  Status status_ = ABILIUM_OK;
};

template <size_t Batch, class T, class Take>
Drain<T, Batch, Take> drain(Backlog<T> &backlog, Take take) {
  return {backlog, take};
}

}  // namespace detail

// The team of this name. Any name makes one.
inline Result<Team> team(const char *name) {
  return detail::get<Team>([&](auto out) { return abilium_team(name, out); });
}

}  // namespace abilium

template <class Tag, class Bits, Bits None>
struct std::hash<abilium::Id<Tag, Bits, None>> {
  size_t operator()(abilium::Id<Tag, Bits, None> id) const { return std::hash<Bits>()(id.bits); }
};

#endif
