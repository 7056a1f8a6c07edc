//! The limits on composing, at each and one past it, and content that multiplies far beyond them.

use crate::{Outcome, assert_refused, load, repeated};

#[track_caller]
fn check(limit: usize, words: &str, attempt: impl Fn(usize) -> Outcome) {
    attempt(limit).unwrap();
    assert_refused(attempt(limit + 1), words);
}

/// `last` as number 0, and then `count` of `link`, in which `#` is its number and `@` the one before.
fn chain(last: &str, link: &str, count: usize) -> String {
    let links = (1..=count)
        .map(|it| link.replace('#', &it.to_string()).replace('@', &(it - 1).to_string()) + "\n");
    format!("{last}\n{}", links.collect::<String>())
}

#[test]
fn items_of_a_list() {
    for (limit, frame, item) in [
        (8, "effects.E.then = [%]", "'A',"),
        (8, "effects.E = { duration = 1, period = 1, pulse.then = [%] }", "'A',"),
        (8, "effects.E = { duration = 1, on_expire = [%] }", "'A',"),
        (8, "effects.E = { duration = 1, triggers = [{ on = 'died', apply = [%] }] }", "'A',"),
        (8, "effects.E.instances = [%]", "{ effect = 'A', add = # },"),
        (8, "effects.E.damage = [%]", "{ amount = # },"),
        (8, "formulas.F = { value = 1, args = [%] }", "'x#',"),
        (4, "effects.E = { duration = 1, intercepts = [%] }", "{ on = 'damage', amount = # },"),
        (64, "[[effects.E.then]]\neffect = 'A'\n%", "with.P# = 1\n"),
    ] {
        println!("{frame}");
        check(limit, &format!("{limit}"), |count| {
            load(&format!("effects.A.duration = 1\n{}", frame.replace('%', &repeated(item, count))))
        });
    }
}

#[test]
fn constant_counts() {
    for (limit, words, frame) in [
        (255, "0 to 255", "effects.A = {}\neffects.E.then = [{ effect = 'A', times = # }]"),
        (1024, "1024", "effects.E = { duration = 1, stacking = { expiry = 'each', max = # } }"),
        (256, "256", "effects.E = { duration = 1, stacking = { by = 'source', max_holders = # } }"),
    ] {
        check(limit, words, |count| load(&frame.replace('#', &count.to_string())));
    }
}

#[test]
fn names_read_after_cause() {
    let effect = "effects.E# = { duration = 1, let.L# = 1, \
                  triggers = [{ on = 'damaged', when = 'cause.L#', consume = true }] }\n";
    check(256, "at most 256 names", |count| load(&repeated(effect, count)));
}

#[test]
fn levels_of_then() {
    let nested = |count| load(&chain("effects.E0 = {}", "effects.E#.then = ['E@']", count));
    check(16, "at most 16 effects deep", nested);
    assert_refused(nested(20_000), "list them side by side");
}

#[test]
fn a_long_cycle_of_then() {
    let ring = chain("effects.E0.then = ['E20000']", "effects.E#.then = ['E@']", 20_000);
    assert_refused(load(&ring), "`then` goes round in a cycle");
}

#[test]
fn applications_in_one_transaction() {
    // Each `Sixteen` is itself and 15 more, and each `Many` is itself and 255 times that, and 15.
    let shared = "effects.One = {}\neffects.Sixteen.then = [{ effect = 'One', times = 15 }]\n\
                  effects.Many.then = [{ effect = 'Sixteen', times = 255 }, { effect = 'One', times = 15 }]";
    let list = |extra| {
        format!("[{{ effect = 'Many', area.radius = 1 }}, {{ effect = 'One', times = {extra} }}]")
    };
    for frame in [
        "effects.E.then = #",
        "abilities.A.self = #",
        "abilities.A.channel = { duration = 1, period = 1, target = # }",
        "effects.E = { duration = 1, on_expire = # }",
        "effects.E = { duration = 1, period = 1, pulse.then = # }",
        "effects.E = { duration = 1, intercepts = [{ on = 'damage', apply = # }] }",
    ] {
        println!("{frame}");
        check(0, "1048577 effects at once, but the limit is 1048576", |extra| {
            load(&format!("{shared}\n{}", frame.replace('#', &list(extra))))
        });
    }
}

#[test]
fn a_formula_counts_as_its_most_and_an_outer_area_multiplies() {
    let entry = "{ effect = 'One', times = 'source.Mana', area.radius = 1 }";
    for frame in [
        "abilities.A = { area = { radius = 1, max_targets = # }, target = [%] }",
        "effects.E = { duration = 1, period = 1, aura = { radius = 1, max_targets = #, apply = % } }",
        "effects.E = { duration = 1, triggers = [{ on = 'died', \
         area = { radius = 1, max_targets = # }, apply = % }] }",
    ] {
        check(16, "a constant `max_targets`", |count| {
            let text = frame.replace('%', entry).replace('#', &count.to_string());
            load(&format!("effects.One = {{}}\n{text}"))
        });
    }
}

#[test]
fn then_that_multiplies_at_every_level_is_refused_where_it_first_passes_the_limit() {
    let link = "effects.E#.then = [{ effect = 'E@', times = 255, area.radius = 1 }]";
    let errors = load(&chain("effects.E0 = {}", link, 16)).unwrap_err();
    assert_eq!(errors[0].path, "effects.E2.then");
    assert!(errors.iter().all(|it| it.message.contains("the limit is 1048576")), "{errors:#?}");
}

fn call_last(link: &str, count: usize) -> Outcome {
    let formulas = chain("formulas.F0 = { args = ['x'], value = 'x + source.Mana' }", link, count);
    load(&format!("{formulas}effects.E.damage = 'F{count}(source.Armor)'"))
}

#[test]
fn named_formulas_that_double() {
    for value in ["F@(x) + F@(x)", "F@(F@(x))"] {
        let link = format!("formulas.F# = {{ args = ['x'], value = '{value}' }}");
        call_last(&link, 8).unwrap();
        assert_refused(call_last(&link, 30), "at most 65536 bytes; work out what repeats");
    }
    // An argument is worked out once, so reading it twice doubles nothing.
    call_last("formulas.F# = { args = ['x'], value = 'F@(x * x)' }", 60).unwrap();
}

#[test]
fn a_long_chain_of_named_formulas() {
    let link = "formulas.F# = { args = ['x'], value = 'F@(x)' }";
    check(63, "at most 64 levels", |count| call_last(link, count));
    assert_refused(call_last(link, 20_000), "at most 64 levels");
}

#[test]
fn bytes_that_formulas_call() {
    let padded = |bytes: usize| format!("formulas.F = '1{}'\n", " ".repeat(bytes - 1));
    check(1 << 16, "one formula", |bytes| load(&(padded(bytes) + "effects.E.damage = 'F()'")));
    check(256, "one pack", |count| {
        load(&(padded(1 << 16) + &repeated("effects.E#.damage = 'F()'\n", count)))
    });
    let far_past = padded(1 << 16) + &repeated("effects.E#.damage = 'F()'\n", 1000);
    assert_refused(load(&far_past), "one pack");
}

#[test]
fn a_long_chain_of_like_loads_and_a_long_cycle_does_not() {
    let link = "abilities.A#.like = 'A@'";
    let catalog = load(&chain("abilities.A0.allow_self = true", link, 20_000)).unwrap().catalog;
    assert!(catalog.abilities.iter().all(|it| it.allow_self));
    let ring = chain("abilities.A0.like = 'A20000'", link, 20_000);
    assert_refused(load(&ring), "`like` goes round in a cycle");
}

#[test]
fn what_like_copies() {
    let parent = format!("effects.E0 = {{ duration = 1, meta = '{}' }}", "x".repeat(1_000_000));
    for link in ["like = 'E0'", "like = 'E@'"] {
        let link = format!("effects.E# = {{ {link}, stacking = {{}} }}");
        check(16, "`like` may copy at most 16777216", |count| load(&chain(&parent, &link, count)));
        assert_refused(load(&chain(&parent, &link, 5000)), "`like` may copy");
    }
}
