extends Actor
## Walks up to the nearest foe and bites.


func _physics_process(delta: float) -> void:
	if unit.is_dead():
		return
	for ally: AbiliumUnit in unit.find_allies(64.0):
		walk(-_direction_to(ally), delta)
	for foe: AbiliumUnit in unit.find_foes(2000.0, 1):
		if unit.get_position().distance_to(foe.get_position()) > 64.0:
			walk(_direction_to(foe), delta)
		else:
			unit.activate(&"Bite", foe)


func _direction_to(other: AbiliumUnit) -> Vector2:
	var place := other.get_position()
	return global_position.direction_to(Vector2(place.x, place.y))
