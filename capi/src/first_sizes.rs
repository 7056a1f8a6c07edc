//! The size that each struct that grows had in its first release.

use std::mem::offset_of;

use crate::sizes::{Grows, WORD};

const fn size_of_field<T, F>(_: fn(&T) -> &F) -> usize {
    size_of::<F>()
}

/// Takes the last field that each struct first had, since a number would suit only one platform.
macro_rules! first_ended_with {
    ($($module:ident::$name:ident: $last:ident,)*) => {
        $(impl Grows for crate::$module::$name {
            const FIRST_SIZE: usize = (offset_of!(Self, $last)
                + size_of_field(|it: &Self| &it.$last))
            .next_multiple_of(WORD);
        })*

        #[test]
        #[cfg(target_pointer_width = "64")]
        fn first_sizes_are_the_pinned_ones() {
            $(
                let (table, start) = (include_str!("../tests/abi.txt"), concat!("size ", stringify!($name), " "));
                let first = table.lines().find_map(|row| row.strip_prefix(start)?.split(' ').next());
                assert_eq!(first, Some(&*crate::$module::$name::FIRST_SIZE.to_string()), "{start}");
            )*
        }
    };
}

// These never change.
first_ended_with! {
    abilities::AbiliumActivation: parameter_count,
    abilities::AbiliumOutcome: instance_count,
    catalog::AbiliumCatalogDef: user,
    changes::AbiliumChange: flags,
    checkpoints::AbiliumCheckpointInfo: steps,
    client::AbiliumClientInfo: has_server_time,
    command::AbiliumCommand: data_size,
    diagnostics::AbiliumDiagnostic: rendered,
    edit::AbiliumApplication: parameter_count,
    entities::AbiliumSpawnDef: respawns,
    event::AbiliumEvent: is_rising,
    extensions::AbiliumExtension: user,
    extensions::AbiliumPlan: parameter_count,
    facts::AbiliumAbilityInfo: revives,
    facts::AbiliumEffectInfo: is_persistent,
    facts::AbiliumTemplateInfo: team,
    facts::AbiliumMeta: key,
    inspect::AbiliumGrant: is_direct,
    inspect::AbiliumActiveEffect: is_paused,
    inspect::AbiliumAttribute: max,
    inspect::AbiliumContribution: is_paused,
    loading::AbiliumLoadOptions: has_placed_ids,
    loading::AbiliumRecord: message,
    migrating::AbiliumSavedSection: version,
    notices::AbiliumNotice: refusal,
    payloads::AbiliumLanding: respects_affects,
    payloads::AbiliumPayload: data_size,
    queue::AbiliumQueueLimit: budget,
    read::AbiliumEntityInfo: is_backlogged,
    read::AbiliumCasting: is_channel,
    refusal::AbiliumRefusal: reason,
    report::AbiliumFinding: message,
    runtime::AbiliumRuntimeDef: saving,
    saves::AbiliumSaveInfo: game_version,
    saves::AbiliumExport: bytes,
    search::AbiliumSearch: without_tag_count,
    sections::AbiliumHostSection: user,
    sections::AbiliumSaving: recreates_placed,
    server::AbiliumServerDef: allowed_list_count,
    signals::AbiliumSignal: parameter_count,
    snapshots::AbiliumSnapshotInfo: schema_version,
    snapshots::AbiliumRestore: binding_count,
    states::AbiliumValue: text,
    states::AbiliumState: threshold_count,
    terms::AbiliumCost: amount,
    terms::AbiliumTerms: max_targets,
    tooltips::AbiliumTooltip: healing,
    tooltips::AbiliumTooltipLine: times,
}
