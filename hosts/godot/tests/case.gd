class_name Case
extends Node
## What tests share. Each runs in a new one, which is in the tree.

const PACK: AbiliumContent = preload("res://content/pack.toml")

var logged: Log
var faults: PackedStringArray = []
var checks: int = 0


class Log:
	extends Logger

	var _errors: PackedStringArray = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_notifies: bool,
		_type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		_errors.append(code + rationale)

	func take() -> PackedStringArray:
		var errors := _errors
		_errors = []
		return errors


func same(actual: Variant, expected: Variant) -> void:
	checks += 1
	if actual != expected:
		faults.append("check %d: %s is not %s" % [checks, actual, expected])


func accepted(refusal: AbiliumRefusal) -> void:
	same(refusal, null)


func refused(refusal: AbiliumRefusal, code: StringName) -> void:
	same(refusal.code if refusal else &"accepted", code)


## Expects one error since the last call, with these words in it.
func complained(words: String) -> void:
	var errors := logged.take()
	same(words if errors.size() == 1 and words in errors[0] else str(errors), words)


func frames(count: int = 1) -> void:
	for _frame: int in count:
		await get_tree().process_frame


## A world that steps only when it is told to.
func new_world(content: AbiliumContent = PACK, parent: Node = self) -> AbiliumWorld:
	var world := AbiliumWorld.new()
	world.auto_step = false
	world.watch_files = false
	world.content = content
	world.scenes = {&"Wolf": preload("res://wolf.tscn")}
	parent.add_child(world)
	return world


## A unit under a 2D body of its own.
func new_unit(team: StringName = &"", save_id: String = "", parent: Node = self) -> AbiliumUnit:
	var unit := AbiliumUnit.new()
	unit.template = &"Mage"
	unit.team = team
	unit.save_id = save_id
	var body := Node2D.new()
	body.add_child(unit)
	parent.add_child(body)
	return unit


func body_of(unit: AbiliumUnit) -> Node2D:
	return unit.get_parent()


## A list that gains the first argument of each emission.
func heard(source: Signal) -> Array:
	var list: Array = []
	source.connect(func(argument: Variant = null) -> void: list.append(argument))
	return list
