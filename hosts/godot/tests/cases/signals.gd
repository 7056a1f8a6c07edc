extends Case
## What signals carry, and what their handlers may do.

var _world: AbiliumWorld
var _mage: AbiliumUnit
var _foe: AbiliumUnit


func _ready() -> void:
	_world = new_world()
	_mage = new_unit(&"Red")
	_foe = new_unit(&"Blue")


func test_a_hit_is_heard_on_the_unit_and_on_the_world() -> void:
	var on_unit := heard(_foe.damaged)
	var on_world := heard(_world.damaged)
	var changes := heard(_foe.attribute_changed)
	var deaths := heard(_foe.died)
	_mage.activate(&"Strike", _foe, {"Force": 15})
	same([on_unit.size(), on_unit], [1, on_world])
	var hit: AbiliumEvent = on_unit[0]
	same([hit.kind, hit.unit, hit.other], [&"damaged", _foe, _mage])
	same([hit.ability, hit.effect, hit.lets], [&"Strike", &"Hit", {"Size": 150.0}])
	same([hit.amount, hit.health_lost], [150.0, 100.0])
	same(
		[changes[0].attribute, changes[0].old_value, changes[0].new_value], [&"Health", 100.0, 0.0]
	)
	same(deaths[0].other, _mage)
	_foe.free()
	same(hit.unit, null)


func test_the_life_of_an_effect() -> void:
	var applied := heard(_foe.applied)
	var hits := heard(_foe.damaged)
	var removed := heard(_foe.removed)
	var pauses := heard(_foe.pause_changed)
	var tags := heard(_foe.tag_changed)
	_foe.apply(&"Burn", _mage)
	_foe.apply(&"Burn", _mage)
	_world.step(4.0)
	same([applied[1].stacks, applied[1].other, hits.size()], [2, _mage, 4])
	same([hits[0].damage_type, hits[0].lets], [&"Fire", {"Heat": 3.0}])
	same([removed[0].effect, removed[0].reason], [&"Burn", &"expired"])
	_foe.apply(&"Haste")
	_foe.add_tag(&"State.Stunned")
	same([pauses[0].reason, tags[0].tag, tags[0].new_value], [&"paused", &"State.Stunned", 1.0])


func test_the_life_of_a_cast() -> void:
	var granted := heard(_mage.granted)
	var pulses := heard(_mage.channel_pulsed)
	var heals := heard(_mage.healed)
	var ends := heard(_mage.ability_ended)
	_mage.damage(7.0)
	accepted(_mage.grant(&"Pray"))
	_mage.activate(&"Pray")
	_world.step(2.0)
	same([granted[0].ability, pulses[1].amount, heals[1].amount], [&"Pray", 2.0, 2.0])
	for stop: Callable in [_mage.cancel, _mage.interrupt, _mage.revoke.bind(&"Pray")]:
		_mage.activate(&"Pray")
		stop.call()
	_mage.activate(&"Ignite", _foe)
	body_of(_foe).position.x = 99.0
	_world.step(1.0)
	var reasons := ends.map(func(event: AbiliumEvent) -> StringName: return event.reason)
	same(reasons, [&"completed", &"cancelled", &"interrupted", &"cancelled", &"failed"])
	same(ends[4].refusal.code, &"out_of_range")


func test_a_handler_may_call_back_and_order_is_kept() -> void:
	var strike_back := func(event: AbiliumEvent) -> void:
		event.unit.activate(&"Strike", event.other)
		_world.step(0.1)
	_mage.damaged.connect(strike_back)
	_foe.damaged.connect(strike_back)
	var hits := heard(_world.damaged)
	_mage.activate(&"Strike", _foe)
	same([hits.size(), hits[0].unit, hits[1].unit, hits[18].unit], [19, _foe, _mage, _foe])
	same([_foe.is_dead(), _mage.get_value(&"Health")], [true, 10.0])


func test_a_handler_may_free_the_caller_and_those_yet_to_hear() -> void:
	var third := new_unit(&"Blue")
	body_of(third).position.x = 1.0
	var hits := heard(_world.damaged)
	_foe.damaged.connect(func(event: AbiliumEvent) -> void: event.other.get_parent().free())
	_foe.damaged.connect(func(_event: AbiliumEvent) -> void: third.get_parent().free())
	accepted(_mage.activate(&"Blast"))
	same([hits.size(), _world.get_units()], [1, [_foe]])


func test_a_handler_of_the_world_may_free_the_unit() -> void:
	_world.died.connect(func(event: AbiliumEvent) -> void: event.unit.get_parent().free())
	accepted(_foe.kill())
	same(_world.get_units(), [_mage])


func test_a_handler_may_free_the_world_in_a_call() -> void:
	_foe.damaged.connect(func(_event: AbiliumEvent) -> void: _world.free())
	_foe.apply(&"Burn")
	accepted(_world.step(3.0))
	same([is_instance_valid(_world), _foe.is_in_world()], [false, false])


func test_a_handler_may_free_the_world_in_a_physics_frame() -> void:
	_world.auto_step = true
	_foe.damaged.connect(func(_event: AbiliumEvent) -> void: _world.free())
	_foe.apply(&"Burn")
	await frames(70)
	same(is_instance_valid(_world), false)


func test_a_handler_may_spawn_and_load() -> void:
	var bytes := _world.save_state()
	var deaths := heard(_world.died)
	_foe.damaged.connect(
		func(_event: AbiliumEvent) -> void:
			same(_world.spawn(&"Wolf").get_value(&"Health"), 100.0)
			accepted(_world.load_state(bytes))
	)
	_foe.damage(500.0)
	same([deaths, _foe.is_dead(), _world.get_units()], [[], false, [_mage, _foe]])
