//! What a HUD reads is true, and the host's calls do the same from a queue.

mod buttons;
mod host_calls;
mod sweeps;
mod tooltip_bounds;
mod tooltips;
