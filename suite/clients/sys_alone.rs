use hip_sys::{LoadError, Table, hipError_t};

fn main() -> Result<(), LoadError> {
    let mut count = 0;
    let code = unsafe { hip_sys::hipGetDeviceCount(&mut count) };
    match hip_sys::load() {
        Ok(table) => {
            assert!(table.supports("hipMalloc"));
            assert_eq!(unsafe { (table.hipGetDeviceCount)(&mut count) }, code);
            println!("HIP {:?} has {count} devices", hip_sys::library()?.version());
        }
        Err(error) => {
            assert_eq!(code, hipError_t::hipErrorInsufficientDriver);
            assert!(error.to_string().contains("ROCM_PATH"));
        }
    }
    let absent = unsafe { (Table::UNSUPPORTED.hipInit)(0) };
    assert_eq!(absent, hipError_t::hipErrorNotSupported);
    Ok(())
}
