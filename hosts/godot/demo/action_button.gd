class_name ActionButton
extends Button
## One ability, with its key, cost, cooldown and tooltip.

var _unit: AbiliumUnit
var _ability: StringName
var _number: int


func _init(unit: AbiliumUnit, ability: StringName, number: int) -> void:
	_unit = unit
	_ability = ability
	_number = number
	custom_minimum_size = Vector2(84, 60)
	focus_mode = Control.FOCUS_NONE


func _process(_delta: float) -> void:
	visible = _ability in _unit.get_abilities()
	queue_redraw()


func _draw() -> void:
	var timers := _unit.get_cooldown(_ability)
	if not timers:
		return
	var color := Looks.color(&"abilities", _ability)
	if _unit.check_use(_ability):
		color = color.lerp(Color.DIM_GRAY, 0.7)
	draw_rect(Rect2(Vector2.ZERO, size), color.darkened(0.55))
	var remaining: float = timers["remaining"]
	var length: float = timers["length"]
	if remaining > 0.0:
		var height := size.y * remaining / length
		draw_rect(Rect2(0.0, size.y - height, size.x, height), Color(0, 0, 0, 0.6))
	draw_rect(Rect2(Vector2.ZERO, size), color, false, 2.0)
	var costs: Dictionary = _unit.get_terms(_ability).get("costs", {})
	_write("%d  %s" % [_number, _ability], 26.0, 15)
	_write("%.1f s" % remaining if remaining > 0.0 else "%d mana" % costs.get(&"Mana", 0), 46.0, 13)


func _get_tooltip(_at: Vector2) -> String:
	var words := Looks.text(&"abilities", _ability, "text")
	var numbers := _unit.get_tooltip(_ability)
	for total: String in ["damage", "healing"]:
		if numbers and numbers[total]["usual"] > 0.0:
			words += "\nAbout %d %s." % [numbers[total]["usual"], total]
	return words


func _write(words: String, y: float, font_size: int) -> void:
	var font := get_theme_default_font()
	draw_string(font, Vector2(0.0, y), words, HORIZONTAL_ALIGNMENT_CENTER, size.x, font_size)
