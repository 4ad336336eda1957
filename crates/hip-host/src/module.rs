//! A host image, loaded as a shared object.

use std::io::Write;
use std::slice;
use std::sync::Arc;

use hip_code_object::host::{HEADER_SIZE, HostImage, HostKernel, image_size};
use hip_platform::runtime::{Function, FunctionInfo, Module};
use hip_platform::{Failure, Outcome};
use hip_sys::hipError_t;
use libloading::Library;

use crate::device::target;

pub(crate) struct HostModule {
    library: Library,
    kernels: Vec<HostKernel>,
    variables: Vec<(String, usize, usize)>,
}

pub(crate) struct HostFunction {
    pub(crate) name: String,
    pub(crate) waits: bool,
    /// Where a fiber starts: the fast entry, and the one that notes each thread's place.
    pub(crate) entries: [usize; 2],
    info: FunctionInfo,
    _module: Arc<HostModule>,
}

fn invalid(why: impl ToString) -> Failure {
    Failure::new(hipError_t::hipErrorInvalidImage, why.to_string())
}

impl HostModule {
    /// # Safety
    ///
    /// `image` must point at a whole image from a trusted compiler.
    pub(crate) unsafe fn load(image: *const u8) -> Outcome<Self> {
        // SAFETY: every format of image is longer than this header, which gives the whole size.
        let image = unsafe {
            let size = image_size(slice::from_raw_parts(image, HEADER_SIZE)).map_err(invalid)?;
            HostImage::parse(slice::from_raw_parts(image, size as usize)).map_err(invalid)?
        };
        if image.target != target() {
            return Err(Failure::new(
                hipError_t::hipErrorNoBinaryForGpu,
                format!("the image is for {}", image.target),
            ));
        }
        let unusable = |error: &dyn std::fmt::Display| {
            let message = format!(
                "loading kernels from a temporary file: {error}; point TMPDIR at a folder that \
                 may hold programs"
            );
            Failure::new(hipError_t::hipErrorOperatingSystem, message)
        };
        let mut file = tempfile::Builder::new()
            .prefix("hip-rs-")
            .rand_bytes(16)
            .tempfile()
            .map_err(|error| unusable(&error))?;
        file.write_all(&image.library).map_err(|error| unusable(&error))?;
        // SAFETY: the compiler refuses sources that have initialisers.
        let library = unsafe { Library::new(file.path()) }.map_err(|error| unusable(&error))?;
        let mut module = Self { library, kernels: image.kernels, variables: Vec::new() };
        let anchor = module.address("hip_rs_anchor")?;
        let place =
            |(name, offset, size)| (name, anchor.wrapping_add(offset as usize), size as usize);
        module.variables = image.variables.into_iter().map(place).collect();
        Ok(module)
    }

    fn address(&self, symbol: &str) -> Outcome<usize> {
        // SAFETY: any symbol's address can be read as a pointer.
        Ok(unsafe { self.library.get::<*const u8>(symbol.as_bytes()) }
            .map_err(invalid)?
            .expose_provenance())
    }
}

impl Module for HostModule {
    fn function(self: Arc<Self>, name: &str) -> Outcome<Arc<dyn Function>> {
        let index = self
            .kernels
            .iter()
            .position(|kernel| kernel.name == name)
            .ok_or(hipError_t::hipErrorNotFound)?;
        let HostKernel { max_threads, shared_bytes, waits, ref params, .. } = self.kernels[index];
        let params =
            params.iter().map(|&[size, align, _]| (size as usize, align as usize)).collect();
        // SAFETY: the compiler defined this symbol as two function pointers.
        let entries =
            unsafe { *(self.address(&format!("hip_rs_entries_{index}"))? as *const [usize; 2]) };
        let info = FunctionInfo { params, max_threads, shared_bytes };
        Ok(Arc::new(HostFunction {
            name: crate::rtc::readable(name),
            waits,
            entries,
            info,
            _module: self,
        }))
    }

    fn variables(&self) -> Vec<(String, usize, usize)> {
        self.variables.clone()
    }
}

impl Function for HostFunction {
    fn info(&self) -> &FunctionInfo {
        &self.info
    }
}
