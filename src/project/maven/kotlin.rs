//! The command line that `kotlin-maven-plugin` would give its compiler.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::description::{Execution, KotlinPlugin};
use crate::project::{Jdk, Kotlin};

/// What a POM calls a compiler plugin, its id after `org.jetbrains.kotlin.`, and the option that the
/// name stands for.
const PLUGINS: [(&str, &str, Option<&str>); 7] = [
    ("all-open", "allopen", None),
    ("spring", "allopen", Some("preset=spring")),
    ("no-arg", "noarg", None),
    ("jpa", "noarg", Some("preset=jpa")),
    ("sam-with-receiver", "samWithReceiver", None),
    ("lombok", "lombok", None),
    ("power-assert", "powerassert", None),
];
const PLUGIN_SERVICE: &str =
    "META-INF/services/org.jetbrains.kotlin.compiler.plugin.CommandLineProcessor";

pub fn kotlin_of(plugin: &KotlinPlugin, jdk: &Jdk) -> Kotlin {
    let compiler_plugins: Vec<_> = plugin.jars.iter().filter(|it| is_plugin(it)).collect();
    let args = |execution: &Option<Execution>| {
        let args = execution.as_ref().map(|it| args(it, &compiler_plugins));
        args.unwrap_or_default()
    };
    Kotlin {
        compiler: plugin.jars.clone(),
        jdk: Some(jdk.clone()),
        main_args: args(&plugin.main),
        test_args: args(&plugin.test),
    }
}

fn is_plugin(jar: &Path) -> bool {
    let name = jar.file_name().unwrap_or_default().to_string_lossy();
    let archive = || zip::ZipArchive::new(BufReader::new(File::open(jar).ok()?)).ok();
    !name.starts_with("kotlin-compiler")
        && !name.starts_with("kotlin-scripting")
        && archive().is_some_and(|mut it| it.by_name(PLUGIN_SERVICE).is_ok())
}

fn args(execution: &Execution, compiler_plugins: &[&PathBuf]) -> Vec<String> {
    let parameters = &execution.parameters;
    let mut args = Vec::new();
    for (parameter, option) in [
        ("jvmTarget", "-jvm-target"),
        ("languageVersion", "-language-version"),
        ("apiVersion", "-api-version"),
    ] {
        let value = parameters.text(parameter);
        args.extend(value.into_iter().flat_map(|it| [option.into(), it.into()]));
    }
    if parameters.is_true("javaParameters") {
        args.push("-java-parameters".to_owned());
    }
    args.extend(parameters.list("args"));

    let chosen = parameters.comma_list("compilerPlugins");
    args.extend((compiler_plugins.iter()).map(|it| format!("-Xplugin={}", it.display())));
    let written = parameters.list("pluginOptions");
    for (name, id, preset) in PLUGINS {
        let own = written
            .iter()
            .filter_map(|it| it.strip_prefix(name)?.strip_prefix(':'));
        let preset = preset.filter(|_| chosen.iter().any(|it| it == name));
        for option in preset.into_iter().chain(own) {
            args.extend([
                "-P".into(),
                format!("plugin:org.jetbrains.kotlin.{id}:{option}"),
            ]);
        }
    }
    args
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plugins_and_their_presets_become_options() {
        let execution = Execution::configured(
            "<jvmTarget>17</jvmTarget><args><arg>-Xjsr305=strict</arg></args>\
             <compilerPlugins><plugin>spring</plugin><plugin>all-open</plugin></compilerPlugins>\
             <pluginOptions><option>all-open:annotation=a.B</option></pluginOptions>",
        );
        assert_eq!(
            args(&execution, &[&"open.jar".into()]).join(" "),
            "-jvm-target 17 -Xjsr305=strict -Xplugin=open.jar \
             -P plugin:org.jetbrains.kotlin.allopen:annotation=a.B \
             -P plugin:org.jetbrains.kotlin.allopen:preset=spring"
        );
    }
}
