package caseharden.runner;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The bytes of the module's classes, read once and shared by every loader of this JVM. */
final class ProjectClasses {
    /** A class as the build left it. */
    static final class Original {
        final byte[] bytes;
        final CodeSource source;

        private Original(byte[] bytes, CodeSource source) {
            this.bytes = bytes;
            this.source = source;
        }
    }

    /** Test classes first, as on the build's classpath. */
    final URL[] roots;

    private final List<File> folders = new ArrayList<>();
    private final URLClassLoader finder;
    private final Map<String, byte[]> schemata;
    /** Of the schemata, by the numbers that they report. */
    private final List<String> names;
    private final Map<String, Optional<Original>> originals = new ConcurrentHashMap<>();
    private final Map<String, Boolean> packages = new ConcurrentHashMap<>();
    private final String probedPath;
    /** Null until it is needed: the file is not there when a runner starts. */
    private Map<String, byte[]> probed;

    ProjectClasses(List<String> rootPaths, String schemataPath, String probedPath) throws IOException {
        this.probedPath = probedPath;
        roots = urls(rootPaths);
        finder = new URLClassLoader(roots, null);
        for (String path : rootPaths) {
            folders.add(new File(path));
        }
        schemata = readPack(schemataPath);
        names = new ArrayList<>(schemata.keySet());
    }

    static URL[] urls(List<String> paths) throws MalformedURLException {
        URL[] urls = new URL[paths.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(paths.get(i)).toURI().toURL();
        }
        return urls;
    }

    static String packageOf(String className) {
        return className.substring(0, Math.max(0, className.lastIndexOf('.')));
    }

    static byte[] read(URL url) throws IOException {
        try (InputStream input = url.openStream()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
                bytes.write(buffer, 0, count);
            }
            return bytes.toByteArray();
        }
    }

    /** How many classes the schemata have. */
    int count() {
        return names.size();
    }

    String nameOf(int classNo) {
        return names.get(classNo);
    }

    /** Whether a resource's name is that of a folder with some of the project's classes below it. */
    boolean isFolderOfClasses(String resource) {
        String prefix = resource.replace('/', '.').replaceAll("^\\.+|\\.+$", "") + ".";
        return prefix.equals(".")
                || names.stream().anyMatch(name -> name.startsWith(prefix))
                || hasPackage(prefix.substring(0, prefix.length() - 1));
    }

    /** Null for a class that was not rewritten. */
    byte[] rewritten(String className) {
        return schemata.get(className);
    }

    /** A class with JaCoCo's probes in it. Null for one that is not measured. */
    synchronized byte[] probed(String className) {
        if (probed == null) {
            try {
                probed = readPack(probedPath);
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
        return probed.get(className);
    }

    /**
     * Null for a class that is not the project's. A library's class in one of the project's
     * packages counts as the project's: package-private access works only within one loader.
     */
    Original original(String className) {
        if (!schemata.containsKey(className) && !hasPackage(packageOf(className))) {
            return null;
        }
        Optional<Original> known = originals.get(className);
        if (known == null) {
            known = Optional.ofNullable(find(className.replace('.', '/') + ".class"));
            originals.put(className, known);
        }
        return known.orElse(null);
    }

    private boolean hasPackage(String name) {
        Boolean known = packages.get(name);
        if (known == null) {
            known = holdsClasses(name.replace('.', '/'));
            packages.put(name, known);
        }
        return known;
    }

    private boolean holdsClasses(String path) {
        for (File root : folders) {
            if (root.isFile() && finder.findResource(path + "/") != null) {
                return true;
            }
            String[] names = new File(root, path).list();
            for (int i = 0; names != null && i < names.length; i++) {
                if (names[i].endsWith(".class") && !names[i].equals("module-info.class")) {
                    return true;
                }
            }
        }
        return false;
    }

    private Original find(String path) {
        URL url = finder.findResource(path);
        if (url == null) {
            url = ClassLoader.getSystemResource(path);
        }
        if (url == null || url.getProtocol().equals("jrt")) {
            return null;
        }
        try {
            return new Original(read(url), new CodeSource(rootOf(url, path), (CodeSigner[]) null));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static URL rootOf(URL resource, String path) throws IOException {
        if (resource.getProtocol().equals("jar")) {
            return ((JarURLConnection) resource.openConnection()).getJarFileURL();
        }
        String address = resource.toString();
        for (int depth = path.split("/").length; depth > 0; depth--) {
            address = address.substring(0, address.lastIndexOf('/'));
        }
        return URI.create(address + "/").toURL();
    }

    /** A count, then each class's name and bytes, each preceded by its length. */
    private static Map<String, byte[]> readPack(String path) throws IOException {
        Map<String, byte[]> classes = new LinkedHashMap<>();
        try (DataInputStream input = new DataInputStream(new BufferedInputStream(new FileInputStream(path)))) {
            for (int count = input.readInt(); count > 0; count--) {
                classes.put(new String(readBlock(input), StandardCharsets.UTF_8), readBlock(input));
            }
        }
        return classes;
    }

    private static byte[] readBlock(DataInputStream input) throws IOException {
        byte[] block = new byte[input.readInt()];
        input.readFully(block);
        return block;
    }
}
