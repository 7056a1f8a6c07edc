// Content, and what outlives a runtime: saves, checkpoints and reports. Include <abilium.hpp>.
#ifndef ABILIUM_CATALOG_HPP
#define ABILIUM_CATALOG_HPP

#include <string>
#include <string_view>

#include "records.hpp"

namespace abilium {

namespace detail {

template <class Call>
Result<std::string> text(Call call) {
  const auto letters = list<char>({}, call);
  return {letters, letters ? letters->data() : ""};
}

}  // namespace detail

class Catalog : public detail::Owner<abilium_catalog_destroy> {
 public:
  using Owner::Owner;

  // If the content has errors, `last_error` lists them all.
  static Result<Catalog> create(const AbiliumCatalogDef &def) {
    return detail::make<Catalog>([&](auto out) { return abilium_catalog_create(&def, out, nullptr); });
  }
  static Result<Catalog> load(const char *path) {
    auto def = ABILIUM_DEF(AbiliumCatalogDef);
    def.path = path;
    return create(def);
  }
  static Result<Catalog> from_toml(std::string_view toml) {
    auto def = ABILIUM_DEF(AbiliumCatalogDef);
    def.toml = toml.empty() ? "" : toml.data(), def.toml_size = toml.size();
    return create(def);
  }

  template <AbiliumKind Kind>
  Result<DefinitionId<Kind>> id(const char *name) const {
    return detail::get<DefinitionId<Kind>>([&](auto out) { return abilium_catalog_id(handle(), Kind, name, out); });
  }
  Result<AttributeId> attribute(const char *name) const { return id<ABILIUM_KIND_ATTRIBUTE>(name); }
  Result<TagId> tag(const char *name) const { return id<ABILIUM_KIND_TAG>(name); }
  Result<DamageTypeId> damage_type(const char *name) const { return id<ABILIUM_KIND_DAMAGE_TYPE>(name); }
  Result<EffectId> effect(const char *name) const { return id<ABILIUM_KIND_EFFECT>(name); }
  Result<AbilityId> ability(const char *name) const { return id<ABILIUM_KIND_ABILITY>(name); }
  Result<GroupId> group(const char *name) const { return id<ABILIUM_KIND_GROUP>(name); }
  Result<TemplateId> template_id(const char *name) const { return id<ABILIUM_KIND_TEMPLATE>(name); }
  Result<ParameterId> parameter(const char *name) const { return id<ABILIUM_KIND_PARAMETER>(name); }

  // The catalog owns the string.
  template <AbiliumKind Kind>
  Result<const char *> name(DefinitionId<Kind> of) const {
    return detail::get<const char *>([&](auto out) { return abilium_catalog_name(handle(), of.bits, out); });
  }
  // `path` is as for `abilium_catalog_meta`, such as "icon".
  template <AbiliumKind Kind>
  Result<AbiliumMeta> meta(DefinitionId<Kind> of, const char *path) const {
    return detail::get<AbiliumMeta>(
        [&](auto out, size_t size) { return abilium_catalog_meta(handle(), of.bits, path, out, size); });
  }
  // On the catalog of a patched runtime: today's id for an earlier one.
  template <AbiliumKind Kind>
  Result<DefinitionId<Kind>> current(DefinitionId<Kind> old) const {
    return detail::get<DefinitionId<Kind>>([&](auto out) { return abilium_catalog_current_id(handle(), old.bits, out); });
  }
  Result<AbilityInfo> info(AbilityId of) const {
    return detail::get<AbilityInfo>(
        [&](auto out, size_t size) { return abilium_catalog_ability(handle(), of.bits, out, size); });
  }
  Result<std::string> describe(const Refusal &refusal) const {
    return detail::text([&](auto... out) {
      return abilium_catalog_describe(handle(), detail::raw(&refusal), sizeof refusal, out...);
    });
  }
};

class Save : public detail::Owner<abilium_save_destroy> {
 public:
  using Owner::Owner;

  static Result<Save> from_bytes(Bytes bytes) {
    return detail::make<Save>([&](auto out) { return abilium_save_from_bytes(bytes.data(), bytes.size(), out); });
  }
  static Result<Save> from_folder(const char *folder) {
    return detail::make<Save>([&](auto out) { return abilium_save_from_folder(folder, out); });
  }

  // The save owns the bytes, so a temporary one does not give them.
  Result<Bytes> bytes() const & {
    const void *data = nullptr;
    size_t size = 0;
    const Status status = abilium_save_bytes(handle(), &data, &size);
    return {status, Bytes(static_cast<const uint8_t *>(data), size)};
  }
  void bytes() const && = delete;
  Status flush(const char *folder) const { return abilium_save_flush(handle(), folder, nullptr); }
};

// What a load did with each record. It owns what they point at.
class Import : public detail::Owner<abilium_import_destroy> {
 public:
  using Owner::Owner;

  Result<std::vector<AbiliumRecord>> records() const {
    return detail::list<AbiliumRecord>(
        {}, [&](auto out, auto... room) { return abilium_import_list(handle(), out, sizeof(AbiliumRecord), room...); });
  }
};

// What a patch adjusted. It owns the strings.
class Report : public detail::Owner<abilium_report_destroy> {
 public:
  using Owner::Owner;

  Result<std::vector<AbiliumFinding>> findings() const {
    return detail::list<AbiliumFinding>(
        {}, [&](auto out, auto... room) { return abilium_report_list(handle(), out, sizeof(AbiliumFinding), room...); });
  }
};

class Checkpoint : public detail::Owner<abilium_checkpoint_destroy> {
 public:
  using Owner::Owner;

  // The first thing in which the two differ, or "".
  Result<std::string> difference(const Checkpoint &other) const {
    return detail::text([&](auto... out) { return abilium_checkpoint_difference(handle(), other.handle(), out...); });
  }
};

}  // namespace abilium

#endif
