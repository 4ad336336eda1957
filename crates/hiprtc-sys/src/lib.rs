//! Raw bindings to AMD's hiprtc compiler, loaded at run time.
