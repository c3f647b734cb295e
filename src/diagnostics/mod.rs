//! Questions about this machine: how fast its devices are, and whether they are right.

pub mod bench;
pub mod verify;
