extends Case
## Content that changes while it runs.

const MAIN := "user://main.toml"
const PART := "user://part.toml"
const RULES := """include = ["part.toml"]
death.health = "Health"
attributes.Health = { default = 100, min = 0 }
"""
const BURN := """templates.Mage = {}
effects.Burn = { duration = 100, period = 1, pulse = { damage = %s } }
"""

var _content: AbiliumContent
var _world: AbiliumWorld
var _mage: AbiliumUnit


func _ready() -> void:
	_write(MAIN, RULES)
	_write(PART, BURN % 1)
	_content = _load_afresh()
	_world = new_world(_content)
	_mage = new_unit()
	_mage.apply(&"Burn")


func test_a_reload_patches_the_running_world() -> void:
	var signals := [heard(_world.patched), heard(_mage.refreshed)]
	_write(PART, BURN % 5)
	same(_content.reload(), true)
	same(signals, [[PackedStringArray()], [null]])
	same(_pulse(), 5.0)
	_write(PART, "templates.Mage = {}")
	_content.reload()
	same(["Burn" in signals[0][1][0], _mage.get_effects()], [true, []])


func test_errors_keep_the_old_content_and_name_their_lines() -> void:
	var rejections := heard(_content.rejected)
	_write(PART, BURN % '"source.Helth"')
	same(_content.reload(), false)
	complained("user://part.toml:2:")
	var error := _content.get_diagnostics()[0]
	same([error["is_error"], error["file"], error["line"]], [true, PART, 2])
	same("did you mean `Health`" in error["message"], true)
	same([rejections.size(), _content.is_usable(), _pulse()], [1, true, 1.0])


func test_content_that_does_not_fit_is_refused() -> void:
	var refusals := heard(_world.patch_refused)
	_write(PART, "templates.Orc = {}")
	_content.reload()
	complained("the old content runs on")
	same(["Mage" in refusals[0], _pulse()], [true, 1.0])


func test_another_resource_patches_too_and_the_first_is_let_go() -> void:
	_write(PART, BURN % 7)
	_world.content = _load_afresh()
	same(_pulse(), 7.0)
	var patches := heard(_world.patched)
	_content.reload()
	same(patches, [])


func test_a_watched_file_reloads_when_it_is_mended() -> void:
	_mage.free()
	_world.free()
	DirAccess.remove_absolute(PART)
	_world = new_world(_load_afresh())
	complained("cannot read `part.toml`")
	_world.watch_files = true
	_mage = new_unit()
	await frames(2)
	same(_mage.is_in_world(), false)
	_write(PART, BURN % 2)
	OS.delay_msec(600)
	await frames(2)
	accepted(_mage.apply(&"Burn"))
	same(_pulse(), 2.0)


func test_content_that_cannot_run_here_is_explained() -> void:
	same(AbiliumContent.new().reload(), false)
	complained("has no file")
	_write(PART, "abilities.Snipe.policies = ['Sight']")
	same(new_world(_load_afresh()).spawn(&"Mage"), null)
	same("Sight" in logged.take()[0], true)


func _pulse() -> float:
	var before := _mage.get_value(&"Health")
	_world.step(1.0)
	return before - _mage.get_value(&"Health")


func _load_afresh() -> AbiliumContent:
	return ResourceLoader.load(MAIN, "", ResourceLoader.CACHE_MODE_IGNORE)


func _write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
