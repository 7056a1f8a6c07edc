extends Case
## How units find, follow and leave worlds.


class Scripted:
	extends AbiliumUnit

	var health_on_ready: float

	func _enter_tree() -> void:
		name = "Scripted"

	func _ready() -> void:
		health_on_ready = get_value(&"Health")


func test_a_unit_waits_for_a_world_and_for_its_content() -> void:
	var unit := new_unit()
	var refreshes := heard(unit.refreshed)
	refused(unit.activate(&"Dash"), &"no_world")
	complained("is in no world")
	var world := new_world(null)
	refused(world.step(1.0), &"no_content")
	complained("no usable content")
	world.content = PACK
	same(unit.get_value(&"Health"), 100.0)
	await frames()
	same(refreshes.size(), 1)


func test_a_scene_finds_its_own_world_though_that_comes_last() -> void:
	var outer := new_world()
	var level := preload("res://level.tscn").instantiate()
	add_child(level)
	var unit: AbiliumUnit = level.get_node("Body/Unit")
	var inner: AbiliumWorld = level.get_node("World")
	same([outer.get_units(), inner.get_units()], [[], [unit]])
	same([unit.get_position(), unit.team], [Vector3(1, 2, 3), &"Red"])
	unit.world = outer
	same([outer.get_units(), inner.get_units()], [[unit], []])


func test_a_scene_can_be_loaded_and_built_on_other_threads() -> void:
	var path := "res://level.tscn"
	ResourceLoader.load_threaded_request(path, "", true, ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	var scene: PackedScene = ResourceLoader.load_threaded_get(path)
	var thread := Thread.new()
	thread.start(scene.instantiate)
	var level: Node = thread.wait_to_finish()
	add_child(level)
	var unit: AbiliumUnit = level.get_node("Body/Unit")
	same(unit.get_value(&"Health"), 100.0)
	thread.start(unit.kill)
	var refusal: AbiliumRefusal = thread.wait_to_finish()
	refused(refusal, &"wrong_thread")
	complained("main thread")


func test_a_script_may_extend_a_unit() -> void:
	new_world()
	var unit := Scripted.new()
	unit.template = &"Mage"
	add_child(unit)
	same(unit.health_on_ready, 100.0)


func test_a_unit_follows_its_parent() -> void:
	var world := new_world()
	var mage := new_unit(&"Red")
	var foe := new_unit(&"Blue")
	body_of(foe).position = Vector2(30, 40)
	same(mage.activate(&"Strike", foe).observed, 50.0)
	body_of(foe).position = Vector2(3, 4)
	world.step(0.0)
	same([mage.find_foes(5.0), mage.find_foes(4.9), mage.find_allies(9.0)], [[foe], [], []])
	foe.team = &"Red"
	same(mage.find_allies(9.0), [foe])
	accepted(foe.move_to(Vector2(7, 8)))
	same(body_of(foe).position, Vector2(7, 8))


func test_reparenting_keeps_state_and_freeing_removes() -> void:
	var world := new_world()
	var unit := new_unit()
	unit.damage(30.0)
	body_of(unit).reparent(world)
	same(unit.get_value(&"Health"), 70.0)
	body_of(unit).free()
	same(world.get_units(), [])
	var fresh := new_world()
	fresh.load_state(world.save_state())
	same(fresh.get_units(), [])


func test_a_unit_outlives_its_world_and_joins_the_next() -> void:
	var world := new_world()
	var unit := new_unit()
	unit.damage(30.0)
	world.free()
	same([unit.is_in_world(), unit.world], [false, null])
	new_world()
	same(unit.get_value(&"Health"), 100.0)


func test_a_paused_tree_stops_time() -> void:
	new_world().auto_step = true
	var unit := new_unit()
	unit.apply(&"Haste")
	get_tree().paused = true
	await frames(130)
	same(unit.get_stacks(&"Haste"), 1)
	get_tree().paused = false
	await frames(130)
	same(unit.get_stacks(&"Haste"), 0)


func test_a_summon_gets_its_scene_under_the_spawn_parent() -> void:
	var world := new_world()
	var den := Node2D.new()
	den.position = Vector2(100, 0)
	add_child(den)
	world.spawn_parent = den
	var mage := new_unit(&"Red")
	body_of(mage).position = Vector2(5, 6)
	var events := heard(world.summoned)
	accepted(mage.activate(&"Call"))
	var wolf: AbiliumUnit = den.get_node("Wolf/Unit")
	same([events[0].unit, events[0].other, wolf.get_summoner()], [wolf, mage, mage])
	same(
		[wolf.template, wolf.team, body_of(wolf).global_position], [&"Wolf", &"Red", Vector2(5, 6)]
	)
	world.step(5.0)
	same(wolf.is_dead(), true)
	var bare := world.spawn(&"Spirit", Vector3(1, 2, 3))
	same([bare.get_parent(), bare.get_position()], [world, Vector3(1, 2, 3)])


func test_a_child_may_spawn_before_its_world_is_ready() -> void:
	var holder := Node.new()
	var world := new_world(PACK, holder)
	var child := Node.new()
	child.ready.connect(world.spawn.bind(&"Wolf", Vector2(4, 5)))
	world.add_child(child)
	add_child(holder)
	await frames()
	same(body_of(world.get_units()[0]).global_position, Vector2(4, 5))
	same([world.has_node("Wolf"), world.get_units()[0].team], [true, &"Wild"])


func test_a_spawn_arrives_later_if_its_parent_is_busy() -> void:
	var world := new_world()
	var body := body_of(world.spawn(&"Wolf"))
	body.tree_exiting.connect(world.spawn.bind(&"Wolf", Vector2(4, 5)))
	body.free()
	complained("busy")
	await frames()
	same(body_of(world.get_units()[0]).get_parent(), world)


func test_mistakes_in_setting_up_are_explained() -> void:
	var world := new_world()
	same(world.spawn(&"Wolff"), null)
	complained("Wolf`")
	same(world.spawn(&"Wolf", "here"), null)
	complained("Vector2 or a Vector3")
	var unit := new_unit(&"", "twin")
	same(new_unit(&"", "twin").is_in_world(), false)
	complained("duplicate_id")
	unit.template = &"Wolf"
	complained("cannot change")
	world.seed = 1
	complained("cannot change")
	var plain := Node.new()
	world.scenes[&"Spirit"] = PackedScene.new()
	world.scenes[&"Spirit"].pack(plain)
	plain.free()
	same(world.spawn(&"Spirit").is_in_world(), true)
	complained("needs an AbiliumUnit")
