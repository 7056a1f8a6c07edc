extends Actor
## The player, who walks with the arrow keys.

const FIELD := Rect2(24, 64, 752, 300)


func _physics_process(delta: float) -> void:
	if not unit.is_dead():
		walk(Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down"), delta)
		position = position.clamp(FIELD.position, FIELD.end)
