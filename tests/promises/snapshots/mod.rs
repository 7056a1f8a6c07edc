//! An entity can be saved, and restored exactly, under later content too.

mod attributes_alone;
mod envelope;
mod golden;
mod golden_5;
mod migrations;
mod patches;
mod queued;
mod rejections;
mod replacing;
mod round_trip;
mod stage;
