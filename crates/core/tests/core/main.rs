//! The core's behaviour, through its public interface.

mod assistants;
mod blind_spots;
mod browsers;
mod call_loops;
mod debugging;
mod disguises;
mod docs;
mod editors;
mod guard;
mod lookalikes;
mod outward;
mod policy;
mod properties;
mod script;
mod searches;
mod talk_loops;
mod tools;
