extends Case
## Saves, and how nodes are matched with what they hold.


func test_a_quick_load_keeps_makes_and_dismisses_nodes() -> void:
	var world := new_world()
	var mage := new_unit(&"Red", "mage")
	var wolf := world.spawn(&"Wolf", Vector2(3, 4))
	mage.damage(10.0)
	wolf.damage(20.0)
	body_of(mage).position = Vector2(1, 2)
	var bytes := world.save_state()
	var state := world.get_state_hash()
	mage.kill()
	body_of(mage).position = Vector2(9, 9)
	body_of(wolf).queue_free()
	var made := body_of(world.spawn(&"Wolf"))
	var own := new_unit()
	var signals := [heard(mage.refreshed), heard(own.dismissed), heard(world.loaded)]
	accepted(world.load_state(bytes))
	same(signals, [[null], [null], [PackedStringArray()]])
	refused(own.kill(), &"invalid_entity")
	await frames(2)
	world.step(0.0)
	same([mage.get_value(&"Health"), body_of(mage).position], [90.0, Vector2(1, 2)])
	wolf = world.get_units()[1]
	same([wolf.get_value(&"Health"), body_of(wolf).position], [80.0, Vector2(3, 4)])
	same([is_instance_valid(made), own.is_in_world()], [false, false])
	accepted(world.load_state(bytes))
	same(world.get_state_hash(), state)


func test_save_ids_match_in_any_order_before_or_after_the_load() -> void:
	var world := new_world()
	new_unit(&"", "a").damage(1.0)
	var second := new_unit(&"Green", "b")
	second.damage(2.0)
	second.move_to(Vector2(5, 5))
	var bytes := world.save_state()
	_clear()
	world = new_world()
	var early := new_unit(&"", "a")
	accepted(world.load_state(bytes))
	var late := new_unit(&"", "b")
	world.step(0.0)
	await frames(2)
	same([early.get_value(&"Health"), late.get_value(&"Health")], [99.0, 98.0])
	same([body_of(late).position, late.team], [Vector2(5, 5), &"Green"])
	same([world.get_units().size(), world.get_child_count()], [2, 0])


func test_a_placed_unit_that_was_freed_dead_stays_dead() -> void:
	var world := new_world()
	var boss := new_unit(&"", "boss")
	boss.kill()
	boss.free()
	new_unit(&"", "guard").free()
	var bytes := world.save_state()
	_clear()
	world = new_world()
	boss = new_unit(&"", "boss")
	var guard := new_unit(&"", "guard")
	var dismissals := heard(boss.dismissed)
	world.load_state(bytes)
	same([dismissals.size(), world.get_units()], [1, [guard]])
	dismissals = heard(new_unit(&"", "boss").dismissed)
	await frames()
	same(dismissals.size(), 1)


func test_one_that_respawns_comes_back_with_its_level() -> void:
	var world := new_world()
	var hero := AbiliumUnit.new()
	hero.template = &"Mage"
	hero.save_id = "hero"
	hero.respawns = true
	var next: AbiliumUnit = hero.duplicate()
	add_child(hero)
	hero.kill()
	hero.queue_free()
	add_child(next)
	await frames(2)
	same([world.get_units(), next.is_dead()], [[next], false])


func test_a_damaged_save_changes_nothing() -> void:
	var world := new_world()
	var mage := new_unit()
	var bytes := world.save_state()
	mage.damage(1.0)
	var flipped := bytes.duplicate()
	flipped[-5] ^= 1
	for damaged: PackedByteArray in [PackedByteArray(), bytes.slice(0, 40), flipped]:
		refused(world.load_state(damaged), &"invalid_save")
		complained("cannot load")
		same(mage.get_value(&"Health"), 99.0)


func test_a_unit_that_the_content_lacks_is_reported() -> void:
	var world := new_world()
	world.spawn(&"Wolf")
	var bytes := world.save_state()
	var other: AbiliumContent = load("res://content/fight.toml")
	world = new_world(other)
	var loads := heard(world.loaded)
	accepted(world.load_state(bytes))
	complained("Wolf")
	same([len(loads[0]), world.get_units()], [1, []])


func _clear() -> void:
	for child: Node in get_children():
		child.free()
