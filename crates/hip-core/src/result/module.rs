//! Loaded code objects.

use std::ffi::{CStr, c_void};

use hip_sys::{hipFunction_t, hipModule_t};

calls!(unsafe {
    /// Loads an image. The runtime trusts its offsets, may read 4,096 bytes whatever its size, and may
    /// keep the pointer until the module is unloaded.
    fn load_data(image: *const c_void) -> (module: hipModule_t) = hipModuleLoadData(&mut module, image);
    /// Unloads a module.
    fn unload(module: hipModule_t) = hipModuleUnload(module);
    /// Looks up a kernel.
    fn function(module: hipModule_t, name: &CStr) -> (function: hipFunction_t) =
        hipModuleGetFunction(&mut function, module, name.as_ptr());
    /// Looks up a variable's address and size.
    fn global(module: hipModule_t, name: &CStr) -> (ptr: *mut c_void, size: usize) =
        hipModuleGetGlobal(&mut ptr, &mut size, module, name.as_ptr());
});
