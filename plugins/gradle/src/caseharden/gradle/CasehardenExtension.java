package caseharden.gradle;

import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;

/** The `caseharden` block of a build script. */
public interface CasehardenExtension {
    /** The binary. By default it is looked for on the PATH. */
    RegularFileProperty getExecutable();

    /** Flags for every task. */
    ListProperty<String> getArguments();
}
