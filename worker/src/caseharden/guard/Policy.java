package caseharden.guard;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What this runner may do, as {@code src/jvm/guard.rs} wrote it down. */
final class Policy {
    /** Set once, before any of the JDK's methods asks for it. */
    static Policy current;

    /** A folder of the project, and where this runner finds it. */
    static final class View {
        final Path seen;
        final Path real;

        View(Path seen, Path real) {
            this.seen = seen;
            this.real = real;
        }
    }

    /** A host that may be reached, by name or address. */
    static final class Host {
        static final int ANY_PORT = 0;

        final String name;
        final int port;

        Host(String name, int port) {
            this.name = name;
            this.port = port;
        }
    }

    String notesFile;
    String patchedClassesFile;
    Path workingFolder;
    /** Files of the project are named from here. */
    Path moduleFolder;

    Path tempFolder;
    boolean allowsPrograms;
    boolean allowsContainers;

    final List<View> views = new ArrayList<>();
    final List<Path> buildFolders = new ArrayList<>();
    final List<Path> classFolders = new ArrayList<>();
    final List<Path> allowedPaths = new ArrayList<>();
    final List<Path> allowedSockets = new ArrayList<>();
    final List<Host> allowedHosts = new ArrayList<>();
    /** The entries of {@code --allow} that together admit containers. */
    final List<String> neededForContainers = new ArrayList<>();

    /** The runner's own channel, which it opens for writing like any file. */
    final String replyPipe = System.getProperty("caseharden.replies");

    Policy(List<Pack.Entry> entries) {
        for (Pack.Entry entry : entries) {
            read(entry.name, new String(entry.bytes, StandardCharsets.UTF_8).split("\0", -1));
        }
    }

    private void read(String name, String[] values) {
        String value = values[0];
        switch (name) {
            case "notes":
                notesFile = value;
                break;
            case "patched":
                patchedClassesFile = value;
                break;
            case "working":
                workingFolder = Places.parse(value);
                break;
            case "module":
                moduleFolder = place(value);
                break;
            case "temp":
                tempFolder = place(value);
                break;
            case "view":
                views.add(new View(place(value), place(values[1])));
                break;
            case "build":
                buildFolders.add(place(value));
                break;
            case "classes":
                classFolders.add(place(value));
                break;
            case "write":
                allowedPaths.add(place(value));
                break;
            case "exec":
                allowsPrograms = true;
                break;
            case "socket":
                allowedSockets.add(place(value));
                break;
            case "host":
                allowedHosts.add(new Host(value, Integer.parseInt(values[1])));
                break;
            case "containers":
                allowsContainers = true;
                break;
            case "for-containers":
                neededForContainers.add(value);
                break;
            default:
                throw new IllegalArgumentException("Unknown setting of the guard: " + name);
        }
    }

    private static Path place(String path) {
        return Places.resolve(Places.parse(path), true);
    }
}
