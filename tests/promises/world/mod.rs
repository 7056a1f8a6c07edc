//! World saves and streaming.

mod changed_content;
mod characters;
mod deletion;
mod golden;
mod host_data;
mod loading;
mod queued;
mod repeated;
mod slots;
mod streaming;
mod summary;
mod vale;
