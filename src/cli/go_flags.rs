//! Go's spellings of flags, so that a Deployment written for openfaas/ingress-operator starts unchanged.

use std::ffi::OsString;

const OURS: [&str; 2] = ["kubeconfig", "master"];
/// klog's flags, which are accepted and mean nothing here.
const KLOG_SWITCHES: [&str; 6] = [
    "logtostderr",
    "alsologtostderr",
    "add_dir_header",
    "one_output",
    "skip_headers",
    "skip_log_headers",
];
const KLOG_OPTIONS: [&str; 7] = [
    "v",
    "vmodule",
    "stderrthreshold",
    "log_backtrace_at",
    "log_dir",
    "log_file",
    "log_file_max_size",
];

pub fn translate(mut args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut translated = Vec::from_iter(args.next());
    while let Some(arg) = args.next() {
        let flag = arg
            .to_str()
            .and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-')))
            .unwrap_or_default();
        let (name, value) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value.into())));
        if OURS.contains(&name) {
            // To Go, an empty value is the default. A missing one is left for the parser to report.
            match value.or_else(|| args.next()) {
                Some(value) if value.is_empty() => {}
                value => translated.extend([format!("--{name}").into()].into_iter().chain(value)),
            }
        } else if KLOG_OPTIONS.contains(&name) {
            value.or_else(|| args.next());
        } else if !KLOG_SWITCHES.contains(&name) {
            translated.push(arg);
        }
    }
    translated
}

#[cfg(test)]
mod tests {
    #[test]
    fn go_spellings_become_ours_and_klog_flags_are_dropped() {
        for (typed, meant) in [
            (
                "x -logtostderr -v=2 -kubeconfig=/a -master https://b",
                "x --kubeconfig /a --master https://b",
            ),
            (
                "x -v 4 --logtostderr=true -stderrthreshold INFO -kubeconfig /a -n b",
                "x --kubeconfig /a -n b",
            ),
            ("x -master= -kubeconfig", "x --kubeconfig"),
            ("x render -f - -o json", "x render -f - -o json"),
        ] {
            assert_eq!(
                super::translate(typed.split(' ').map(Into::into)),
                meant.split(' ').collect::<Vec<_>>()
            );
        }
    }
}
