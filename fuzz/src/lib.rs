//! What the fuzz targets share.

pub mod mutate;
pub mod net;
pub mod packs;
pub mod scene;

use std::alloc::System;

/// An input that makes the process hold more than this aborts it, which is a finding.
#[global_allocator]
static MEMORY: cap::Cap<System> = cap::Cap::new(System, 256 << 20);
