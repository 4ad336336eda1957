//! Clang's offload bundles: a table of `(offset, size, name)` entries, then the images.

use std::io::Read;
use std::sync::Arc;

use crate::cursor::Cursor;
use crate::limits::{MAX_BUNDLE_ENTRIES, MAX_DECOMPRESSED_SIZE};
use crate::{Format, Image, ImageError};

pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(crate) const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// The alignment that clang gives the images in a HIP bundle.
const ALIGNMENT: usize = 4096;

/// The loadable images in a bundle. Each is known by its own bytes, not by its entry's name.
pub(crate) fn read(bundle: &Arc<Vec<u8>>) -> Result<Vec<Image>, ImageError> {
    let mut table = Cursor::new(bundle, "the bundle's table");
    if table.take(MAGIC.len() as u64)? != MAGIC {
        return Err(ImageError::malformed("it does not expand to a bundle"));
    }
    let count = ImageError::check_limit("entry count", table.uint(8)?, MAX_BUNDLE_ENTRIES)?;
    let (mut images, mut unloadable) = (Vec::new(), Vec::new());
    let mut total = 0;
    for _ in 0..count {
        let (offset, size, name_len) = (table.uint(8)?, table.uint(8)?, table.uint(8)?);
        let name = String::from_utf8_lossy(table.take(name_len)?);
        let end = offset.saturating_add(size);
        if end > bundle.len() as u64 {
            return Err(ImageError::truncated(format_args!("the image {name:?}")));
        }
        total += size;
        if total > bundle.len() as u64 {
            return Err(ImageError::malformed("its images overlap"));
        }
        // The first is the program's own CPU code, and the second is not yet machine code.
        let image = if name.starts_with("host-") || name.ends_with("amdgcnspirv") {
            None
        } else {
            Image::read(bundle, offset as usize..end as usize)?
        };
        match image {
            Some(image) => images.push(image),
            None => unloadable.push(name),
        }
    }
    if images.is_empty() {
        return Err(ImageError::unsupported(format_args!(
            "the bundle holds no linked device code, only {unloadable:?}; \
             build it with `hipcc --genco --offload-arch=gfx…` and without -fgpu-rdc"
        )));
    }
    Ok(images)
}

/// The bundle inside a compressed one, of header version 1, 2 or 3.
pub(crate) fn decompress(bytes: &[u8]) -> Result<Vec<u8>, ImageError> {
    let mut header = Cursor::new(bytes, "the compressed bundle's header");
    header.take(COMPRESSED_MAGIC.len() as u64)?;
    let (version, method) = (header.uint(2)?, header.uint(2)?);
    let (stored_size, size) = match version {
        1 => (bytes.len() as u64, header.uint(4)?),
        2 => (header.uint(4)?, header.uint(4)?),
        3 => (header.uint(8)?, header.uint(8)?),
        _ => return Err(unknown_compression("header version", version)),
    };
    let _hash = header.uint(8)?;
    let size = ImageError::check_limit("decompressed size", size, MAX_DECOMPRESSED_SIZE)?;
    if stored_size > bytes.len() as u64 {
        return Err(ImageError::truncated("the compressed data"));
    }

    // Output grows as it is produced, so a false size costs nothing.
    let expanded = match method {
        0 => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(header.rest(), size)
            .map_err(undecodable)?,
        1 => {
            let mut expanded = Vec::new();
            ruzstd::decoding::StreamingDecoder::new(header.rest())
                .map_err(undecodable)?
                .take(size as u64 + 1)
                .read_to_end(&mut expanded)
                .map_err(undecodable)?;
            expanded
        }
        _ => return Err(unknown_compression("method", method)),
    };
    if expanded.len() != size {
        return Err(undecodable(format_args!("{size} bytes were expected")));
    }
    Ok(expanded)
}

fn undecodable(why: impl std::fmt::Display) -> ImageError {
    ImageError::malformed(format_args!("it does not decompress ({why})"))
}

fn unknown_compression(field: &str, value: u64) -> ImageError {
    ImageError::unsupported(format_args!(
        "compression {field} {value} is unknown; build it without --offload-compress"
    ))
}

/// Lays images out as `hipcc --genco` does, so that AMD's tools and runtime read the result too.
pub(crate) fn write(images: &[&Image]) -> Vec<u8> {
    let host = ("host-x86_64-unknown-linux--".to_owned(), &[][..]);
    let devices = images.iter().map(|image| {
        let triple = match image.format() {
            Format::AmdElf => "hipv4-amdgcn-amd-amdhsa",
            Format::Cubin | Format::Ptx => "hip-nvptx64-nvidia-cuda",
            _ => "hip-unknown-unknown-unknown",
        };
        (format!("{triple}--{}", image.target()), image.bytes())
    });
    let entries: Vec<_> = std::iter::once(host).chain(devices).collect();

    let names: usize = entries.iter().map(|(name, _)| name.len()).sum();
    let mut bundle = vec![0; MAGIC.len() + 8 + 24 * entries.len() + names];
    let mut table = [MAGIC, &(entries.len() as u64).to_le_bytes()].concat();
    for (name, bytes) in entries {
        bundle.resize(bundle.len().next_multiple_of(ALIGNMENT), 0);
        for field in [bundle.len(), bytes.len(), name.len()] {
            table.extend((field as u64).to_le_bytes());
        }
        table.extend(name.bytes());
        bundle.extend(bytes);
    }
    bundle[..table.len()].copy_from_slice(&table);
    bundle
}
