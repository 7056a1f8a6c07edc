extends SceneTree
## Plays the demo by pressing keys. With a window and `-- FILE.png`, it also takes a screenshot.

var _faults: PackedStringArray = []


func _initialize() -> void:
	change_scene_to_file("res://arena.tscn")
	await scene_changed
	var world: AbiliumWorld = current_scene.get_node("World")
	var mage: AbiliumUnit = current_scene.get_node("Actors/Mage/Unit")
	await _press(KEY_3, 1)
	_expect(current_scene.has_node("Actors/Totem"), "3 plants a totem")
	Input.action_press(&"ui_right")
	await _press(KEY_1, 20)
	Input.action_release(&"ui_right")
	_expect(mage.get_position().x > 400.0, "the mage walks")
	await _press(KEY_S, 135)
	await _press(KEY_2, 10)
	await _press(KEY_1, 5)
	await _press(KEY_4, 20)
	_expect(not mage.get_cast().is_empty(), "4 begins a cast")
	_expect(mage.get_value(&"Health") < 150.0, "goblins bite")
	_expect(current_scene.get_node("Effects").get_child_count() > 0, "numbers float")
	for path: String in OS.get_cmdline_user_args():
		await RenderingServer.frame_post_draw
		_expect(root.get_texture().get_image().save_png(path) == OK, "the screenshot is saved")
	var goblin := mage.find_foes(2000.0, 1)[0]
	for _shot: int in 12:
		await _press(KEY_1, 45)
	_expect(not is_instance_valid(goblin), "goblins die and are freed")
	await _press(KEY_L, 2)
	_expect(world.get_units().size() == 6, "a load brings back the goblins and the totem")
	_expect(mage.get_value(&"Health") == 150.0, "a load brings back the mage's health")
	await _press(KEY_R, 10)
	world = current_scene.get_node("World")
	_expect(world.get_units().size() == 5, "R starts again")
	print("the demo was played" if _faults.is_empty() else "\n".join(_faults))
	quit(_faults.size())


func _press(code: Key, frames: int) -> void:
	for is_down: bool in [true, false]:
		var key := InputEventKey.new()
		key.physical_keycode = code
		key.pressed = is_down
		Input.parse_input_event(key)
	for _frame: int in frames:
		await process_frame


func _expect(holds: bool, claim: String) -> void:
	if not holds:
		_faults.append("not so: " + claim)
