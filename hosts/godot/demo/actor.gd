class_name Actor
extends Node2D
## Draws a unit, with its health bar, its cast bar and a dot for each stack of its effects.

const BAR := Rect2(-22, -30, 44, 6)

@export var radius: float = 16.0

@onready var unit: AbiliumUnit = $Unit


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	if not unit.is_in_world():
		return
	var color := Color.DIM_GRAY if unit.is_dead() else Looks.color(&"templates", unit.template)
	draw_circle(Vector2.ZERO, radius, color.darkened(0.4), true, -1.0, true)
	draw_circle(Vector2.ZERO, radius - 3.0, color, true, -1.0, true)
	if unit.get_summoner():
		return
	_draw_bar(BAR, unit.get_value(&"Health") / unit.get_max(&"Health"), Color.INDIAN_RED)
	var cast := unit.get_cast()
	if cast:
		var progress: float = cast["progress"]
		_draw_bar(Rect2(-22, 24, 44, 6), progress, Color.KHAKI)
	var dot := BAR.position + Vector2(3, -6)
	for instance: Dictionary in unit.get_effects():
		var effect: StringName = instance["effect"]
		var stacks: int = instance["stacks"]
		for _stack: int in stacks:
			draw_circle(dot, 3.0, Looks.color(&"effects", effect), true, -1.0, true)
			dot.x += 9.0


func walk(direction: Vector2, delta: float) -> void:
	position += direction * unit.get_value(&"Speed") * delta


func _draw_bar(area: Rect2, share: float, color: Color) -> void:
	draw_rect(area.grow(1.0), Color.BLACK)
	draw_rect(Rect2(area.position, area.size * Vector2(share, 1.0)), color)
