//! Code objects, and the modules that they become on a device.

#![allow(unsafe_code)]

mod function;
mod hsaco;

use std::collections::HashMap;
use std::ffi::CString;
use std::fmt;
use std::sync::{Arc, Once};

pub use function::HipFunction;
use hip_code_object::Image;
use hip_sys::hipModule_t;
pub use hsaco::Hsaco;

use crate::context::HipContext;
use crate::error::{ErrorKind, HipError, Result};
use crate::memory::{BufferMemory, DeviceRepr, HipSlice, size_of_elements};
use crate::resource::{Kind, Release, Resource};
use crate::result;
use crate::stream::HipStream;
use crate::sync::{Mutex, Rank, Shared};

/// AMD's runtime reads this many bytes of an image, whatever its size.
const PADDING: usize = 4096;
/// How many of a module's names an error lists.
const LISTED_NAMES: usize = 20;

/// Kernels and variables, loaded on a device. It stays loaded until its last launch is done.
pub struct HipModule {
    handle: Shared<hipModule_t>,
    image: Image,
    code: Hsaco,
    /// Each launch reads this. Its variables are ranges of it, by their addresses.
    resource: Arc<Resource>,
    functions: Mutex<HashMap<String, Arc<function::Entry>>>,
    tracking: Once,
    context: Arc<HipContext>,
}

impl HipContext {
    /// Loads the image in `code` that suits this device.
    pub fn load_module(
        self: &Arc<Self>,
        code: impl std::borrow::Borrow<Hsaco>,
    ) -> Result<Arc<HipModule>> {
        let code = code.borrow().clone();
        let image = code.object().select(&self.gfx_target())?;
        // Whole words align the image, and the zeros end it if it is text.
        let mut words = vec![0u64; (image.bytes().len() + PADDING).div_ceil(8)];
        bytemuck::cast_slice_mut(&mut words)[..image.bytes().len()].copy_from_slice(image.bytes());
        self.state.retired.make_room(image.bytes().len())?;
        // SAFETY: the image is whole and padded, its maker vouched for it, and it is kept until unloaded.
        let load = || unsafe { result::module::load_data(self.runtime(), words.as_ptr().cast()) };
        let handle = Shared(self.retry_out_of_memory(load)?);
        let unload = Release::stalling(image.bytes().len(), move |runtime| {
            let words = std::mem::ManuallyDrop::new(words);
            // SAFETY: the resource is the module's only owner, and its launches are done by then.
            unsafe { result::module::unload(runtime, handle.get()) }?;
            drop(std::mem::ManuallyDrop::into_inner(words));
            Ok(())
        });
        Ok(Arc::new(HipModule {
            handle,
            image,
            code,
            resource: Resource::object(self.state.retired, Kind::Module, unload),
            functions: Mutex::new(Rank::Leaf, HashMap::new()),
            tracking: Once::new(),
            context: Arc::clone(self),
        }))
    }
}

impl HipModule {
    /// The module's device.
    #[inline]
    pub fn context(&self) -> &Arc<HipContext> {
        &self.context
    }

    /// The raw handle.
    pub fn hip_module(&self) -> hipModule_t {
        self.handle.get()
    }

    /// The code object that was loaded, with its compiler's warnings.
    pub fn hsaco(&self) -> &Hsaco {
        &self.code
    }

    /// Finds a kernel by its `extern "C"` name, its mangled name, or a name expression that it was
    /// compiled with. Asking again is cheap.
    pub fn load_function(self: &Arc<Self>, name: &str) -> Result<HipFunction> {
        let known = self.functions.lock().get(name).cloned();
        let entry = match known {
            Some(entry) => entry,
            None => {
                let entry = Arc::new(self.look_up(name)?);
                Arc::clone(self.functions.lock().entry(name.to_owned()).or_insert(entry))
            }
        };
        Ok(HipFunction::new(entry, Arc::clone(self)))
    }

    fn look_up(&self, name: &str) -> Result<function::Entry> {
        let symbol = self.code.lowered_name(name).unwrap_or(name);
        let kernel = self.image.kernels().iter().find(|kernel| kernel.name() == symbol);
        let kernel = kernel.ok_or_else(|| self.no_such_kernel(name))?;
        let runtime = self.context.device.bind()?;
        // SAFETY: the module is live, and its device is current.
        let handle =
            unsafe { result::module::function(runtime, self.hip_module(), &c_name(symbol)?) }?;
        // SAFETY: the function has just come from the current device.
        unsafe { function::Entry::new(runtime, handle, name, kernel.signature().cloned()) }
    }

    fn no_such_kernel(&self, name: &str) -> HipError {
        let all = self.image.kernels();
        let mut names: Vec<_> =
            all.iter().take(LISTED_NAMES).map(|kernel| kernel.name().to_owned()).collect();
        if all.len() > LISTED_NAMES {
            names.push(format!("and {} more", all.len() - LISTED_NAMES));
        }
        let listed = if all.is_empty() { "none".to_owned() } else { names.join(", ") };
        let is_mangled = all.iter().any(|kernel| kernel.name().starts_with("_Z"));
        let hint = if is_mangled {
            "; declare it `extern \"C\"`, or compile with a name expression"
        } else {
            ""
        };
        HipError::new(
            ErrorKind::NotFound,
            format!("the module has no kernel `{name}`; it has {listed}{hint}"),
        )
    }

    /// A `__device__` or `__constant__` variable, as a buffer whose [`stream`](HipSlice::stream) is `stream`.
    ///
    /// Each use of it is ordered against every other, and against all launches of this module.
    pub fn get_global<T: DeviceRepr>(
        &self,
        name: &str,
        stream: &Arc<HipStream>,
    ) -> Result<HipSlice<T>> {
        size_of_elements::<T>(0)?;
        if stream.context() != self.context() {
            return Err(HipError::invalid(format!("{stream:?} is not of the device of {self:?}")));
        }
        let (device, symbol) =
            (self.context.device, c_name(self.code.lowered_name(name).unwrap_or(name))?);
        // SAFETY: the module is live, and its device is current.
        let found = unsafe { result::module::global(device.bind()?, self.hip_module(), &symbol) };
        let (ptr, size) = found
            .map_err(|error| error.context(format_args!("looking up the variable `{name}`")))?;
        if !size.is_multiple_of(size_of::<T>()) || !ptr.cast::<T>().is_aligned() {
            let element = std::any::type_name::<T>();
            return Err(HipError::invalid(format!(
                "`{name}` has {size} bytes, which are no aligned array of {element}"
            )));
        }
        self.tracking.call_once(|| self.resource.uses.wake(|| device.timelines()));
        let memory = BufferMemory::new(Arc::clone(&self.resource), stream);
        Ok(HipSlice::new(memory, ptr.expose_provenance(), size / size_of::<T>()))
    }
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| HipError::invalid(format!("the name {name:?} has a NUL in it")))
}

impl fmt::Debug for HipModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HipModule({} kernels on {:?})", self.image.kernels().len(), self.context)
    }
}
