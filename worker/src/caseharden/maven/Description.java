package caseharden.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.model.Build;
import org.apache.maven.model.Resource;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** What Maven knows once it has compiled a build's tests, as JSON values. Rust interprets them. */
final class Description {
    static final String SUREFIRE = "maven-surefire-plugin";
    private static final String COMPILER = "maven-compiler-plugin";

    private final MavenSession session;
    private final LifecycleExecutor lifecycle;
    private final Resolver resolver;

    Description(MavenSession session, LifecycleExecutor lifecycle, Resolver resolver) {
        this.session = session;
        this.lifecycle = lifecycle;
        this.resolver = resolver;
    }

    Map<String, Object> ofBuild() throws Exception {
        List<Object> modules = new ArrayList<>();
        for (MavenProject project : session.getProjects()) {
            session.setCurrentProject(project);
            modules.add(ofModule(project));
        }
        Properties system = session.getSystemProperties();
        BuildFiles files = new BuildFiles(session);
        Map<String, Object> build = new LinkedHashMap<>();
        build.put("maven_version", system.getProperty("maven.version", "unknown"));
        build.put("platform_encoding", system.getProperty("file.encoding"));
        build.put("local_repository", session.getLocalRepository().getBasedir());
        build.put("top_folder", session.getRequest().getMultiModuleProjectDirectory().getPath());
        build.put("user_properties", new TreeMap<>(session.getUserProperties()));
        build.put("poms", files.poms);
        build.put("other_build_files", files.others);
        build.put("modules", modules);
        return build;
    }

    private Map<String, Object> ofModule(MavenProject project) throws Exception {
        List<Artifact> classpath = new ArrayList<>();
        List<Object> surefire = new ArrayList<>();
        Object compiler = null;
        for (MojoExecution execution : lifecycle.calculateExecutionPlan(session, "test").getMojoExecutions()) {
            if (isGoal(execution, SUREFIRE, "test")) {
                if (surefire.isEmpty()) {
                    classpath = resolver.testClasspath(session, project);
                    classpath.addAll(resolver.platformAdditions(session, classpath, execution.getPlugin()));
                }
                surefire.add(ofExecution(execution, "additionalClasspathDependencies"));
            } else if (compiler == null && isGoal(execution, COMPILER, "testCompile")) {
                compiler = ofExecution(execution, "annotationProcessorPaths");
            }
        }
        Build build = project.getBuild();
        Map<String, Object> module = new LinkedHashMap<>();
        module.put("group", project.getGroupId());
        module.put("artifact", project.getArtifactId());
        module.put("dir", normal(project.getBasedir().getPath()));
        module.put("build_dir", normal(build.getDirectory()));
        module.put("main", ofSourceSet(
                project.getCompileSourceRoots(), project.getResources(), build.getOutputDirectory()));
        module.put("test", ofSourceSet(
                project.getTestCompileSourceRoots(), project.getTestResources(), build.getTestOutputDirectory()));
        module.put("libraries", ofLibraries(classpath));
        module.put("compiler", compiler);
        module.put("surefire", surefire);
        module.put("formatter", new StyleTools(project).formatter());
        return module;
    }

    private Map<String, Object> ofExecution(MojoExecution execution, String dependenciesParameter)
            throws Exception {
        Parameters parameters = new Parameters(session, execution);
        List<String> coordinates = parameters.coordinates(dependenciesParameter);
        Map<String, Object> described = new LinkedHashMap<>();
        described.put("id", execution.getExecutionId());
        described.put("version", execution.getVersion());
        described.put("parameters", parameters.tree());
        described.put("libraries", ofLibraries(resolver.withDependencies(session, coordinates)));
        return described;
    }

    private Map<String, Object> ofSourceSet(List<String> roots, List<Resource> resources, String output) {
        List<String> normalRoots = new ArrayList<>();
        for (String root : roots) {
            normalRoots.add(normal(root));
        }
        List<Object> describedResources = new ArrayList<>();
        for (Resource resource : resources) {
            String target = resource.getTargetPath() == null ? "" : resource.getTargetPath();
            Map<String, Object> described = new LinkedHashMap<>();
            described.put("dir", normal(resource.getDirectory()));
            described.put("target", normal(new File(output).toPath().resolve(target).toString()));
            described.put("includes", resource.getIncludes());
            described.put("excludes", resource.getExcludes());
            describedResources.add(described);
        }
        Map<String, Object> set = new LinkedHashMap<>();
        set.put("roots", normalRoots);
        set.put("resources", describedResources);
        set.put("output", normal(output));
        return set;
    }

    private List<Object> ofLibraries(List<Artifact> artifacts) {
        List<Object> libraries = new ArrayList<>();
        for (Artifact artifact : artifacts) {
            Map<String, Object> library = new LinkedHashMap<>();
            library.put("key", Resolver.key(artifact));
            library.put("scope", artifact.getScope() == null ? "runtime" : artifact.getScope());
            library.put("path", normal(pathOf(artifact)));
            libraries.add(library);
        }
        return libraries;
    }

    /** For a sibling, Maven may offer a jar from an earlier build; its class folder is current. */
    private String pathOf(Artifact artifact) {
        for (MavenProject sibling : session.getProjects()) {
            if (Resolver.key(sibling.getArtifact()).equals(Resolver.key(artifact))
                    && sibling.getVersion().equals(artifact.getBaseVersion())) {
                if (!artifact.hasClassifier()) {
                    return sibling.getBuild().getOutputDirectory();
                }
                if (artifact.getClassifier().equals("tests")) {
                    return sibling.getBuild().getTestOutputDirectory();
                }
            }
        }
        return artifact.getFile().getPath();
    }

    private String normal(String path) {
        return session.getCurrentProject().getBasedir().toPath().resolve(path).normalize().toString();
    }

    private static boolean isGoal(MojoExecution execution, String plugin, String goal) {
        return execution.getArtifactId().equals(plugin) && execution.getGoal().equals(goal);
    }
}
