//! Checked kernel launches for hip-core.
