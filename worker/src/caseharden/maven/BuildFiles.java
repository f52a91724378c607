package caseharden.maven;

import java.io.File;
import java.util.Set;
import java.util.TreeSet;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.ActivationFile;
import org.apache.maven.model.Profile;
import org.apache.maven.project.MavenProject;

/** The files that shaped a build's model, or that would if they existed. */
final class BuildFiles {
    /** The POMs that are not from a repository, parents among them. */
    final Set<String> poms = new TreeSet<>();
    final Set<String> others = new TreeSet<>();

    BuildFiles(MavenSession session) {
        MavenExecutionRequest request = session.getRequest();
        addOther(request.getUserSettingsFile());
        addOther(request.getGlobalSettingsFile());
        addOther(request.getUserToolchainsFile());
        addOther(request.getGlobalToolchainsFile());
        for (MavenProject project : session.getAllProjects()) {
            for (String filter : project.getBuild().getFilters()) {
                addInProject(project, filter);
            }
            for (MavenProject link = project; link != null; link = link.getParent()) {
                addPom(session, link);
                addActivations(project, link);
            }
        }
    }

    private void addPom(MavenSession session, MavenProject project) {
        if (project.getFile() != null) {
            poms.add(project.getFile().toPath().normalize().toString());
        } else {
            File repository = new File(session.getLocalRepository().getBasedir());
            addOther(new File(repository, session.getLocalRepository().pathOf(project.getArtifact())));
        }
    }

    /** A parent's profile looks for its file in the folder of each project that inherits it. */
    private void addActivations(MavenProject project, MavenProject declaring) {
        for (Profile profile : declaring.getOriginalModel().getProfiles()) {
            ActivationFile file =
                    profile.getActivation() == null ? null : profile.getActivation().getFile();
            if (file != null) {
                addInProject(project, file.getExists());
                addInProject(project, file.getMissing());
            }
        }
    }

    private void addInProject(MavenProject project, String path) {
        if (path != null) {
            File folder = project.getBasedir();
            File file = new File(path.trim()
                    .replace("${basedir}", folder.getPath())
                    .replace("${project.basedir}", folder.getPath())
                    .replace("${user.home}", System.getProperty("user.home")));
            addOther(file.isAbsolute() ? file : new File(folder, file.getPath()));
        }
    }

    private void addOther(File file) {
        if (file != null) {
            others.add(file.getAbsolutePath());
        }
    }
}
