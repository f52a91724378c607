package caseharden.gradle;

import caseharden.plugin.Binary;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.options.Option;

/** Runs one command. It declares no inputs or outputs, since caseharden keeps its own cache. */
public abstract class CasehardenTask extends DefaultTask {
    @Internal
    public abstract RegularFileProperty getExecutable();

    /** The command, and the flags that say how this build was started. */
    @Internal
    public abstract ListProperty<String> getCommand();

    @Internal
    public abstract ListProperty<String> getArguments();

    @Internal
    @Option(option = "args", description = "More flags, with spaces between them.")
    public abstract Property<String> getArgs();

    @Internal
    @Option(option = "since", description = "Look only at what has changed since the merge base with this commit.")
    public abstract Property<String> getSince();

    @Internal
    public abstract DirectoryProperty getRoot();

    @Internal
    public abstract Property<File> getGradleHome();

    @TaskAction
    public void run() {
        List<String> words = new ArrayList<>(getCommand().get());
        if (getSince().isPresent()) {
            words.add("--since=" + getSince().get());
        }
        words.addAll(getArguments().get());
        words.addAll(Binary.words(getArgs().getOrNull()));
        String version = CasehardenTask.class.getPackage().getImplementationVersion();
        int status;
        try {
            status = Binary.find(getExecutable().getAsFile().getOrNull(), version)
                    .withBuildTool("GRADLE_HOME", getGradleHome().map(File::getPath).getOrNull())
                    .run(getRoot().get().getAsFile(), words, getLogger()::lifecycle);
        } catch (IOException error) {
            throw new GradleException(error.getMessage(), error);
        }
        if (status != 0) {
            throw new GradleException(Binary.explain(status));
        }
    }
}
