//! Compiles HIP source with the system's C++ compiler, in two passes.
//!
//! The first builds an unoptimised object, whose symbols list the kernels and whose relocations show
//! which of them wait. The second adds an entry for each kernel and links a shared object.

mod listing;

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use hip_code_object::host::HostImage;
use hip_headers::{Platform, Setup};
use hip_platform::rtc::{self, Compiler, Request};
use hip_sys::{LoadError, LoadErrorKind};
pub(crate) use listing::readable;
use listing::{Listing, Object};
use once_cell::sync::Lazy;

use crate::device::{SHARED_BYTES, target};

/// For both passes. Kernels read one type through another as a habit, and cannot throw.
const COMMON_FLAGS: &[&str] = &[
    "-std=c++17",
    "-fPIC",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-fno-stack-protector",
    "-fno-threadsafe-statics",
    "-fstack-clash-protection",
    "-U_FORTIFY_SOURCE",
    "-Wno-unknown-pragmas",
    "-pipe",
];
const LISTING_FLAGS: &[&str] =
    &["-O0", "-w", "-DHIP_RS_LISTING", "-ffunction-sections", "-fdata-sections"];
/// hiprtc's options that mean nothing on a CPU.
const IGNORED: &[&str] = &[
    "-munsafe-fp-atomics",
    "-mcumode",
    "-mno-cumode",
    "-mwavefrontsize64",
    "-mno-wavefrontsize64",
    "-fgpu-",
    "-fno-gpu-",
    "-fhip-",
    "-fno-hip-",
    "--gpu-max-threads-per-block",
    "-mcode-object-version",
];

/// The host's hiprtc functions.
pub fn load_rtc() -> Result<&'static hiprtc_sys::Table, LoadError> {
    static TABLE: Lazy<hiprtc_sys::Table> = Lazy::new(rtc::table::<Cxx>);
    Ok(&TABLE)
}

/// The C++ compiler's name and version, or what to install if there is none.
pub fn compiler_identity() -> Result<String, LoadError> {
    static IDENTITY: Lazy<Result<String, LoadError>> = Lazy::new(|| {
        let output = command().arg("--version").output().map_err(|error| {
            let message = format!(
                "the host platform compiles kernels with a C++ compiler, and {:?} did not run \
                 ({error}); install g++ or clang++, or set CXX to one",
                command().get_program()
            );
            LoadError::new(LoadErrorKind::NotFound, message)
        })?;
        let version = String::from_utf8_lossy(&output.stdout);
        Ok(format!(
            "{}, driven by hip-host {}",
            version.lines().next().unwrap_or_default(),
            env!("CARGO_PKG_VERSION")
        ))
    });
    IDENTITY.clone()
}

/// `CXX` is a program's path, or else a command such as `ccache g++`.
fn command() -> Command {
    let named = env::var_os("CXX").filter(|name| !name.is_empty()).unwrap_or_else(|| "c++".into());
    let mut words: Vec<OsString> =
        named.to_string_lossy().split_whitespace().map(Into::into).collect();
    if words.is_empty() || Path::new(&named).is_file() {
        words = vec![named];
    }
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::null());
    command
}

struct Cxx;

impl Compiler for Cxx {
    fn compile(request: &Request, log: &mut String) -> Option<(Vec<u8>, Vec<String>)> {
        build(request, log).map_err(|error| *log = error.to_string()).ok()
    }
}

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// A private folder with the headers in it.
struct Workshop<'a> {
    folder: tempfile::TempDir,
    request: &'a Request,
    setup: Setup,
}

impl<'a> Workshop<'a> {
    fn new(request: &'a Request) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("hip-rs-").tempdir()?;
        let setup = Setup::new(Platform::Host, &request.name, &request.options);
        let built_in = setup.headers.iter().map(|(name, text)| (*name, text.as_bytes()));
        for (name, text) in
            built_in.chain(request.headers.iter().map(|(name, text)| (&**name, &**text)))
        {
            if !Path::new(name)
                .components()
                .all(|part| matches!(part, std::path::Component::Normal(_)))
            {
                return Err(format!(
                    "a header's name must be a relative path without `..`, not {name:?}"
                )
                .into());
            }
            let path = folder.path().join("include").join(name);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            fs::write(path, text)?;
        }
        Ok(Self { folder, request, setup })
    }

    /// Compiles the source and `epilogue`, and gives the output and the compiler's messages.
    fn run(&self, epilogue: &str, flags: &[&str]) -> Result<(Vec<u8>, String)> {
        let [source, output, include] =
            ["source.cpp", "output", "include"].map(|name| self.folder.path().join(name));
        let preamble = &self.setup.preamble;
        fs::write(
            &source,
            [preamble.as_bytes(), &self.request.source, b"\n\n", epilogue.as_bytes()].concat(),
        )?;
        let options = self
            .setup
            .options
            .iter()
            .filter(|option| !IGNORED.iter().any(|prefix| option.starts_with(prefix)));
        let mut command = command();
        command
            .args(COMMON_FLAGS)
            .arg("-O3")
            .arg("-I")
            .arg(&include)
            .args(options)
            .args(flags)
            .arg(&source)
            .arg("-o")
            .arg(&output);
        let finished = command.output()?;
        let messages = String::from_utf8_lossy(&finished.stderr)
            .replace(&format!("{}/", include.display()), "");
        if !finished.status.success() {
            return Err(if messages.is_empty() {
                format!("the compiler ended with {}", finished.status)
            } else {
                messages
            }
            .into());
        }
        Ok((fs::read(output)?, messages))
    }
}

fn build(request: &Request, log: &mut String) -> Result<(Vec<u8>, Vec<String>)> {
    if let Some(other) = request.target.as_ref().filter(|name| **name != target()) {
        return Err(format!("this compiler builds for {}, not {other}", target()).into());
    }
    let is_clang = compiler_identity()?.contains("clang");
    let workshop = Workshop::new(request)?;

    let mut names = String::new();
    for (index, expression) in request.expressions.iter().enumerate() {
        writeln!(
            names,
            "#line 1 \"name expression\"\nextern \"C\" {{ auto* hip_rs_name_{index} = \
             {expression}; }}"
        )?;
    }
    let (object, _) = workshop.run(&names, &[LISTING_FLAGS, &["-c"]].concat())?;
    let mut listing = Listing::read(&Object::parse(&object)?, request.expressions.len())?;
    if is_clang && listing.has_annotated_bounds {
        let (text, _) = workshop.run(&names, &[LISTING_FLAGS, &["-S", "-emit-llvm"]].concat())?;
        listing.read_annotated_bounds(&String::from_utf8_lossy(&text));
    }
    if let Some(kernel) =
        listing.kernels.iter().find(|kernel| kernel.shared_bytes as usize > SHARED_BYTES)
    {
        let (name, size) = (readable(&kernel.name), kernel.shared_bytes);
        return Err(format!(
            "{name} has {size} bytes of shared memory, above the limit of {SHARED_BYTES}"
        )
        .into());
    }

    // A function that the headers lack is then an error here, and not at the launch.
    let mut flags = vec!["-shared", "-fvisibility=hidden", "-Wl,-z,defs", "-Wl,--as-needed"];
    flags.extend((cfg!(target_arch = "x86_64") && !is_clang).then_some("-mtls-dialect=gnu2"));
    let library;
    (library, *log) = workshop.run(&(names + &entries(&listing)?), &flags)?;
    let mut image = HostImage::default();
    (image.kernels, image.variables) = listing.complete(&Object::parse(&library)?)?;
    (image.target, image.library) = (target(), library);
    Ok((image.to_bytes(), listing.lowered_names))
}

/// The C++ that exports each kernel's entries, and defines the dynamic shared arrays.
fn entries(listing: &Listing) -> Result<String> {
    let mut text = "#line 1 \"kernel entries\"\n".to_owned();
    for (index, kernel) in listing.kernels.iter().enumerate() {
        let (name, entry) = (format!("hip_rs_kernel_{index}"), format!("hip_rs_entry_{index}"));
        let [fast, traced] = if kernel.waits { ["thread"; 2] } else { ["row", "traced_row"] };
        writeln!(text, "constexpr auto {name} = {};", listing::address_expression(&kernel.name)?)?;
        writeln!(text, "typedef hip_rs::Entry<decltype(+{name}), {name}> {entry};")?;
        writeln!(
            text,
            "HIP_RS_EXPORT void (*const hip_rs_entries_{index}[2])(hip_rs::Fiber*) = \
             {{{entry}::{fast}, {entry}::{traced}}};"
        )?;
        writeln!(
            text,
            "HIP_RS_EXPORT const decltype(hip_rs::describe({name})) hip_rs_params_{index} = \
             hip_rs::describe({name});"
        )?;
    }
    if !listing.dynamic_shared.is_empty() {
        // As on a GPU, all `extern __shared__` arrays start at one address.
        let labels: String = (listing.dynamic_shared.iter())
            .map(|name| {
                format!(".globl {name}\\n.hidden {name}\\n.type {name}, %object\\n{name}:\\n")
            })
            .collect();
        writeln!(
            text,
            "__asm__(\".pushsection .tbss,\\\"awT\\\",%nobits\\n.balign 64\\n{labels}.zero \
             {SHARED_BYTES}\\n.popsection\");"
        )?;
    }
    Ok(text)
}
