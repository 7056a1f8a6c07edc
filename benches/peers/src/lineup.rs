//! Which sides do which workload.

use crate::common::countdown::Countdown;
use crate::common::ours::{Ours, Variant};
use crate::common::side::Side;
use crate::common::workloads::{Scene, Workload};
use crate::peers::{alchemy, gauge, leafwing};

/// Spawns every side of a workload. The table gives ratios against the first.
pub fn sides(workload: Workload, scene: &Scene) -> Vec<Box<dyn Side>> {
    let ours = |variant: &Variant| Box::new(Ours::new(workload, *variant, scene)) as Box<dyn Side>;
    Variant::all_for(workload).iter().map(ours).chain(others(workload, scene)).collect()
}

fn others(workload: Workload, scene: &Scene) -> Vec<Box<dyn Side>> {
    match workload {
        Workload::Idle => vec![Box::new(leafwing::idle(scene)), Box::new(Countdown::idle(scene))],
        Workload::Dots => vec![Box::new(alchemy::dots(scene)), Box::new(Countdown::dots(scene))],
        Workload::Regen => vec![Box::new(leafwing::regen(scene))],
        Workload::Activate => vec![
            Box::new(leafwing::activate_own_costs(scene)),
            Box::new(leafwing::activate_shared_costs(scene)),
        ],
        Workload::Buff => {
            vec![Box::new(alchemy::buff_with_effect(scene)), Box::new(alchemy::buff_batched(scene))]
        }
        Workload::Hit => {
            vec![Box::new(gauge::hit_instant(scene)), Box::new(gauge::hit_write_back(scene))]
        }
    }
}
