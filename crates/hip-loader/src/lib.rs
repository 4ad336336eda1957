//! Finds and loads GPU libraries at run time.
//!
//! This is the part that `hip-sys`, `hiprtc-sys` and the platform crates share. Programs use those
//! crates, which re-export [`LoadError`].

mod error;
mod library;
mod search;
mod table;

pub use error::{LoadError, LoadErrorKind};
pub use library::{Library, fingerprint};
pub use search::Search;
