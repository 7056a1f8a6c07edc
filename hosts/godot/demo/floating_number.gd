class_name FloatingNumber
extends Label
## The amount of a hit or a heal, which rises and fades.

## Numbers take these in turn, so that those of one moment do not cover each other.
const LANES: Array[Vector2] = [Vector2(-28, -70), Vector2(18, -66), Vector2(-8, -96)]

static var _count: int = 0


func _init(event: AbiliumEvent) -> void:
	var is_heal := event.kind == &"healed"
	var is_critical: bool = event.lets.get("Crit", 0.0) != 0.0
	text = ("+%d" if is_heal else "%d!" if is_critical else "%d") % roundi(event.amount)
	label_settings = LabelSettings.new()
	label_settings.font_size = 26 if is_critical else 18
	label_settings.font_color = (
		Color.LIGHT_GREEN if is_heal else Color.GOLD if is_critical else Color.WHITE
	)
	label_settings.outline_size = 5
	label_settings.outline_color = Color.BLACK
	var place := event.unit.get_position()
	position = Vector2(place.x, place.y) + LANES[_count % LANES.size()]
	_count += 1


func _ready() -> void:
	var tween := create_tween().set_parallel()
	tween.tween_property(self, ^"position:y", position.y - 40.0, 1.0)
	tween.tween_property(self, ^"modulate:a", 0.0, 0.4).set_delay(0.6)
	tween.finished.connect(queue_free)
