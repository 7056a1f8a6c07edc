extends Node2D
## Sends waves of goblins, and turns keys into abilities, saves and loads.

const BAR: Array[StringName] = [&"Fireball", &"Nova", &"Totem", &"Heal"]
const SAVE_PATH := "user://arena.save"
const EXCUSES: Dictionary[StringName, String] = {
	&"on_cooldown": "Not ready yet",
	&"cannot_afford": "Not enough mana",
	&"out_of_range": "Too far away",
	&"target_required": "No foe in sight",
	&"busy": "Already casting",
	&"dead": "You are dead. Press R.",
}

var _fading: Tween

@onready var _world: AbiliumWorld = $World
@onready var _mage: AbiliumUnit = $Actors/Mage/Unit
@onready var _effects: Node2D = $Effects
@onready var _mana: ProgressBar = $Hud/Mana
@onready var _message: Label = $Hud/Message


func _ready() -> void:
	for index: int in BAR.size():
		var button := ActionButton.new(_mage, BAR[index], index + 1)
		button.pressed.connect(_use.bind(BAR[index]))
		$Hud/Actions.add_child(button)
	_world.damaged.connect(_show_number)
	_world.healed.connect(_show_number)
	_world.died.connect(_on_died)
	_world.launched.connect(_on_launched)
	_world.patched.connect(_say.bind("New content").unbind(1))
	_world.content.rejected.connect(_say.bind("The content has errors. See the log."))
	_send_wave()


func _process(_delta: float) -> void:
	_mana.max_value = _mage.get_max(&"Mana")
	_mana.value = _mage.get_value(&"Mana")


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key.pressed or key.echo:
		return
	match key.physical_keycode:
		KEY_1, KEY_2, KEY_3, KEY_4:
			_use(BAR[key.physical_keycode - KEY_1])
		KEY_S:
			_save()
		KEY_L:
			_load()
		KEY_R:
			get_tree().reload_current_scene()


func _use(ability: StringName) -> void:
	var target: AbiliumUnit = null
	if ability == &"Fireball":
		target = _mage.find_foes(2000.0, 1).pop_front()
		if not target and not _mage.is_dead():
			_say(EXCUSES[&"target_required"])
			return
	var refusal := _mage.activate(ability, target)
	if refusal:
		_say(EXCUSES[refusal.code] if refusal.code in EXCUSES else refusal.message)


func _save() -> void:
	var file := FileAccess.open(SAVE_PATH, FileAccess.WRITE)
	_say("Saved" if file and file.store_buffer(_world.save_state()) else "Cannot save")


func _load() -> void:
	if not FileAccess.file_exists(SAVE_PATH):
		_say("Nothing is saved")
	elif _world.load_state(FileAccess.get_file_as_bytes(SAVE_PATH)):
		_say("The save is damaged")
	else:
		for effect: Node in _effects.get_children():
			effect.queue_free()
		_say("Loaded")


func _send_wave() -> void:
	if _mage.is_dead() or _mage.find_foes(2000.0, 1):
		return
	for place: Vector2 in [
		Vector2(60, 130), Vector2(520, 110), Vector2(560, 330), Vector2(760, 200)
	]:
		_world.spawn(&"Goblin", place)


func _on_died(event: AbiliumEvent) -> void:
	if event.unit == _mage:
		_say(EXCUSES[&"dead"])
	else:
		event.unit.get_parent().queue_free()


func _on_launched(payload: AbiliumPayload) -> void:
	_effects.add_child(Bolt.new(payload))


func _show_number(event: AbiliumEvent) -> void:
	_effects.add_child(FloatingNumber.new(event))


func _say(words: String) -> void:
	_message.text = words
	_message.modulate.a = 1.0
	if _fading:
		_fading.kill()
	_fading = create_tween()
	_fading.tween_property(_message, ^"modulate:a", 0.0, 0.5).set_delay(1.5)
