extends Case
## The fight that every binding plays, with a 2D body for each unit.

const ABILITIES: Array[StringName] = [&"Strike", &"Fireball", &"Guard"]


func test_it_ends_on_the_hash_that_rust_does() -> void:
	var world := _new_arena()
	_play(world, _new_fighters(), 0, 600)
	same(world.get_state_hash(), OS.get_environment("FIGHT_HASH"))


func test_it_goes_on_from_a_save_in_a_fresh_world() -> void:
	var world := _new_arena()
	_play(world, _new_fighters(), 0, 277)
	var bytes := world.save_state()
	for child: Node in get_children():
		child.free()
	world = _new_arena()
	accepted(world.load_state(bytes))
	_play(world, world.get_units(), 277, 600)
	same(world.get_state_hash(), OS.get_environment("FIGHT_HASH"))


func test_physics_frames_step_it_the_same() -> void:
	await get_tree().physics_frame
	var world := _new_arena()
	world.auto_step = true
	var units := _new_fighters()
	for frame: int in 600:
		_act(units, frame)
		await get_tree().physics_frame
	same(world.get_state_hash(), OS.get_environment("FIGHT_HASH"))


func _new_arena() -> AbiliumWorld:
	var content: AbiliumContent = load("res://content/fight.toml")
	var world := new_world(content)
	var scene := world.scenes[&"Wolf"]
	world.scenes = {&"Knight": scene, &"Mage": scene}
	world.seed = 7
	return world


func _new_fighters() -> Array[AbiliumUnit]:
	var units: Array[AbiliumUnit] = []
	for index: int in 8:
		var unit := AbiliumUnit.new()
		unit.template = &"Mage" if index % 2 else &"Knight"
		unit.team = &"Blue" if index % 2 else &"Red"
		var body := Node2D.new()
		body.position = _place(index, 0)
		body.add_child(unit)
		add_child(body)
		units.append(unit)
	return units


func _play(world: AbiliumWorld, units: Array[AbiliumUnit], first: int, end: int) -> void:
	for frame: int in range(first, end):
		_act(units, frame)
		accepted(world.step(1.0 / 60.0))


func _act(units: Array[AbiliumUnit], frame: int) -> void:
	for index: int in 8:
		body_of(units[index]).position = _place(index, frame)
	for index: int in 8:
		if (frame + 7 * index) % 30 == 0:
			var ability := ABILITIES[(floori(frame / 30.0) + index) % 3]
			units[index].activate(ability, units[(index + 1) % 8])


func _place(index: int, frame: int) -> Vector2:
	return Vector2(index * 2.0, (frame % 5) * 0.25)
