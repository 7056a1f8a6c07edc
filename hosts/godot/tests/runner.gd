extends Node
## Runs each `test_` method in res://cases. A test also fails by any error that it does not expect.

var _failed: int = 0
var _passed: int = 0


func _ready() -> void:
	var logged := Case.Log.new()
	OS.add_logger(logged)
	await get_tree().process_frame
	for file: String in ResourceLoader.list_directory("res://cases"):
		var script: GDScript = load("res://cases/" + file)
		if not script.can_instantiate():
			_failed += 1
		for method: Dictionary in script.get_script_method_list():
			var title: String = method["name"]
			if title.begins_with("test_"):
				await _run(script, title, logged)
	OS.remove_logger(logged)
	print("%d failed, %d passed" % [_failed, _passed])
	get_tree().quit(1 if _failed > 0 or _passed == 0 else 0)


func _run(script: GDScript, title: String, logged: Case.Log) -> void:
	var orphans := Node.get_orphan_node_ids().size()
	var case: Case = script.new()
	case.logged = logged
	add_child(case)
	await case.call(title)
	await get_tree().process_frame
	var faults := case.faults
	if case.checks == 0:
		faults.append("it checks nothing")
	case.free()
	await get_tree().process_frame
	faults.append_array(logged.take())
	if Node.get_orphan_node_ids().size() != orphans:
		faults.append("it leaks a node")
	if faults.is_empty():
		_passed += 1
	else:
		_failed += 1
		print("FAILED %s %s\n  %s" % [script.resource_path, title, "\n  ".join(faults)])
