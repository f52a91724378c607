package caseharden.maven;

import java.util.List;
import java.util.Map;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;

/** Finds the JDK that Maven's toolchains give to an execution of Surefire. */
final class Toolchains {
    private final ToolchainManager manager;

    Toolchains(ToolchainManager manager) {
        this.manager = manager;
    }

    /** The {@code java} of the first that meets the requirements, or else of the build's own; or null. */
    String java(MavenSession session, Map<String, String> requirements) {
        Toolchain toolchain = manager.getToolchainFromBuildContext("jdk", session);
        if (!requirements.isEmpty()) {
            List<Toolchain> fitting = manager.getToolchains(session, "jdk", requirements);
            toolchain = fitting.isEmpty() ? toolchain : fitting.get(0);
        }
        return toolchain == null ? null : toolchain.findTool("java");
    }
}
