//! Picks the platform of a program that did not name one.

use super::system::{PLATFORM_VARIABLE, System};
use super::{Platform, Runtime};
use crate::error::{ErrorKind, HipError, Result};

#[derive(Debug, Clone)]
pub(crate) struct Choice {
    pub(crate) platform: Platform,
    pub(crate) reason: String,
    /// No GPU could be used, and the user did not ask for the CPU.
    is_fallback: bool,
}

pub(crate) fn for_process() -> Result<&'static Runtime> {
    let choice = choose(&System::current(), count_devices)?;
    if choice.is_fallback {
        log::warn!("running on the CPU: {}", choice.reason);
    }
    Runtime::get(choice.platform)
}

pub(crate) fn count_devices(platform: Platform) -> Result<usize> {
    Runtime::get(platform)?.device_count()
}

pub(crate) fn choose(system: &System, count: impl Fn(Platform) -> Result<usize>) -> Result<Choice> {
    if let Some(name) = system.variable(PLATFORM_VARIABLE).filter(|name| !name.trim().is_empty()) {
        let platform = name.parse().map_err(|error: HipError| error.context(PLATFORM_VARIABLE))?;
        let reason = format!("{PLATFORM_VARIABLE} names it");
        return Ok(Choice { platform, reason, is_fallback: false });
    }
    let mut passed_over = Vec::new();
    for platform in Platform::GPUS {
        let counted = count(platform);
        let (finding, is_broken) = match &counted {
            Ok(0) => ("no device".to_owned(), system.denies_access(platform)),
            Ok(_) => {
                let reason = "it is the first platform with a GPU".to_owned();
                return Ok(Choice { platform, reason, is_fallback: false });
            }
            // An error with no code comes from loading: the runtime is absent or unsupported.
            Err(error) => (
                error.to_string().lines().next().unwrap_or_default().to_owned(),
                error.code().is_some() && system.has_driver(platform),
            ),
        };
        let findings = [vec![finding], system.troubles(platform, &counted)].concat().join("; ");
        if is_broken {
            let message = format!(
                "the {platform} runtime cannot use this machine's GPU: {findings}. \
                 To run elsewhere, set {PLATFORM_VARIABLE}"
            );
            return Err(HipError::new(ErrorKind::Load, message));
        }
        passed_over.push(format!("{platform}: {findings}"));
    }
    let reason = format!("no GPU is usable ({})", passed_over.join(" | "));
    match count(Platform::LAST_RESORT) {
        Ok(_) => Ok(Choice { platform: Platform::LAST_RESORT, reason, is_fallback: true }),
        Err(error) => Err(HipError::new(ErrorKind::NoDevice, format!("{reason}, and {error}"))),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::ErrorKind::PermissionDenied;

    use hip_sys::hipError_t;

    use super::*;

    /// A machine with these files, each given as its path and text.
    fn machine(files: &[(&str, &str)], variables: &[(&str, &str)]) -> (tempfile::TempDir, System) {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let variables = variables.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let system = System { root: root.path().into(), variables, open: |_| Ok(()) };
        (root, system)
    }

    fn only(found: Platform, amd: Result<usize>) -> impl Fn(Platform) -> Result<usize> {
        move |platform| match platform {
            Platform::Amd => amd.clone(),
            Platform::Host => Ok(1),
            _ if platform == found => Ok(1),
            _ => Err(missing()),
        }
    }

    fn missing() -> HipError {
        HipError::new(ErrorKind::Load, "no library")
    }

    #[test]
    fn amd_comes_first_then_nvidia_then_the_host() {
        let (_root, system) = machine(&[], &[]);
        let chosen = |found, amd| choose(&system, only(found, amd)).unwrap().platform;
        assert_eq!(chosen(Platform::Nvidia, Ok(1)), Platform::Amd);
        assert_eq!(chosen(Platform::Nvidia, Ok(0)), Platform::Nvidia);
        assert_eq!(chosen(Platform::Vulkan, Err(missing())), Platform::Host);
    }

    #[test]
    fn the_variable_decides_with_no_fallback() {
        let (_root, system) = machine(&[], &[("HIP_PLATFORM", "AMD")]);
        let choice = choose(&system, only(Platform::Nvidia, Err(missing()))).unwrap();
        assert_eq!((choice.platform, choice.is_fallback), (Platform::Amd, false));

        let (_root, system) = machine(&[], &[("HIP_PLATFORM", "cuda")]);
        let error = choose(&system, |_| Ok(1)).unwrap_err().to_string();
        assert!(error.contains("HIP_PLATFORM") && error.contains("amd, nvidia, host"), "{error}");
    }

    #[test]
    fn a_gpu_without_permission_is_an_error_with_the_remedy() {
        let (_root, mut system) = machine(&[("dev/kfd", "")], &[]);
        system.open = |_| Err(PermissionDenied.into());
        let error = choose(&system, only(Platform::Host, Ok(0))).unwrap_err().to_string();
        assert!(error.contains("/dev/kfd") && error.contains("`render`"), "{error}");
    }

    #[test]
    fn a_failing_runtime_is_an_error_only_where_its_gpu_is() {
        let failure = || Err(HipError::from_call("hipInit", hipError_t::hipErrorUnknown, "broken"));
        let (_root, system) = machine(&[("dev/kfd", "")], &[]);
        let error = choose(&system, only(Platform::Host, failure())).unwrap_err();
        assert!(error.to_string().contains("hipInit"), "{error}");
        let (_root, system) = machine(&[], &[]);
        assert!(choose(&system, only(Platform::Host, failure())).unwrap().is_fallback);
    }

    #[test]
    fn the_fallback_names_a_gpu_that_has_no_runtime_or_driver() {
        let card = [
            ("sys/bus/pci/devices/a/vendor", "0x1002\n"),
            ("sys/bus/pci/devices/a/class", "0x030000\n"),
        ];
        let (_root, system) = machine(&card, &[]);
        let reason = choose(&system, only(Platform::Host, Err(missing()))).unwrap().reason;
        assert!(reason.contains("install ROCm") && reason.contains("no /dev/kfd"), "{reason}");
    }

    #[test]
    fn the_fallback_names_a_variable_that_hides_the_gpus() {
        let (_root, system) = machine(&[("dev/kfd", "")], &[("ROCR_VISIBLE_DEVICES", "")]);
        let reason = choose(&system, only(Platform::Host, Ok(0))).unwrap().reason;
        assert!(reason.contains("ROCR_VISIBLE_DEVICES=\"\" may hide"), "{reason}");
    }

    #[test]
    fn no_platform_at_all_is_told_apart_from_a_broken_one() {
        let (_root, system) = machine(&[], &[]);
        let error = choose(&system, |_| Err(missing())).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoDevice);
    }
}
