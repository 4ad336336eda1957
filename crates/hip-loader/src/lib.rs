//! Finds and loads GPU runtime libraries for the hip-rs crates.
