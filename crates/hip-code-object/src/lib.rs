//! Reads GPU code objects: format, bounds, targets and kernel signatures.
