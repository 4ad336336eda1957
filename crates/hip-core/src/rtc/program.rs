//! One compilation, through hiprtc's table.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char};
use std::path::{Component, Path};
use std::ptr;

use hiprtc_sys::{Table, hiprtcProgram, hiprtcResult};

use super::CompileOptions;
use crate::error::{ErrorKind, HipError, Result};
use crate::runtime::Toolchain;

/// Everything that the compiler is given.
pub(super) struct Job {
    /// The user's name for the source.
    name: String,
    target: String,
    /// The name that the compiler stores the source under.
    pub(super) file: CString,
    pub(super) prelude: Vec<u8>,
    pub(super) source: CString,
    pub(super) headers: Vec<(CString, CString)>,
    built_in_headers: Vec<(CString, CString)>,
    pub(super) arguments: Vec<CString>,
    pub(super) expressions: Vec<CString>,
}

pub(super) struct Output {
    pub(super) code: Vec<u8>,
    pub(super) names: BTreeMap<String, String>,
    pub(super) log: String,
}

fn c_text(what: &str, text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|_| {
        HipError::invalid(format!(
            "{what} has a NUL byte in it; if it was saved as UTF-16, save it as UTF-8"
        ))
    })
}

/// Source as any editor saves it: with or without a byte-order mark, and with any line ends.
fn clean_source(name: &str, text: &[u8]) -> Result<CString> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let lines =
        text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let lines: Vec<_> = lines.flat_map(|line| line.split(|&byte| byte == b'\r')).collect();
    c_text(name, [lines.join(&b'\n'), b"\n".to_vec()].concat())
}

impl Job {
    pub(super) fn new(
        source: &[u8],
        options: &CompileOptions,
        target: &str,
        toolchain: &Toolchain,
    ) -> Result<Self> {
        let name = options.name.clone().unwrap_or_else(|| "kernel.hip".to_owned());
        let header = |(name, text): (&str, &[u8])| {
            let is_inside =
                Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            if name.is_empty() || !is_inside {
                return Err(HipError::invalid(format!(
                    "a header's name must be a relative path without `..`, not {name:?}"
                )));
            }
            Ok((c_text("a header's name", name)?, clean_source(name, text)?))
        };
        let is_replaced = |name: &str| options.headers.iter().any(|(own, _)| own == name);
        let built_in = toolchain
            .headers
            .concat()
            .into_iter()
            .filter(|(name, _)| toolchain.needs_prelude && !is_replaced(name));
        // hiprtc makes a path of the name, so the user's own goes in a directive.
        let (file, prelude) = match toolchain.needs_prelude {
            true => ("kernel.hip", hip_headers::preamble(&name).into_bytes()),
            false => (name.as_str(), Vec::new()),
        };
        Ok(Self {
            target: target.to_owned(),
            file: c_text("the source's name", file)?,
            prelude,
            source: clean_source(&name, source)?,
            headers: options
                .headers
                .iter()
                .map(|(name, text)| header((name, text)))
                .collect::<Result<_>>()?,
            built_in_headers: built_in
                .map(|(name, text)| header((name, text.as_bytes())))
                .collect::<Result<_>>()?,
            arguments: arguments(options, target, toolchain)?
                .into_iter()
                .map(|it| c_text("an option", it))
                .collect::<Result<_>>()?,
            expressions: options
                .name_expressions
                .iter()
                .map(|it| c_text("a name expression", &**it))
                .collect::<Result<_>>()?,
            name,
        })
    }

    pub(super) fn run(&self, table: &'static Table) -> Result<Output> {
        let source = c_text(&self.name, [&self.prelude, self.source.as_bytes()].concat())?;
        let headers = self.headers.iter().chain(&self.built_in_headers);
        let (names, texts): (Vec<_>, Vec<_>) =
            headers.map(|(name, text)| (name.as_ptr(), text.as_ptr())).unzip();
        let arguments: Vec<_> = self.arguments.iter().map(|argument| argument.as_ptr()).collect();
        let mut program = Program { table, raw: ptr::null_mut() };
        // SAFETY: every string and list outlives the program, and the counts are the lists' own.
        unsafe {
            let count = names.len() as i32;
            let created = (table.hiprtcCreateProgram)(
                &mut program.raw,
                source.as_ptr(),
                self.file.as_ptr(),
                count,
                texts.as_ptr(),
                names.as_ptr(),
            );
            program.check("hiprtcCreateProgram", created)?;
            for expression in &self.expressions {
                program.check(
                    "hiprtcAddNameExpression",
                    (table.hiprtcAddNameExpression)(program.raw, expression.as_ptr()),
                )?;
            }
            let compiled = (table.hiprtcCompileProgram)(
                program.raw,
                arguments.len() as i32,
                arguments.as_ptr(),
            );
            let log = program.log()?;
            if let Err(error) = program.check("hiprtcCompileProgram", compiled) {
                let log = if log.is_empty() { error.to_string() } else { log };
                return Err(HipError::compile(
                    &format!("{} did not compile for {}:", self.name, self.target),
                    log,
                ));
            }
            let code =
                program.read("hiprtcGetCode", table.hiprtcGetCodeSize, table.hiprtcGetCode)?;
            if code.is_empty() {
                return Err(HipError::invalid(
                    "the compiler made no code object; leave out flags such as -fgpu-rdc",
                ));
            }
            let names = self
                .expressions
                .iter()
                .map(|expression| program.lower(expression))
                .collect::<Result<_>>()?;
            Ok(Output { code, names, log })
        }
    }
}

/// The options as hiprtc takes them. The other platforms translate these.
fn arguments(options: &CompileOptions, target: &str, toolchain: &Toolchain) -> Result<Vec<String>> {
    let level = options.optimization.unwrap_or(3);
    if level > 3 {
        return Err(HipError::invalid(format!("the optimisation level is 0 to 3, not {level}")));
    }
    let standard = options.standard.as_deref().unwrap_or("c++17");
    let mut all =
        vec![format!("--offload-arch={target}"), format!("-O{level}"), format!("-std={standard}")];
    all.extend(toolchain.flags.iter().map(|&flag| flag.to_owned()));
    all.extend(options.fast_math.then(|| "-ffast-math".to_owned()));
    for (name, value) in &options.defines {
        if name.is_empty() || name.contains('=') || value.contains(['\n', '\r']) {
            return Err(HipError::invalid(format!(
                "a macro needs a name and a one-line value, not {name:?} = {value:?}"
            )));
        }
        all.push(format!("-D{name}={value}"));
    }
    for folder in &options.include_paths {
        let absolute = std::path::absolute(folder)
            .ok()
            .and_then(|path| path.into_os_string().into_string().ok());
        let absolute = absolute.ok_or_else(|| {
            HipError::invalid(format!("the include path {folder:?} is empty or not UTF-8"))
        })?;
        all.push(format!("-I{absolute}"));
    }
    all.extend(options.flags.iter().cloned());
    Ok(all)
}

struct Program {
    table: &'static Table,
    raw: hiprtcProgram,
}

impl Program {
    fn check(&self, call: &str, code: hiprtcResult) -> Result<()> {
        if code == hiprtcResult::HIPRTC_SUCCESS {
            return Ok(());
        }
        // SAFETY: the lookup takes any code, and gives null or a static C string.
        let text = unsafe {
            (self.table.hiprtcGetErrorString)(code).as_ref().map(|first| CStr::from_ptr(first))
        };
        let text = text.unwrap_or(c"unknown").to_string_lossy();
        Err(HipError::new(
            ErrorKind::Compile,
            format!("{call} failed with code {}: {text}", code.0),
        ))
    }

    /// # Safety
    ///
    /// `copy` must write no more bytes than `measure` reports.
    unsafe fn read(
        &self,
        call: &str,
        measure: unsafe extern "C" fn(hiprtcProgram, *mut usize) -> hiprtcResult,
        copy: unsafe extern "C" fn(hiprtcProgram, *mut c_char) -> hiprtcResult,
    ) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has room for a terminator too.
        unsafe {
            self.check(call, measure(self.raw, &mut size))?;
            let mut bytes = vec![0u8; size + 1];
            if size > 0 {
                self.check(call, copy(self.raw, bytes.as_mut_ptr().cast()))?;
            }
            bytes.truncate(size);
            Ok(bytes)
        }
    }

    fn log(&self) -> Result<String> {
        // SAFETY: these two functions are a pair.
        let log = unsafe {
            self.read(
                "hiprtcGetProgramLog",
                self.table.hiprtcGetProgramLogSize,
                self.table.hiprtcGetProgramLog,
            )
        }?;
        Ok(String::from_utf8_lossy(&log).replace('\0', "").trim().to_owned())
    }

    fn lower(&self, expression: &CStr) -> Result<(String, String)> {
        let mut symbol = ptr::null();
        // SAFETY: the program is compiled, and on success owns the C string that it gives.
        unsafe {
            let found =
                (self.table.hiprtcGetLoweredName)(self.raw, expression.as_ptr(), &mut symbol);
            self.check("hiprtcGetLoweredName", found)
                .map_err(|error| error.context(expression.to_string_lossy()))?;
            Ok((
                expression.to_string_lossy().into_owned(),
                CStr::from_ptr(symbol).to_string_lossy().into_owned(),
            ))
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if !self.raw.is_null() {
            // SAFETY: this is the program's only owner.
            let _ = unsafe { (self.table.hiprtcDestroyProgram)(&mut self.raw) };
        }
    }
}
