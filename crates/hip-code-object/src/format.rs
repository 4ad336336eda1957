use crate::{ImageError, Kernel, host, spirv};

/// How a code object is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// An ELF code object for one AMD GPU.
    AmdElf,
    /// A clang offload bundle: images for several targets.
    Bundle,
    /// A clang offload bundle, compressed with zstd or zlib.
    CompressedBundle,
    /// An ELF code object for one NVIDIA GPU.
    Cubin,
    /// NVIDIA's PTX assembly text.
    Ptx,
    /// Kernels compiled for the CPU by hip-host.
    Host,
    /// A SPIR-V module for Vulkan.
    SpirV,
}

/// What a [`Reader`] finds in an image.
pub(crate) struct Contents {
    pub(crate) target: String,
    pub(crate) kernels: Vec<Kernel>,
}

/// All that is particular to one format of bare image.
pub(crate) struct Reader {
    pub(crate) format: Format,
    /// Whether the bytes start as this format does.
    pub(crate) recognises: fn(&[u8]) -> bool,
    /// Checks that the image is whole, and lists what it holds.
    pub(crate) read: fn(&[u8]) -> Result<Contents, ImageError>,
    /// Whether an image built for `target` runs on `device`. Of those that do, the highest wins.
    pub(crate) fit: fn(target: &str, device: &str) -> Option<u32>,
}

const READERS: &[&Reader] = &[&host::READER, &spirv::READER];

impl Reader {
    pub(crate) fn of(bytes: &[u8]) -> Option<&'static Self> {
        READERS
            .iter()
            .copied()
            .find(|reader| (reader.recognises)(bytes))
    }
}
