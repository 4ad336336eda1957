//! Raw bindings to hiprtc, the run-time compiler of HIP 6 and 7. Building needs no SDK: the library
//! is found and loaded when the program runs.
//!
//! Every function of `hiprtc.h` is both an entry of [`Table`] and a free function.
//!
//! ```
//! match hiprtc_sys::library() {
//!     Ok(library) => println!("hiprtc is {}", library.path().display()),
//!     Err(error) => println!("{error}"),
//! }
//! ```
//!
//! A function that the library lacks returns `HIPRTC_ERROR_INTERNAL_ERROR`, as every free function
//! does if no library loads. [`Table::supports`] and [`load`] tell the causes apart.

#![deny(unsafe_code)]

mod failure;
#[allow(missing_docs, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]
#[allow(unsafe_code)]
mod generated;
#[allow(unsafe_code)]
mod library;

pub use generated::*;
pub use hip_loader::{LoadError, LoadErrorKind};
pub use library::{Library, library, library_beside, load, load_from};
