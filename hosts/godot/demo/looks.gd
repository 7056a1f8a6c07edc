class_name Looks
## Reads how things look from the content's `meta`.

const CONTENT: AbiliumContent = preload("res://pack.toml")


static func color(kind: StringName, definition: StringName) -> Color:
	return Color.from_string(text(kind, definition, "color"), Color.TRANSPARENT)


static func text(kind: StringName, definition: StringName, key: String) -> String:
	var meta: Variant = CONTENT.get_definition_meta(kind, definition)
	if meta is not Dictionary:
		return ""
	var table: Dictionary = meta
	return str(table.get(key, ""))
