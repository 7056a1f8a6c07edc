class_name Bolt
extends Node2D
## Flies a payload to its target.

const SPEED: float = 420.0

var _payload: AbiliumPayload


func _init(payload: AbiliumPayload) -> void:
	_payload = payload
	position = Vector2(payload.origin.x, payload.origin.y)


func _physics_process(delta: float) -> void:
	var target := _payload.get_target()
	if not target:
		queue_free()
		return
	var goal := Vector2(target.get_position().x, target.get_position().y)
	position = position.move_toward(goal, SPEED * delta)
	if position.is_equal_approx(goal):
		_payload.land(target)
		queue_free()


func _draw() -> void:
	var color := Looks.color(&"abilities", _payload.ability)
	draw_circle(Vector2.ZERO, 10.0, Color(color, 0.3), true, -1.0, true)
	draw_circle(Vector2.ZERO, 6.0, color, true, -1.0, true)
