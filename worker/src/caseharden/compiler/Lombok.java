package caseharden.compiler;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.processing.Processor;

/**
 * The one annotation processor that is run. Lombok changes what a source means, whereas the others only add classes,
 * which the build has made already.
 */
final class Lombok {
    private static final String PROCESSOR = "lombok.launch.AnnotationProcessorHider$AnnotationProcessor";

    /** Kept, since javac would load and patch Lombok anew for every run. */
    private final URLClassLoader loader;

    /** @param path where the build's javac looks for processors */
    Lombok(List<File> path, ClassLoader javac) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (File entry : path) {
            urls.add(entry.toURI().toURL());
        }
        loader = new URLClassLoader(urls.toArray(new URL[0]), javac);
    }

    /** Null where the sources do not use Lombok, or the project does not have it. */
    Processor processorFor(List<SourceText> sources) {
        if (sources.stream().noneMatch(source -> source.text.contains("lombok."))) {
            return null;
        }
        try {
            return (Processor) loader.loadClass(PROCESSOR).getConstructor().newInstance();
        } catch (ReflectiveOperationException | LinkageError absent) {
            // If a source needs it after all, javac will say what it lacks.
            return null;
        }
    }
}
