//! The `float4` crate's one-byte types, wrapped so that buffers can hold them.

#![allow(unsafe_code)]

macro_rules! elements {
    ($($name:ident),*) => {$(
        #[doc = concat!("[`float4::", stringify!($name), "`] as a buffer element.")]
        #[derive(Debug, Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(pub float4::$name);

        // SAFETY: the inner type is a transparent `u8` that any bits are valid for.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}

        impl From<float4::$name> for $name {
            fn from(value: float4::$name) -> Self {
                Self(value)
            }
        }

        impl From<$name> for float4::$name {
            fn from(element: $name) -> Self {
                element.0
            }
        }
    )*};
}

elements!(F4E2M1, F4E2M1x2, E8M0);
