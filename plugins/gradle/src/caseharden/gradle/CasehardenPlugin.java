package caseharden.gradle;

import caseharden.plugin.Binary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import org.gradle.StartParameter;
import org.gradle.api.Plugin;
import org.gradle.api.Project;

/** Adds a task for each command. Those of the root project are about the whole build. */
public final class CasehardenPlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        CasehardenExtension extension = project.getExtensions().create("caseharden", CasehardenExtension.class);
        register(project, extension, "Improve", "Proposes tests that catch the faults which the suite misses.");
        register(project, extension, "Mutate", "Scores the suite, and fails if it misses a bar.");
        register(project, extension, "Check", "Judges the tests that a change adds or edits.");
    }

    private static void register(Project project, CasehardenExtension extension, String name, String description) {
        project.getTasks().register("caseharden" + name, CasehardenTask.class, task -> {
            task.setGroup("verification");
            task.setDescription(description);
            task.onlyIf(it -> !Binary.isRunningThisBuild());
            task.getExecutable().convention(extension.getExecutable());
            task.getArguments().addAll(extension.getArguments());
            task.getCommand().set(command(project, name.toLowerCase(Locale.ROOT)));
            task.getRoot().set(project.getRootDir());
            task.getGradleHome().set(project.getGradle().getGradleHomeDir());
        });
    }

    private static List<String> command(Project project, String name) {
        List<String> words = new ArrayList<>(Arrays.asList(name, "--build-tool=gradle"));
        if (!project.getProjectDir().equals(project.getRootDir())) {
            String folder = project.getRootDir().toPath().relativize(project.getProjectDir().toPath()).toString();
            words.add("--module=" + folder.replace('\\', '/'));
        }
        StartParameter start = project.getGradle().getStartParameter();
        if (start.isOffline()) {
            words.add("--build-arg=--offline");
        }
        new TreeMap<>(start.getProjectProperties()).forEach((key, value) -> words.add("--build-arg=-P" + key + "=" + value));
        return words;
    }
}
