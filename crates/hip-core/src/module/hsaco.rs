//! Compiled kernels, not yet on a device.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use hip_code_object::CodeObject;

use crate::error::{ErrorKind, HipError, Result};

/// A code object for one target or several, of any platform. Cloning is cheap.
#[derive(Clone)]
pub struct Hsaco {
    object: CodeObject,
    /// Each name expression's symbol.
    names: Arc<BTreeMap<String, String>>,
    log: Arc<str>,
}

impl Hsaco {
    pub(crate) fn new(object: CodeObject, names: BTreeMap<String, String>, log: &str) -> Self {
        Self { object, names: Arc::new(names), log: log.into() }
    }

    /// Reads an AMD code object, an offload bundle (compressed or not), a cubin, PTX, a fat binary,
    /// SPIR-V, a host image, or a program's whole `.hip_fatbin` or `.nv_fatbin` section. It keeps a
    /// copy of the bytes. Truncated and malformed files are refused.
    ///
    /// # Safety
    ///
    /// The bytes must come from a compiler that you trust. They are code, and no check of their
    /// structure makes the runtime's loader safe against a crafted file.
    pub unsafe fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self::new(CodeObject::parse(bytes)?, BTreeMap::new(), ""))
    }

    /// Reads a file, as [`from_bytes`](Self::from_bytes) reads bytes, and holds it once.
    ///
    /// # Safety
    ///
    /// The file must come from a compiler that you trust.
    pub unsafe fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            let bytes =
                fs::read(path).map_err(|it| HipError::new(ErrorKind::Io, it.to_string()))?;
            Ok(Self::new(CodeObject::from_vec(bytes)?, BTreeMap::new(), ""))
        };
        read().map_err(|error: HipError| error.context(path.display()))
    }

    /// Joins code objects for different targets into one offload bundle.
    pub fn bundle<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        let parts = Vec::from_iter(parts);
        let object = CodeObject::bundle(parts.iter().flat_map(|part| part.object.images()))?;
        let names = parts.iter().flat_map(|part| BTreeMap::clone(&part.names)).collect();
        Ok(Self::new(object, names, &parts.iter().map(|part| part.log()).collect::<String>()))
    }

    pub(crate) fn object(&self) -> &CodeObject {
        &self.object
    }

    /// The code object, to store. Name expressions and the log are not part of it.
    pub fn as_bytes(&self) -> &[u8] {
        self.object.bytes()
    }

    /// What it was built for, such as `gfx90a:xnack-`.
    pub fn targets(&self) -> Vec<&str> {
        self.object.targets()
    }

    /// The kernels' symbols.
    pub fn kernels(&self) -> Vec<&str> {
        self.object.kernels().into_iter().map(|kernel| kernel.name()).collect()
    }

    /// The symbol of a name expression that this was compiled with.
    pub fn lowered_name(&self, expression: &str) -> Option<&str> {
        self.names.get(expression).map(String::as_str)
    }

    /// The compiler's warnings.
    pub fn log(&self) -> &str {
        &self.log
    }
}

impl fmt::Debug for Hsaco {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hsaco")
            .field("targets", &self.targets())
            .field("kernels", &self.kernels())
            .finish()
    }
}
