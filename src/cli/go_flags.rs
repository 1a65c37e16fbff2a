//! Go's spellings of flags, so that a Deployment written for openfaas/ingress-operator starts unchanged.

use std::ffi::{OsStr, OsString};

/// The flags that this operator has too, and that Go spells with one dash.
const KEPT_FLAGS: [&str; 2] = ["kubeconfig", "master"];
/// klog's flags that take no value. They are accepted, and mean nothing here.
const KLOG_SWITCHES: [&str; 6] = [
    "logtostderr",
    "alsologtostderr",
    "add_dir_header",
    "one_output",
    "skip_headers",
    "skip_log_headers",
];
/// klog's flags that take a value. They mean nothing here either.
const KLOG_OPTIONS: [&str; 7] = [
    "v",
    "vmodule",
    "stderrthreshold",
    "log_backtrace_at",
    "log_dir",
    "log_file",
    "log_file_max_size",
];

/// Rewrites a command line, whose first item is the program's name, as clap expects it.
pub fn translate(mut args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut translated = Vec::from_iter(args.next());
    while let Some(arg) = args.next() {
        let (name, inline_value) = split_flag(&arg);
        if KEPT_FLAGS.contains(&name) {
            let flag = OsString::from(format!("--{name}"));
            match inline_value.or_else(|| args.next()) {
                // To Go, an empty value is the default.
                Some(value) if value.is_empty() => {}
                Some(value) => translated.extend([flag, value]),
                // A missing value is left for the parser to report.
                None => translated.push(flag),
            }
        } else if KLOG_OPTIONS.contains(&name) {
            if inline_value.is_none() {
                // The value is the next argument, which is dropped with the flag.
                args.next();
            }
        } else if !KLOG_SWITCHES.contains(&name) {
            translated.push(arg);
        }
    }
    translated
}

/// Splits `-name=value` or `--name=value`, where the value is optional. What is not a flag has an empty name.
fn split_flag(arg: &OsStr) -> (&str, Option<OsString>) {
    let text = arg.to_str().unwrap_or_default();
    let flag = text
        .strip_prefix("--")
        .or(text.strip_prefix('-'))
        .unwrap_or_default();
    match flag.split_once('=') {
        Some((name, value)) => (name, Some(value.into())),
        None => (flag, None),
    }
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
