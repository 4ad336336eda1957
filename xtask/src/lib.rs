//! Chores of the hip-rs workspace.
