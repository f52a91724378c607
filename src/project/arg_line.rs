//! Turns a build's options for java and javac into those for a JVM that has everything on its
//! class path.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

#[derive(Debug, Default, PartialEq)]
pub struct JvmOptions {
    pub args: Vec<String>,
    /// Jars, and folders of jars, that the build puts on the module path.
    pub module_path: Vec<PathBuf>,
}

/// Options whose value may be the next word.
const MODULE_OPTIONS: [&str; 10] = [
    "--module-path",
    "-p",
    "--add-modules",
    "--add-opens",
    "--add-exports",
    "--enable-native-access",
    "--add-reads",
    "--patch-module",
    "--upgrade-module-path",
    "--limit-modules",
];

/// Splits at white space outside quotes, as Surefire does. A backslash escapes nothing.
pub fn split_words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for character in line.chars() {
        match quote {
            Some(open) if character == open => quote = None,
            None if character == '"' || character == '\'' => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            None if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

/// On the class path the project's and its libraries' modules do not exist, and all their code is
/// in the unnamed module. Options about them are dropped, and grants to them are redirected.
pub fn for_class_path(words: Vec<String>) -> JvmOptions {
    let mut options = JvmOptions::default();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let (name, attached) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value.to_string())),
            None => (word.as_str(), None),
        };
        if !MODULE_OPTIONS.contains(&name) {
            if !is_unwanted(&word) {
                options.args.push(word);
            }
            continue;
        }
        let value = attached.or_else(|| words.next()).unwrap_or_default();
        match name {
            "--module-path" | "-p" => options.module_path.extend(env::split_paths(&value)),
            "--add-modules" => {
                let own: Vec<_> = value.split(',').filter(|it| is_of_jdk(it)).collect();
                if !own.is_empty() {
                    options.args.push(format!("{name}={}", own.join(",")));
                }
            }
            "--add-opens" | "--add-exports" if is_of_jdk(&value) => {
                let package = value.split('=').next().unwrap_or(&value);
                options.args.push(format!("{name}={package}=ALL-UNNAMED"));
            }
            "--enable-native-access" => options.args.push(format!("{name}=ALL-UNNAMED")),
            _ => {}
        }
    }
    options
}

/// Leaves out what only adds checks or output, such as lints and javac plugins.
pub fn javac_options(written: Vec<String>) -> Vec<String> {
    let kept = [
        "-parameters",
        "--enable-preview",
        "-proc:",
        "-A",
        "--add-exports=",
        "--add-modules=",
    ];
    let mut args = for_class_path(written).args;
    let mut seen = BTreeSet::new();
    args.retain(|arg| kept.iter().any(|it| arg.starts_with(it)) && seen.insert(arg.clone()));
    args
}

fn is_of_jdk(module: &str) -> bool {
    // These were once part of the JDK, and are now libraries that keep their names.
    const FORMER: [&str; 5] = [
        "java.activation",
        "java.annotation",
        "java.xml.bind",
        "java.xml.ws",
        "java.validation",
    ];
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|it| module.starts_with(it));
    starts_with_any(&["java.", "jdk.", "ALL-SYSTEM", "ALL-DEFAULT"]) && !starts_with_any(&FORMER)
}

/// JaCoCo would rewrite our classes once more, and a debugger would hold every runner at its start.
fn is_unwanted(word: &str) -> bool {
    let is_jacoco = word.strip_prefix("-javaagent:").is_some_and(|agent| {
        let jar = agent.split('=').next().unwrap_or(agent);
        let name = jar.rsplit(['/', '\\']).next().unwrap_or(jar);
        name.contains("jacoco")
    });
    let is_debugger = word.starts_with("-agentlib:jdwp") || word.starts_with("-Xrunjdwp");
    let is_unset_property = word.starts_with("${") && word.ends_with('}');
    word.is_empty() || is_jacoco || is_debugger || is_unset_property
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn args(line: &str) -> Vec<String> {
        for_class_path(split_words(line)).args
    }

    #[test]
    fn quotes_group_words_and_backslashes_stay() {
        assert_eq!(
            split_words("-Da=\"x y\"\r\n\t'-Db=it\"s' -Dc=C:\\tmp"),
            ["-Da=x y", "-Db=it\"s", "-Dc=C:\\tmp"]
        );
    }

    #[test]
    fn jacoco_goes_and_other_agents_stay() {
        assert_eq!(
            args(
                "\"-javaagent:/r é/org.jacoco.agent-runtime.jar=destfile=/a b/x.exec\" \
                 -javaagent:/jacoco-demo/mockito.jar ${argLine} -agentlib:jdwp=suspend=y -Xmx1g"
            ),
            ["-javaagent:/jacoco-demo/mockito.jar", "-Xmx1g"]
        );
    }

    #[test]
    fn module_options_are_adapted_to_the_class_path() {
        let options = for_class_path(split_words(
            "--add-modules org.lib,jdk.httpserver --module-path /deps --patch-module=app=/t \
             --add-opens java.base/java.lang=app --add-opens=app/app.inner=org.junit \
             --add-reads app=ALL-UNNAMED --enable-preview",
        ));
        assert_eq!(
            options.args,
            [
                "--add-modules=jdk.httpserver",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--enable-preview"
            ]
        );
        assert_eq!(options.module_path, [PathBuf::from("/deps")]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn quoted_words_come_back_as_they_were(words in prop::collection::vec("[^\"]{0,8}", 0..5)) {
            let line: Vec<_> = words.iter().map(|word| format!("\"{word}\"")).collect();
            prop_assert_eq!(split_words(&line.join(" ")), words);
        }
    }
}
