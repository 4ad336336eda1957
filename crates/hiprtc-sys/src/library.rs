hip_loader::rocm_library! {
    "hiprtc";
    stem: "hiprtc",
    // 5 and 8 are looked for so that they can be refused by name.
    majors: &[7, 6, 5, 8],
    marker: "hiprtcCompileProgram",
    remedy: "install hiprtc from ROCm 6 or later (on Windows, the HIP SDK), \
             or set ROCM_PATH to where it is",
}
