//! Loaded code objects.

use std::ffi::{CStr, c_void};

use hip_sys::{hipFunction_t, hipModule_t};

calls!(unsafe {
    /// Loads an image. The runtime trusts its offsets, may read 4,096 bytes whatever its size, and may
    /// keep the pointer until the module is unloaded.
    ///
    /// # Safety
    ///
    /// The image must be whole and well formed, with at least 4,096 readable bytes, and must live
    /// until it is unloaded.
    fn load_data(image: *const c_void) -> (module: hipModule_t) = hipModuleLoadData(&mut module, image);
    /// Unloads a module.
    ///
    /// # Safety
    ///
    /// The module must be loaded. Neither it nor its kernels and variables may be used again, by a
    /// graph either.
    fn unload(module: hipModule_t) = hipModuleUnload(module);
    /// Looks up a kernel.
    ///
    /// # Safety
    ///
    /// The module must be loaded, and its device current.
    fn function(module: hipModule_t, name: &CStr) -> (function: hipFunction_t) =
        hipModuleGetFunction(&mut function, module, name.as_ptr());
    /// Looks up a variable's address and size.
    ///
    /// # Safety
    ///
    /// The module must be loaded, and its device current.
    fn global(module: hipModule_t, name: &CStr) -> (ptr: *mut c_void, size: usize) =
        hipModuleGetGlobal(&mut ptr, &mut size, module, name.as_ptr());
});
