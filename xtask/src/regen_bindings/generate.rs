//! Turns a header into the text of a `generated.rs`.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use syn::{ForeignItem, Item};

use super::{Api, defines};
use crate::process::output;

/// Macros that steer the headers, and are no part of the API.
const INTERNAL: &str = "__HIP_.*|__dparm|__hipGetPCH|HIP_INCLUDE_.*\
                        |GENERIC_GRID_LAUNCH|HIP_DEPRECATED_MSG|USE_PEER_NON_UNIFIED|HIP_VERSION.*\
                        |HIP_GET_NEXT.*";

pub(super) fn bindings(api: &Api, include: &Path) -> Result<String> {
    let folder = include.join("hip");
    let raw = bindgen::builder()
        .header(folder.join(api.header).to_string_lossy())
        .clang_args(["-D__HIP_PLATFORM_AMD__", "-I", &include.to_string_lossy()])
        .allowlist_file(".*/hip/[^/]*|.*/amd_hip_runtime_pt_api.h")
        .blocklist_item(INTERNAL)
        .default_enum_style(bindgen::EnumVariation::NewType {
            is_bitfield: false,
            is_global: false,
        })
        .must_use_type("hipError_t|hiprtcResult")
        .derive_default(true)
        .generate_comments(false)
        .use_core()
        .rust_edition(bindgen::RustEdition::Edition2024)
        .rust_target("1.85".parse()?)
        .formatter(bindgen::Formatter::None)
        .generate()?;

    let mut file = syn::parse_file(&raw.to_string())?;
    let mut functions = Vec::new();
    file.items.retain(|item| {
        let Item::ForeignMod(block) = item else { return true };
        functions.extend(block.items.iter().filter_map(|item| match item {
            ForeignItem::Fn(function) => Some(function.sig.clone()),
            _ => None,
        }));
        false
    });
    functions.sort_by(|a, b| a.ident.cmp(&b.ident));
    let header = fs::read_to_string(folder.join(api.header))?;
    let defined = defines::missed_by_bindgen(&header, &file.items, &functions);

    let (major, minor, patch) = version(&folder)?;
    let mut text = format!(
        "// Written by `cargo xtask regen-bindings` from {} of HIP {major}.{minor}.{patch}.\n// \
         AMD's notice for the header is in LICENSE-AMD.\n\n/// The major, minor and patch version \
         of the headers that these bindings come from.\npub const HEADERS_VERSION: (u32, u32, \
         u32) = ({major}, {minor}, {patch});\n\n{}\n{defined}",
        api.header,
        quote::quote!(#file),
    );
    text = formatted(&text)?;
    write!(
        text,
        "\nhip_loader::bindings! {{\n    /// {}\n    pub struct Table;\n    absent: \
         crate::failure::Failure::ABSENT;\n    load: crate::library::loaded();\n    unloaded: \
         crate::failure::Failure::UNLOADED;\n\n",
        api.table_doc
    )?;
    // rustfmt leaves the inside of a macro alone, so the list is formatted as a trait's.
    let list = formatted(&quote::quote!(trait List { #(#functions;)* }).to_string())?;
    text.extend(list.split_inclusive('\n').skip(1));
    Ok(text)
}

fn version(folder: &Path) -> Result<(u32, u32, u32)> {
    let text = fs::read_to_string(folder.join("hip_version.h"))?;
    let part = |name: &str| {
        let define = format!("#define HIP_VERSION_{name} ");
        let value = text.lines().find_map(|line| line.strip_prefix(&define)?.trim().parse().ok());
        value.with_context(|| format!("hip_version.h has no HIP_VERSION_{name}"))
    };
    Ok((part("MAJOR")?, part("MINOR")?, part("PATCH")?))
}

fn formatted(text: &str) -> Result<String> {
    let file = tempfile::NamedTempFile::with_suffix(".rs")?;
    fs::write(&file, text)?;
    let mut rustfmt = Command::new("rustfmt");
    rustfmt.args(["--edition", "2024", "--config-path"]).arg(crate::root()).arg(file.path());
    output(&mut rustfmt)?;
    Ok(fs::read_to_string(file)?)
}
