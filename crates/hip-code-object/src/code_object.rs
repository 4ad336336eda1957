use std::fmt;
use std::sync::Arc;

use crate::{Format, Image, ImageError, ImageErrorKind, Kernel, bundle, format, limits};

/// Compiled kernels for one target or several. Cloning is cheap.
#[derive(Clone)]
pub struct CodeObject {
    format: Format,
    bytes: Arc<Vec<u8>>,
    /// Never empty.
    images: Arc<[Image]>,
}

impl CodeObject {
    /// Reads a code object in any [`Format`], and keeps a copy of it.
    ///
    /// Success shows that every part that the headers describe is there. It does not show that the
    /// machine code is harmless.
    pub fn parse(bytes: &[u8]) -> Result<Self, ImageError> {
        ImageError::check_limit("size", bytes.len() as u64, limits::MAX_IMAGE_SIZE)?;
        let bytes = Arc::new(bytes.to_vec());
        let (format, images) = if bytes.starts_with(bundle::MAGIC) {
            (Format::Bundle, bundle::read(&bytes)?)
        } else if bytes.starts_with(bundle::COMPRESSED_MAGIC) {
            let expanded = Arc::new(bundle::decompress(&bytes)?);
            (Format::CompressedBundle, bundle::read(&expanded)?)
        } else {
            let image = Image::read(&bytes, 0..bytes.len())?;
            let image = image.ok_or_else(|| format::explain_unknown(&bytes))?;
            (image.format(), vec![image])
        };
        Ok(Self { format, bytes, images: images.into() })
    }

    /// Joins images into an offload bundle, laid out as `hipcc --genco` lays one out.
    ///
    /// Fails if there is no image, or if the result would pass the [`limits`].
    pub fn bundle<'a>(images: impl IntoIterator<Item = &'a Image>) -> Result<Self, ImageError> {
        Self::parse(&bundle::write(&Vec::from_iter(images)))
    }

    /// How the code object is stored.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The code object as it is stored.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The images, one a target.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Each image's target.
    pub fn targets(&self) -> Vec<&str> {
        self.images.iter().map(Image::target).collect()
    }

    /// The kernels of every image, each name once. Signatures can differ between targets, so check a
    /// launch against [`Image::kernels`].
    pub fn kernels(&self) -> Vec<&Kernel> {
        let mut seen = std::collections::HashSet::new();
        let all = self.images.iter().flat_map(Image::kernels);
        all.filter(|kernel| seen.insert(kernel.name())).collect()
    }

    /// The image that best suits a device, given the device's `gcnArchName`.
    ///
    /// An AMD image suits its own processor, or any in its generic family, if each feature that it
    /// fixes (`xnack`, `sramecc`) is set alike on the device. A cubin suits later GPUs of its major
    /// version, and PTX any later GPU. The closest match wins.
    pub fn select(&self, device_target: &str) -> Result<Image, ImageError> {
        let suitable =
            self.images.iter().filter_map(|image| Some((image.fit(device_target)?, image)));
        let (_, best) = suitable.max_by_key(|&(fit, _)| fit).ok_or_else(|| {
            ImageError::new(
                ImageErrorKind::WrongTarget,
                format!(
                    "the code object was built for {}, but the device is {device_target}; \
                     compile it for {device_target} too",
                    self.targets().join(", ")
                ),
            )
        })?;
        Ok(best.clone())
    }
}

impl fmt::Debug for CodeObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CodeObject")
            .field("format", &self.format)
            .field("images", &self.images)
            .finish()
    }
}
