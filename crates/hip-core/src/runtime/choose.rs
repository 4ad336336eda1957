//! Picks the platform of a program that did not name one.
//!
//! The first platform with a GPU wins. With none, the CPU serves, unless a runtime has failed on a
//! GPU that is there: running a thousand times slower in silence is worse than stopping.

use once_cell::sync::OnceCell;

use super::system::{PLATFORM_VARIABLE, System};
use super::{Platform, Runtime};
use crate::error::{ErrorKind, HipError, Result};

#[derive(Debug, Clone)]
pub(crate) struct Choice {
    pub(crate) platform: Platform,
    pub(crate) reason: String,
    /// A better platform was passed over, and the user did not ask for that.
    is_fallback: bool,
}

pub(super) fn for_process() -> Result<&'static Runtime> {
    start(&choose(&System::current(), count_devices)?)
}

/// The platform that [`for_process`] gives, unless that is the CPU.
pub(crate) fn gpu_for_process() -> Result<&'static Runtime> {
    static CHOSEN: OnceCell<&'static Runtime> = OnceCell::new();
    CHOSEN.get_or_try_init(|| start(&choose_gpu(&System::current(), count_devices)?)).copied()
}

fn start(choice: &Choice) -> Result<&'static Runtime> {
    match choice.platform {
        _ if !choice.is_fallback => {}
        Platform::LAST_RESORT => log::warn!("running on the CPU: {}", choice.reason),
        platform => log::warn!("running on {platform}: {}", choice.reason),
    }
    Runtime::get(choice.platform)
}

pub(crate) fn count_devices(platform: Platform) -> Result<usize> {
    Runtime::get(platform)?.device_count()
}

pub(crate) fn choose(system: &System, count: impl Fn(Platform) -> Result<usize>) -> Result<Choice> {
    if let Some(named) = named(system)? {
        return Ok(named);
    }
    let reason = match first_with_a_gpu(system, &count) {
        Err(error) if error.kind() == ErrorKind::NoDevice => error.to_string(),
        settled => return settled,
    };
    match count(Platform::LAST_RESORT) {
        Ok(_) => Ok(Choice { platform: Platform::LAST_RESORT, reason, is_fallback: true }),
        Err(error) => Err(HipError::new(ErrorKind::NoDevice, format!("{reason}, and {error}"))),
    }
}

fn choose_gpu(system: &System, count: impl Fn(Platform) -> Result<usize>) -> Result<Choice> {
    match named(system)? {
        Some(named) if named.platform.is_gpu() => Ok(named),
        Some(_) => {
            let message =
                format!("a GPU is needed, but {PLATFORM_VARIABLE} names the CPU; unset it");
            Err(HipError::new(ErrorKind::NoDevice, message))
        }
        None => first_with_a_gpu(system, count),
    }
}

fn named(system: &System) -> Result<Option<Choice>> {
    let Some(name) = system.variable(PLATFORM_VARIABLE).filter(|it| !it.trim().is_empty()) else {
        return Ok(None);
    };
    let platform = name.parse().map_err(|error: HipError| error.context(PLATFORM_VARIABLE))?;
    let reason = format!("{PLATFORM_VARIABLE} names it");
    Ok(Some(Choice { platform, reason, is_fallback: false }))
}

/// Fails with `Load` if a runtime is broken, and with `NoDevice` if there is just no GPU to use.
fn first_with_a_gpu(system: &System, count: impl Fn(Platform) -> Result<usize>) -> Result<Choice> {
    let mut passed_over = Vec::new();
    let mut broken = Vec::new();
    for platform in Platform::GPUS {
        let counted = count(platform);
        let finding = match &counted {
            Ok(0) => "no device".to_owned(),
            Ok(_) => {
                let is_fallback = !broken.is_empty();
                broken.insert(0, "it is the first platform with a GPU".to_owned());
                return Ok(Choice { platform, reason: broken.join(", since "), is_fallback });
            }
            Err(error) => error.to_string().lines().next().unwrap_or_default().to_owned(),
        };
        let findings = [vec![finding], system.troubles(platform, &counted)].concat().join("; ");
        if system.is_broken(platform, &counted) {
            broken
                .push(format!("the {platform} runtime cannot use this machine's GPU: {findings}"));
        }
        passed_over.push(format!("{platform}: {findings}"));
    }
    if broken.is_empty() {
        let message = format!("no GPU is usable ({})", passed_over.join(" | "));
        return Err(HipError::new(ErrorKind::NoDevice, message));
    }
    let message = format!(
        "{}. To run on the CPU instead, set {PLATFORM_VARIABLE}=host",
        broken.join(". Also, ")
    );
    Err(HipError::new(ErrorKind::Load, message))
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

    const KFD: (&str, &str) = ("dev/kfd", "");
    const RENDER_NODE: (&str, &str) = ("dev/dri/renderD128", "");

    /// Why a machine whose AMD runtime counts no device does not start.
    fn refusal(system: &System) -> String {
        let error = choose(system, only(Platform::Host, Ok(0))).unwrap_err();
        assert!(error.kind() == ErrorKind::Load && error.to_string().contains("HIP_PLATFORM=host"));
        error.to_string()
    }

    #[test]
    fn a_runtime_that_finds_nothing_beside_its_driver_is_an_error_with_the_remedy() {
        let cpu = ("sys/class/kfd/kfd/topology/nodes/0/properties", "gfx_target_version 0\n");
        let gpu =
            ("sys/class/kfd/kfd/topology/nodes/1/properties", "a 1\ngfx_target_version 90012\n");
        let overridden = [("HSA_OVERRIDE_GFX_VERSION", "gfx1030")];
        for (files, variables, parts) in [
            (&[KFD][..], &[][..], &["no /dev/dri/renderD*", "--device /dev/dri"][..]),
            (&[KFD, ("dev/dri/card0", "")], &[], &["no /dev/dri/renderD*"]),
            (&[KFD, RENDER_NODE, cpu, gpu], &[], &["gfx90c", "HSA_OVERRIDE_GFX_VERSION", "9.0.0"]),
            (&[KFD, RENDER_NODE], &overridden, &["=\"gfx1030\"", "unset it"]),
            (&[("dev/dxg", "")], &[], &["WSL2", "librocdxg"]),
            // As a job scheduler sets it. This hides nothing.
            (&[KFD], &[("ROCR_VISIBLE_DEVICES", "0,1")], &["no /dev/dri/renderD*"]),
        ] {
            let error = refusal(&machine(files, variables).1);
            assert!(parts.iter().all(|part| error.contains(part)), "{parts:?} in {error}");
        }
    }

    #[test]
    fn a_render_node_without_permission_is_named() {
        let (_root, mut system) = machine(&[KFD, RENDER_NODE], &[]);
        system.open =
            |file| if file.ends_with("kfd") { Ok(()) } else { Err(PermissionDenied.into()) };
        assert!(refusal(&system).contains("may not open /dev/dri/renderD*: add your user"));
    }

    #[test]
    fn an_unusable_radeon_blocks_neither_an_nvidia_card_nor_a_laptop_with_no_rocm() {
        let (_root, mut system) = machine(&[KFD, RENDER_NODE], &[]);
        system.open = |_| Err(PermissionDenied.into());
        let failure = HipError::from_call("hipInit", hipError_t::hipErrorUnknown, "broken");
        for amd in [Ok(0), Err(failure)] {
            let choice = choose(&system, only(Platform::Nvidia, amd)).unwrap();
            assert!(choice.platform == Platform::Nvidia && choice.reason.contains("`render`"));
        }
        let choice = choose(&system, only(Platform::Host, Err(missing()))).unwrap();
        assert_eq!(choice.platform, Platform::Host);
    }

    #[test]
    fn nvidias_runtime_is_held_to_the_same_rule() {
        let count = |platform| match platform {
            Platform::Amd => Err(missing()),
            platform => Ok(usize::from(!platform.is_gpu())),
        };
        let driver = [("dev/nvidiactl", "")];
        let error = choose(&machine(&driver, &[]).1, count).unwrap_err().to_string();
        assert!(error.contains("the nvidia runtime") && error.contains("nvidia-smi"), "{error}");
        for list in ["", "-1", "7"] {
            let (_root, system) = machine(&driver, &[("CUDA_VISIBLE_DEVICES", list)]);
            assert_eq!(choose(&system, count).unwrap().platform, Platform::Host, "{list:?}");
        }
    }

    #[test]
    fn hipccs_older_names_are_platforms() {
        for (name, platform) in [("hcc", Platform::Amd), ("NVCC", Platform::Nvidia)] {
            let (_root, system) = machine(&[], &[("HIP_PLATFORM", name)]);
            assert_eq!(choose(&system, |_| Ok(1)).unwrap().platform, platform);
        }
    }

    #[test]
    fn asking_for_a_gpu_never_gives_the_cpu() {
        let chosen = |variables, found| {
            let choice = choose_gpu(&machine(&[], variables).1, only(found, Ok(0)));
            choice.map(|choice| choice.platform).map_err(|error| error.kind())
        };
        assert_eq!(chosen(&[], Platform::Nvidia), Ok(Platform::Nvidia));
        assert_eq!(chosen(&[], Platform::Host), Err(ErrorKind::NoDevice));
        assert_eq!(chosen(&[("HIP_PLATFORM", "host")], Platform::Nvidia), Err(ErrorKind::NoDevice));
    }

    #[test]
    fn core_dumps_are_a_caution_on_hip_7_alone() {
        let caution = |limit: &str, version| {
            let limits =
                format!("Max stack size  8 8 bytes\nMax core file size  {limit}  unlimited");
            machine(&[("proc/self/limits", &limits)], &[]).1.cautions(Platform::Amd, version)
        };
        assert!(caution("unlimited", 71_500_000).unwrap().contains("ulimit -c 0"));
        assert_eq!([caution("0", 71_500_000), caution("unlimited", 60_400_000)], [None, None]);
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
