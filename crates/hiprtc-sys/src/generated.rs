// Written by `cargo xtask regen-bindings` from hiprtc.h of HIP 7.2.53211.
// AMD's notice for the header is in LICENSE-AMD.

/// The major, minor and patch version of the headers that these bindings come from.
pub const HEADERS_VERSION: (u32, u32, u32) = (7, 2, 53211);

impl hipJitOption {
    pub const hipJitOptionMaxRegisters: hipJitOption = hipJitOption(0);
    pub const hipJitOptionThreadsPerBlock: hipJitOption = hipJitOption(1);
    pub const hipJitOptionWallTime: hipJitOption = hipJitOption(2);
    pub const hipJitOptionInfoLogBuffer: hipJitOption = hipJitOption(3);
    pub const hipJitOptionInfoLogBufferSizeBytes: hipJitOption = hipJitOption(4);
    pub const hipJitOptionErrorLogBuffer: hipJitOption = hipJitOption(5);
    pub const hipJitOptionErrorLogBufferSizeBytes: hipJitOption = hipJitOption(6);
    pub const hipJitOptionOptimizationLevel: hipJitOption = hipJitOption(7);
    pub const hipJitOptionTargetFromContext: hipJitOption = hipJitOption(8);
    pub const hipJitOptionTarget: hipJitOption = hipJitOption(9);
    pub const hipJitOptionFallbackStrategy: hipJitOption = hipJitOption(10);
    pub const hipJitOptionGenerateDebugInfo: hipJitOption = hipJitOption(11);
    pub const hipJitOptionLogVerbose: hipJitOption = hipJitOption(12);
    pub const hipJitOptionGenerateLineInfo: hipJitOption = hipJitOption(13);
    pub const hipJitOptionCacheMode: hipJitOption = hipJitOption(14);
    pub const hipJitOptionSm3xOpt: hipJitOption = hipJitOption(15);
    pub const hipJitOptionFastCompile: hipJitOption = hipJitOption(16);
    pub const hipJitOptionGlobalSymbolNames: hipJitOption = hipJitOption(17);
    pub const hipJitOptionGlobalSymbolAddresses: hipJitOption = hipJitOption(18);
    pub const hipJitOptionGlobalSymbolCount: hipJitOption = hipJitOption(19);
    pub const hipJitOptionLto: hipJitOption = hipJitOption(20);
    pub const hipJitOptionFtz: hipJitOption = hipJitOption(21);
    pub const hipJitOptionPrecDiv: hipJitOption = hipJitOption(22);
    pub const hipJitOptionPrecSqrt: hipJitOption = hipJitOption(23);
    pub const hipJitOptionFma: hipJitOption = hipJitOption(24);
    pub const hipJitOptionPositionIndependentCode: hipJitOption = hipJitOption(25);
    pub const hipJitOptionMinCTAPerSM: hipJitOption = hipJitOption(26);
    pub const hipJitOptionMaxThreadsPerBlock: hipJitOption = hipJitOption(27);
    pub const hipJitOptionOverrideDirectiveValues: hipJitOption = hipJitOption(28);
    pub const hipJitOptionNumOptions: hipJitOption = hipJitOption(29);
    pub const hipJitOptionIRtoISAOptExt: hipJitOption = hipJitOption(10000);
    pub const hipJitOptionIRtoISAOptCountExt: hipJitOption = hipJitOption(10001);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct hipJitOption(pub ::core::ffi::c_uint);
impl hipJitInputType {
    pub const hipJitInputCubin: hipJitInputType = hipJitInputType(0);
    pub const hipJitInputPtx: hipJitInputType = hipJitInputType(1);
    pub const hipJitInputFatBinary: hipJitInputType = hipJitInputType(2);
    pub const hipJitInputObject: hipJitInputType = hipJitInputType(3);
    pub const hipJitInputLibrary: hipJitInputType = hipJitInputType(4);
    pub const hipJitInputNvvm: hipJitInputType = hipJitInputType(5);
    pub const hipJitNumLegacyInputTypes: hipJitInputType = hipJitInputType(6);
    pub const hipJitInputLLVMBitcode: hipJitInputType = hipJitInputType(100);
    pub const hipJitInputLLVMBundledBitcode: hipJitInputType = hipJitInputType(101);
    pub const hipJitInputLLVMArchivesOfBundledBitcode: hipJitInputType = hipJitInputType(102);
    pub const hipJitInputSpirv: hipJitInputType = hipJitInputType(103);
    pub const hipJitNumInputTypes: hipJitInputType = hipJitInputType(10);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct hipJitInputType(pub ::core::ffi::c_uint);
impl hipJitCacheMode {
    pub const hipJitCacheOptionNone: hipJitCacheMode = hipJitCacheMode(0);
    pub const hipJitCacheOptionCG: hipJitCacheMode = hipJitCacheMode(1);
    pub const hipJitCacheOptionCA: hipJitCacheMode = hipJitCacheMode(2);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct hipJitCacheMode(pub ::core::ffi::c_uint);
impl hipJitFallback {
    pub const hipJitPreferPTX: hipJitFallback = hipJitFallback(0);
    pub const hipJitPreferBinary: hipJitFallback = hipJitFallback(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct hipJitFallback(pub ::core::ffi::c_uint);
impl hipLibraryOption_e {
    pub const hipLibraryHostUniversalFunctionAndDataTable: hipLibraryOption_e =
        hipLibraryOption_e(0);
    pub const hipLibraryBinaryIsPreserved: hipLibraryOption_e = hipLibraryOption_e(1);
}
#[repr(transparent)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct hipLibraryOption_e(pub ::core::ffi::c_uint);
pub use self::hipLibraryOption_e as hipLibraryOption;
impl hiprtcResult {
    pub const HIPRTC_SUCCESS: hiprtcResult = hiprtcResult(0);
    pub const HIPRTC_ERROR_OUT_OF_MEMORY: hiprtcResult = hiprtcResult(1);
    pub const HIPRTC_ERROR_PROGRAM_CREATION_FAILURE: hiprtcResult = hiprtcResult(2);
    pub const HIPRTC_ERROR_INVALID_INPUT: hiprtcResult = hiprtcResult(3);
    pub const HIPRTC_ERROR_INVALID_PROGRAM: hiprtcResult = hiprtcResult(4);
    pub const HIPRTC_ERROR_INVALID_OPTION: hiprtcResult = hiprtcResult(5);
    pub const HIPRTC_ERROR_COMPILATION: hiprtcResult = hiprtcResult(6);
    pub const HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE: hiprtcResult = hiprtcResult(7);
    pub const HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION: hiprtcResult = hiprtcResult(8);
    pub const HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION: hiprtcResult = hiprtcResult(9);
    pub const HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID: hiprtcResult = hiprtcResult(10);
    pub const HIPRTC_ERROR_INTERNAL_ERROR: hiprtcResult = hiprtcResult(11);
    pub const HIPRTC_ERROR_LINKING: hiprtcResult = hiprtcResult(100);
}
#[repr(transparent)]
#[must_use]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub struct hiprtcResult(pub ::core::ffi::c_uint);
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ihiprtcLinkState {
    _unused: [u8; 0],
}
pub type hiprtcLinkState = *mut ihiprtcLinkState;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct _hiprtcProgram {
    _unused: [u8; 0],
}
pub type hiprtcProgram = *mut _hiprtcProgram;
pub use self::hipJitOption as hiprtcJIT_option;
pub const HIPRTC_JIT_MAX_REGISTERS: hipJitOption = hipJitOption::hipJitOptionMaxRegisters;
pub const HIPRTC_JIT_THREADS_PER_BLOCK: hipJitOption = hipJitOption::hipJitOptionThreadsPerBlock;
pub const HIPRTC_JIT_WALL_TIME: hipJitOption = hipJitOption::hipJitOptionWallTime;
pub const HIPRTC_JIT_INFO_LOG_BUFFER: hipJitOption = hipJitOption::hipJitOptionInfoLogBuffer;
pub const HIPRTC_JIT_INFO_LOG_BUFFER_SIZE_BYTES: hipJitOption =
    hipJitOption::hipJitOptionInfoLogBufferSizeBytes;
pub const HIPRTC_JIT_ERROR_LOG_BUFFER: hipJitOption = hipJitOption::hipJitOptionErrorLogBuffer;
pub const HIPRTC_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: hipJitOption =
    hipJitOption::hipJitOptionErrorLogBufferSizeBytes;
pub const HIPRTC_JIT_OPTIMIZATION_LEVEL: hipJitOption = hipJitOption::hipJitOptionOptimizationLevel;
pub const HIPRTC_JIT_TARGET_FROM_HIPCONTEXT: hipJitOption =
    hipJitOption::hipJitOptionTargetFromContext;
pub const HIPRTC_JIT_TARGET: hipJitOption = hipJitOption::hipJitOptionTarget;
pub const HIPRTC_JIT_FALLBACK_STRATEGY: hipJitOption = hipJitOption::hipJitOptionFallbackStrategy;
pub const HIPRTC_JIT_GENERATE_DEBUG_INFO: hipJitOption =
    hipJitOption::hipJitOptionGenerateDebugInfo;
pub const HIPRTC_JIT_LOG_VERBOSE: hipJitOption = hipJitOption::hipJitOptionLogVerbose;
pub const HIPRTC_JIT_GENERATE_LINE_INFO: hipJitOption = hipJitOption::hipJitOptionGenerateLineInfo;
pub const HIPRTC_JIT_CACHE_MODE: hipJitOption = hipJitOption::hipJitOptionCacheMode;
pub const HIPRTC_JIT_NEW_SM3X_OPT: hipJitOption = hipJitOption::hipJitOptionSm3xOpt;
pub const HIPRTC_JIT_FAST_COMPILE: hipJitOption = hipJitOption::hipJitOptionFastCompile;
pub const HIPRTC_JIT_GLOBAL_SYMBOL_NAMES: hipJitOption =
    hipJitOption::hipJitOptionGlobalSymbolNames;
pub const HIPRTC_JIT_GLOBAL_SYMBOL_ADDRESS: hipJitOption =
    hipJitOption::hipJitOptionGlobalSymbolAddresses;
pub const HIPRTC_JIT_GLOBAL_SYMBOL_COUNT: hipJitOption =
    hipJitOption::hipJitOptionGlobalSymbolCount;
pub const HIPRTC_JIT_LTO: hipJitOption = hipJitOption::hipJitOptionLto;
pub const HIPRTC_JIT_FTZ: hipJitOption = hipJitOption::hipJitOptionFtz;
pub const HIPRTC_JIT_PREC_DIV: hipJitOption = hipJitOption::hipJitOptionPrecDiv;
pub const HIPRTC_JIT_PREC_SQRT: hipJitOption = hipJitOption::hipJitOptionPrecSqrt;
pub const HIPRTC_JIT_FMA: hipJitOption = hipJitOption::hipJitOptionFma;
pub const HIPRTC_JIT_POSITION_INDEPENDENT_CODE: hipJitOption =
    hipJitOption::hipJitOptionPositionIndependentCode;
pub const HIPRTC_JIT_MIN_CTA_PER_SM: hipJitOption = hipJitOption::hipJitOptionMinCTAPerSM;
pub const HIPRTC_JIT_MAX_THREADS_PER_BLOCK: hipJitOption =
    hipJitOption::hipJitOptionMaxThreadsPerBlock;
pub const HIPRTC_JIT_OVERRIDE_DIRECT_VALUES: hipJitOption =
    hipJitOption::hipJitOptionOverrideDirectiveValues;
pub const HIPRTC_JIT_NUM_OPTIONS: hipJitOption = hipJitOption::hipJitOptionNumOptions;
pub const HIPRTC_JIT_IR_TO_ISA_OPT_EXT: hipJitOption = hipJitOption::hipJitOptionIRtoISAOptExt;
pub const HIPRTC_JIT_IR_TO_ISA_OPT_COUNT_EXT: hipJitOption =
    hipJitOption::hipJitOptionIRtoISAOptCountExt;
pub use self::hipJitInputType as hiprtcJITInputType;
pub const HIPRTC_JIT_INPUT_CUBIN: hipJitInputType = hipJitInputType::hipJitInputCubin;
pub const HIPRTC_JIT_INPUT_PTX: hipJitInputType = hipJitInputType::hipJitInputPtx;
pub const HIPRTC_JIT_INPUT_FATBINARY: hipJitInputType = hipJitInputType::hipJitInputFatBinary;
pub const HIPRTC_JIT_INPUT_OBJECT: hipJitInputType = hipJitInputType::hipJitInputObject;
pub const HIPRTC_JIT_INPUT_LIBRARY: hipJitInputType = hipJitInputType::hipJitInputLibrary;
pub const HIPRTC_JIT_INPUT_NVVM: hipJitInputType = hipJitInputType::hipJitInputNvvm;
pub const HIPRTC_JIT_NUM_LEGACY_INPUT_TYPES: hipJitInputType =
    hipJitInputType::hipJitNumLegacyInputTypes;
pub const HIPRTC_JIT_INPUT_LLVM_BITCODE: hipJitInputType = hipJitInputType::hipJitInputLLVMBitcode;
pub const HIPRTC_JIT_INPUT_LLVM_BUNDLED_BITCODE: hipJitInputType =
    hipJitInputType::hipJitInputLLVMBundledBitcode;
pub const HIPRTC_JIT_INPUT_LLVM_ARCHIVES_OF_BUNDLED_BITCODE: hipJitInputType =
    hipJitInputType::hipJitInputLLVMArchivesOfBundledBitcode;
pub const HIPRTC_JIT_INPUT_SPIRV: hipJitInputType = hipJitInputType::hipJitInputSpirv;
pub const HIPRTC_JIT_NUM_INPUT_TYPES: hipJitInputType = hipJitInputType::hipJitNumInputTypes;

hip_loader::bindings! {
    /// hiprtc's functions, from AMD's library or another implementation.
    pub struct Table;
    absent: crate::failure::Failure::ABSENT;
    load: crate::library::loaded();
    unloaded: crate::failure::Failure::UNLOADED;

    fn hiprtcAddNameExpression(
        prog: hiprtcProgram,
        name_expression: *const ::core::ffi::c_char,
    ) -> hiprtcResult;
    fn hiprtcCompileProgram(
        prog: hiprtcProgram,
        numOptions: ::core::ffi::c_int,
        options: *const *const ::core::ffi::c_char,
    ) -> hiprtcResult;
    fn hiprtcCreateProgram(
        prog: *mut hiprtcProgram,
        src: *const ::core::ffi::c_char,
        name: *const ::core::ffi::c_char,
        numHeaders: ::core::ffi::c_int,
        headers: *const *const ::core::ffi::c_char,
        includeNames: *const *const ::core::ffi::c_char,
    ) -> hiprtcResult;
    fn hiprtcDestroyProgram(prog: *mut hiprtcProgram) -> hiprtcResult;
    fn hiprtcGetBitcode(prog: hiprtcProgram, bitcode: *mut ::core::ffi::c_char) -> hiprtcResult;
    fn hiprtcGetBitcodeSize(prog: hiprtcProgram, bitcode_size: *mut usize) -> hiprtcResult;
    fn hiprtcGetCode(prog: hiprtcProgram, code: *mut ::core::ffi::c_char) -> hiprtcResult;
    fn hiprtcGetCodeSize(prog: hiprtcProgram, codeSizeRet: *mut usize) -> hiprtcResult;
    fn hiprtcGetErrorString(result: hiprtcResult) -> *const ::core::ffi::c_char;
    fn hiprtcGetLoweredName(
        prog: hiprtcProgram,
        name_expression: *const ::core::ffi::c_char,
        lowered_name: *mut *const ::core::ffi::c_char,
    ) -> hiprtcResult;
    fn hiprtcGetProgramLog(prog: hiprtcProgram, log: *mut ::core::ffi::c_char) -> hiprtcResult;
    fn hiprtcGetProgramLogSize(prog: hiprtcProgram, logSizeRet: *mut usize) -> hiprtcResult;
    fn hiprtcLinkAddData(
        hip_link_state: hiprtcLinkState,
        input_type: hipJitInputType,
        image: *mut ::core::ffi::c_void,
        image_size: usize,
        name: *const ::core::ffi::c_char,
        num_options: ::core::ffi::c_uint,
        options_ptr: *mut hipJitOption,
        option_values: *mut *mut ::core::ffi::c_void,
    ) -> hiprtcResult;
    fn hiprtcLinkAddFile(
        hip_link_state: hiprtcLinkState,
        input_type: hipJitInputType,
        file_path: *const ::core::ffi::c_char,
        num_options: ::core::ffi::c_uint,
        options_ptr: *mut hipJitOption,
        option_values: *mut *mut ::core::ffi::c_void,
    ) -> hiprtcResult;
    fn hiprtcLinkComplete(
        hip_link_state: hiprtcLinkState,
        bin_out: *mut *mut ::core::ffi::c_void,
        size_out: *mut usize,
    ) -> hiprtcResult;
    fn hiprtcLinkCreate(
        num_options: ::core::ffi::c_uint,
        option_ptr: *mut hipJitOption,
        option_vals_pptr: *mut *mut ::core::ffi::c_void,
        hip_link_state_ptr: *mut hiprtcLinkState,
    ) -> hiprtcResult;
    fn hiprtcLinkDestroy(hip_link_state: hiprtcLinkState) -> hiprtcResult;
    fn hiprtcVersion(
        major: *mut ::core::ffi::c_int,
        minor: *mut ::core::ffi::c_int,
    ) -> hiprtcResult;
}
