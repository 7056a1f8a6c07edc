extends Case
## Activating, changing and reading units.

var _world: AbiliumWorld
var _mage: AbiliumUnit
var _foe: AbiliumUnit


func _ready() -> void:
	_world = new_world()
	_mage = new_unit(&"Red")
	_foe = new_unit(&"Blue")


func test_a_target_is_a_unit_a_body_a_point_or_a_list() -> void:
	var typed: Dictionary[StringName, int] = {&"Force": 2}
	accepted(_mage.activate(&"Strike", _foe))
	accepted(_mage.activate(&"Strike", body_of(_foe), typed))
	accepted(_mage.activate(&"Blast", Vector2(1, 1), {"Force": 0.5}))
	accepted(_mage.activate(&"Blast", Vector3(0, 0, 9)))
	var hit: Array[Node] = [_world, body_of(_foe)]
	accepted(_mage.activate(&"Strike", hit))
	accepted(_mage.activate(&"Strike", []))
	same(_foe.get_value(&"Health"), 55.0)


func test_a_refusal_is_a_value_and_is_not_logged() -> void:
	_mage.set_base(&"Mana", 5.0)
	var refusal := _mage.activate(&"Ignite", _foe)
	refused(refusal, &"cannot_afford")
	same([refusal.about, refusal.observed, refusal.required], [&"Mana", 5.0, 20.0])
	same("Mana" in str(refusal), true)
	var nobody: AbiliumUnit = null
	refused(_mage.activate(&"Strike", nobody), &"target_required")
	refused(_mage.activate(&"Strike", _world), &"invalid_target")
	var freed: Variant = _foe
	_foe.free()
	refused(_mage.activate(&"Strike", freed), &"invalid_target")
	refused(_world.step(NAN), &"invalid_duration")
	refused(_mage.move_to(Vector2.INF), &"not_finite")


func test_a_mistake_is_logged_too() -> void:
	refused(_mage.activate(&"Strik", _foe), &"unknown_name")
	complained("Strike")
	refused(_mage.activate(&"Strike", 3), &"invalid_argument")
	complained("expected a unit")
	refused(_mage.activate(&"Strike", _foe, {"Force": "much"}), &"invalid_argument")
	complained("must be numbers")
	same(is_nan(_mage.get_value(&"Helth")), true)
	complained("Health")
	same(_mage.find_foes(1.0, -1), [])
	complained("from 0 to 256")
	same(_mage.find_foes(-1.0), [])
	complained("cannot search")


func test_direct_changes() -> void:
	accepted(_foe.apply(&"Hit", _mage, {"Force": 3}))
	accepted(_foe.damage(5.0, _mage, &"Fire"))
	same(_foe.get_value(&"Health"), 60.0)
	accepted(_foe.apply(&"Haste"))
	same([_foe.get_value(&"Speed"), _foe.get_base(&"Speed")], [10.0, 5.0])
	same([_foe.get_min(&"Mana"), _foe.get_max(&"Mana")], [0.0, INF])
	accepted(_foe.remove_effect(&"Haste"))
	same(_foe.get_value(&"Speed"), 5.0)
	accepted(_foe.add_tag(&"State.Stunned"))
	same(_foe.has_tag(&"State"), true)
	accepted(_foe.remove_tag(&"State.Stunned"))
	same(_foe.has_tag(&"State"), false)
	accepted(_foe.apply(&"Riposte"))
	accepted(_foe.trigger(&"Signal.Dodged", _mage, {"Force": 2}))
	same(_mage.get_value(&"Health"), 80.0)
	accepted(_foe.kill())
	same(_foe.is_dead(), true)
	accepted(_foe.revive(12.0))
	same([_foe.is_dead(), _foe.get_value(&"Health")], [false, 12.0])


func test_a_held_shot_launches_a_payload() -> void:
	var payloads := heard(_mage.launched)
	accepted(_mage.activate(&"Draw", _foe))
	same(_mage.get_cast()["is_held"], true)
	accepted(_mage.release(&"Draw"))
	var arrow: AbiliumPayload = payloads[0]
	same([arrow.ability, arrow.get_source(), arrow.get_target()], [&"Draw", _mage, _foe])
	refused(arrow.land(new_unit(&"Red")), &"wrong_team")
	_mage.free()
	accepted(arrow.land(_foe, {"Force": 4}))
	same([_foe.get_value(&"Health"), arrow.get_point()], [60.0, null])
	same(arrow.get_source(), null)
	_world.free()
	refused(arrow.land(_foe), &"no_world")
	complained("has been freed")


func test_the_action_bar_and_the_cast_bar() -> void:
	same(_mage.get_abilities(), [&"Blast", &"Call", &"Dash", &"Draw", &"Ignite", &"Strike"])
	accepted(_mage.check_use(&"Ignite"))
	refused(_mage.check_activate(&"Ignite"), &"target_required")
	_mage.activate(&"Ignite", _foe)
	_world.step(0.25)
	same([_mage.get_cast()["ability"], _mage.get_cast()["progress"]], [&"Ignite", 0.25])
	_world.step(0.75)
	_mage.activate(&"Dash")
	_world.step(1.0)
	same([_mage.get_cast(), _mage.get_cooldown(&"Pray")], [{}, {}])
	same(_pick(_mage.get_cooldown(&"Ignite"), ["remaining", "length"]), [7.0, 8.0])
	same(_mage.check_use(&"Ignite").remaining, 7.0)
	var dash := _mage.get_cooldown(&"Dash")
	same(_pick(dash, ["charges", "max_charges", "recharge", "recovery"]), [1, 2, 3.0, 4.0])
	same(_pick(dash, ["group_remaining", "group_length"]), [1.0, 2.0])
	var burn := _foe.get_effects()[0]
	same(_pick(burn, ["effect", "ability", "source"]), [&"Burn", &"Ignite", _mage])
	same(_pick(burn, ["stacks", "max_stacks", "remaining", "length"]), [1, 3, 3.0, 4.0])


func test_terms_tooltips_and_meta() -> void:
	var terms := _mage.get_terms(&"Ignite")
	same(_pick(terms, ["costs", "cast", "cooldown", "range"]), [{&"Mana": 20.0}, 1.0, 8.0, 10.0])
	terms = _mage.get_terms(&"Blast")
	same(_pick(terms, ["needs_target", "range", "area_radius"]), [false, INF, 3.0])
	same(_mage.get_tooltip(&"Ignite")["damage"]["usual"], 12.0)
	same(_mage.get_tooltip(&"Ignite", _foe)["damage"]["usual"], 24.0)
	var lines: Array[Dictionary] = _mage.get_tooltip(&"Dash")["lines"]
	same(_pick(lines[1], ["quantity", "about", "on_target"]), [&"percent", &"Speed", false])
	var meta: Variant = PACK.get_definition_meta(&"abilities", &"Ignite")
	same(meta, {"icon": "fire.png", "ranks": [1, 2.5, true]})
	same(PACK.get_names(&"templates"), [&"Mage", &"Spirit", &"Wolf"])
	same(PACK.get_names(&"spells"), [])
	complained("`spells` is not")


func _pick(record: Dictionary, keys: Array) -> Array:
	return keys.map(func(key: String) -> Variant: return record[key])
