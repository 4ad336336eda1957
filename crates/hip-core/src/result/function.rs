//! Kernels' attributes.

use hip_sys::{hipFuncAttribute, hipFunction_attribute, hipFunction_t};

calls!(unsafe {
    /// Reads an attribute.
    ///
    /// # Safety
    ///
    /// The function's module must be loaded, and its device current.
    fn attribute(function: hipFunction_t, attribute: hipFunction_attribute) -> (value: i32) =
        hipFuncGetAttribute(&mut value, attribute, function);
    /// Sets an attribute.
    ///
    /// # Safety
    ///
    /// The function's module must be loaded, and its device current.
    fn set_attribute(function: hipFunction_t, attribute: hipFuncAttribute, value: i32) =
        hipFuncSetAttribute(function.cast(), attribute, value);
});
