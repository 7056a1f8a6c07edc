//! The host's own rules, as callbacks.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use abilium::hecs::Entity;
use abilium::{
    Attempt, CastId, Condition, Id, Plan, Planner, RuntimeBuilder, TargetProvider, TargetQuery,
    View,
};

use crate::content::Running;
use crate::engine::borrow;
use crate::failure::{Failure, Fallible};
use crate::flag::Flag;
use crate::pointers::{Out, User, definition, items, null, text};
use crate::scope::{self, Lent};
use crate::status::AbiliumStatus;
use crate::strings::permanent_reason;
use crate::types::*;

/// What an extension is for: one of `ABILIUM_EXTENSION_*`.
pub type AbiliumExtensionKind = u32;
/// For an ability's `policies`. It is asked after `range`, and again before each pulse of a channel.
pub const ABILIUM_EXTENSION_POLICY: AbiliumExtensionKind = 1;
/// For an ability's `conditions`. It is asked after `requires`.
pub const ABILIUM_EXTENSION_CONDITION: AbiliumExtensionKind = 2;
/// For an ability's `plan`. It chooses effects with `abilium_set_plan`.
pub const ABILIUM_EXTENSION_PLAN: AbiliumExtensionKind = 3;
/// For `abilium_provide_targets`. It calls `abilium_offer_targets`, and what it returns is ignored.
pub const ABILIUM_EXTENSION_PROVIDER: AbiliumExtensionKind = 4;

/// How deep callbacks may set off callbacks, so that a loop ends in a refusal and not a crash.
const DEEPEST: usize = 16;

/// The activation or channel pulse that a callback is asked about. A provider gets only `source`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct AbiliumAttempt {
    /// The size of this struct in the library, which may be of another release than the header.
    pub size: usize,
    /// The ability.
    pub ability: AbiliumId,
    /// Who is using it.
    pub source: AbiliumEntity,
    /// Its target, or 0.
    pub target: AbiliumEntity,
    /// The cast or channel if that has already begun, or 0.
    pub cast: AbiliumCast,
    /// The number of the channel's pulse, from 1; 0 for the activation itself.
    pub pulse: u32,
    /// The point that it is aimed at, if `has_point`.
    pub point: AbiliumPosition,
    /// Whether it is aimed at a point.
    pub has_point: bool,
}

/// Returns null to allow the attempt, or one of a few fixed strings as the reason to refuse it.
///
/// It reads through `view`, which is valid on this thread until it returns. It may be asked more than
/// once, must give the same answer for the same state, and must not throw or jump out.
pub type AbiliumExtensionFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        view: AbiliumView,
        attempt: *const AbiliumAttempt,
    ) -> *const c_char,
>;

/// One of the host's callbacks, under the name that the content calls it by.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumExtension {
    /// The size of this struct.
    pub size: usize,
    /// What it is for.
    pub kind: AbiliumExtensionKind,
    /// Its name, which is copied.
    pub name: *const c_char,
    /// Called on the thread of the call that needs it; so on several at once, if they read at once.
    pub callback: AbiliumExtensionFn,
    /// Handed to `callback`. It must outlive the runtime.
    pub user: *mut c_void,
}

/// Effects to add to an ability's own, or to use in their place.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumPlan {
    /// The size of this struct.
    pub size: usize,
    /// Whether these effects are the only ones.
    pub replaces: Flag,
    /// Effects on the source.
    pub on_self: *const AbiliumId,
    /// How many there are.
    pub on_self_count: usize,
    /// Effects on the target, or on each of those in the area.
    pub on_target: *const AbiliumId,
    /// How many there are.
    pub on_target_count: usize,
    /// Parameters to override or add, for all of the effects.
    pub parameters: *const AbiliumParameter,
    /// How many there are.
    pub parameter_count: usize,
}

struct Callback {
    function:
        unsafe extern "C" fn(*mut c_void, AbiliumView, *const AbiliumAttempt) -> *const c_char,
    user: User,
    runtime: AbiliumRuntime,
    running: Arc<Running>,
}

impl Callback {
    fn lent<'a>(&'a self, view: &'a View<'a>) -> Lent<'a> {
        Lent::new(self.runtime, view, &self.running)
    }

    fn ask(&self, lent: Lent<'_>, attempt: AbiliumAttempt) -> Result<(), &'static str> {
        if scope::depth() >= DEEPEST {
            return Err("callbacks are nested too deeply");
        }
        let attempt = AbiliumAttempt { size: size_of::<AbiliumAttempt>(), ..attempt };
        // SAFETY: the host registered the function and its pointer together.
        let reason = lent.lend(|view| unsafe { (self.function)(self.user.0, view, &attempt) });
        if reason.is_null() || lent.targets.is_some() {
            return Ok(());
        }
        // SAFETY: a callback's reason is a string.
        Err(permanent_reason(&unsafe { CStr::from_ptr(reason) }.to_string_lossy()))
    }
}

impl From<&Attempt<'_>> for AbiliumAttempt {
    fn from(attempt: &Attempt<'_>) -> Self {
        Self {
            size: 0,
            ability: attempt.ability.to_bits(),
            source: entity_bits(attempt.source),
            target: entity_bits(attempt.target),
            cast: attempt.cast.map_or(0, CastId::to_bits),
            pulse: attempt.pulse.unwrap_or(0),
            point: attempt.point.unwrap_or_default().into(),
            has_point: attempt.point.is_some(),
        }
    }
}

impl Condition for Callback {
    fn check(&self, view: &View<'_>, attempt: &Attempt<'_>) -> Result<(), &'static str> {
        self.ask(Lent { attempt: Some(attempt), ..self.lent(view) }, attempt.into())
    }
}

impl Planner for Callback {
    fn plan(&self, view: &View<'_>, attempt: &Attempt<'_>) -> Result<Plan, &'static str> {
        let plan = Cell::new(Plan::append());
        self.ask(
            Lent { attempt: Some(attempt), plan: Some(&plan), ..self.lent(view) },
            attempt.into(),
        )?;
        Ok(plan.take())
    }
}

impl TargetProvider for Callback {
    fn provide(&self, view: &View<'_>, query: &TargetQuery, targets: &mut Vec<Entity>) {
        let offered = RefCell::new(std::mem::take(targets));
        let attempt = AbiliumAttempt { source: entity_bits(query.source), ..Default::default() };
        _ = self.ask(Lent { targets: Some(&offered), ..self.lent(view) }, attempt);
        *targets = offered.take();
    }
}

impl AbiliumExtension {
    pub(crate) unsafe fn register(
        &self,
        builder: RuntimeBuilder,
        runtime: AbiliumRuntime,
        running: &Arc<Running>,
    ) -> Fallible<RuntimeBuilder> {
        let (name, function) =
            (text(self.name, "name")?, self.callback.ok_or_else(|| null("callback"))?);
        let callback =
            Callback { function, user: User(self.user), runtime, running: running.clone() };
        Ok(match self.kind {
            ABILIUM_EXTENSION_POLICY => builder.policy(name, callback),
            ABILIUM_EXTENSION_CONDITION => builder.condition(name, callback),
            ABILIUM_EXTENSION_PLAN => builder.plan(name, callback),
            ABILIUM_EXTENSION_PROVIDER => builder.target_provider(name, callback),
            other => return Err(Failure::unknown("kind of extension", other)),
        })
    }
}

fn not_lent_to(whom: &str) -> Failure {
    Failure::invalid(format!("this needs the view that was handed to {whom}"))
}

/// In a policy, a condition or a plan: a parameter of the attempt, or else the ability's default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_attempt_parameter(
    view: AbiliumView,
    parameter: AbiliumId,
    out: *mut f64,
) -> AbiliumStatus {
    borrow(view, |lent| {
        let attempt = lent.attempt.ok_or_else(|| not_lent_to("a policy, a condition or a plan"))?;
        let value = attempt.parameter(lent.running.id(parameter)?);
        Out::required(out, "out")?
            .give(value.ok_or_else(|| Failure::not_found("the attempt has no such parameter"))?)
    })
}

/// In a plan: chooses the effects. Without this call, the ability's own are used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_set_plan(
    view: AbiliumView,
    plan: *const AbiliumPlan,
) -> AbiliumStatus {
    borrow(view, |lent| {
        let (chosen, def) =
            (lent.plan.ok_or_else(|| not_lent_to("a plan"))?, definition(plan, "plan")?);
        let mut plan = if def.replaces.is_set() { Plan::replace() } else { Plan::append() };
        for effect in items(def.on_self, def.on_self_count, "on_self")? {
            plan = plan.on_self(id_of(effect)?);
        }
        for effect in items(def.on_target, def.on_target_count, "on_target")? {
            plan = plan.on_target(id_of(effect)?);
        }
        chosen.set(with_parameters(plan, (def.parameters, def.parameter_count), Plan::with)?);
        Ok(())
    })
}

/// In a target provider: adds candidates, best first. They need not be valid or distinct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_offer_targets(
    view: AbiliumView,
    entities: *const AbiliumEntity,
    count: usize,
) -> AbiliumStatus {
    borrow(view, |lent| {
        let offered = lent.targets.ok_or_else(|| not_lent_to("a target provider"))?;
        offered.borrow_mut().extend(items(entities, count, "entities")?.map(entity_of));
        Ok(())
    })
}
