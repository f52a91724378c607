package caseharden.guard;

import caseharden.guard.FileRules.Deed;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.zip.ZipFile;

/**
 * What the JDK's methods for files call first. A refusal takes the form that the method has for a
 * file without the right to write, so that libraries fall back as they would then.
 */
public final class FileGuard {
    private static final String REASON = "caseharden does not let a test change this file";
    /** {@code RandomAccessFile}'s own flag. */
    private static final int READ_AND_WRITE = 2;

    private static final Class<?> DEFAULT_PATH =
            FileSystems.getDefault().getPath("").getClass();

    private FileGuard() {}

    public static void openStream(String name) throws FileNotFoundException {
        if (!allow(Deed.WRITE, name)) {
            throw new FileNotFoundException(name + " (" + REASON + ")");
        }
    }

    public static void openRandomAccess(String name, int mode) throws FileNotFoundException {
        if ((mode & READ_AND_WRITE) != 0) {
            openStream(name);
        }
    }

    public static void openZip(File file, int mode) throws IOException {
        if ((mode & ZipFile.OPEN_DELETE) != 0 && !mayRemove(file.getPath())) {
            throw new IOException(REASON + ": " + file);
        }
    }

    public static void createFile(String name) throws IOException {
        if (!mayCreate(name)) {
            throw new IOException(REASON + ": " + name);
        }
    }

    public static void createTempFile(File file) throws IOException {
        createFile(file.getPath());
    }

    public static boolean mayCreate(String name) {
        return allow(Deed.CREATE, name);
    }

    public static boolean mayRemove(String name) {
        return allow(Deed.REPLACE, name);
    }

    public static boolean mayAdjust(String name) {
        return allow(Deed.ADJUST, name);
    }

    public static boolean mayRename(String name, File target) {
        return target == null || mayRemove(name) && mayRemove(target.getPath());
    }

    public static void open(Path path, Set<?> options) throws IOException {
        if (options.contains(StandardOpenOption.DELETE_ON_CLOSE)) {
            remove(path);
        }
        if (options.contains(StandardOpenOption.WRITE) || options.contains(StandardOpenOption.APPEND)) {
            require(options.contains(StandardOpenOption.CREATE_NEW) ? Deed.CREATE : Deed.WRITE, path);
        }
    }

    public static void create(Path path) throws IOException {
        require(Deed.CREATE, path);
    }

    public static void remove(Path path) throws IOException {
        require(Deed.REPLACE, path);
    }

    public static void move(Path source, Path target) throws IOException {
        remove(source);
        remove(target);
    }

    /** Whatever is written to the new name is written to the old one. */
    public static void link(Path link, Path existing) throws IOException {
        create(link);
        remove(existing);
        require(Deed.ADJUST, existing);
    }

    public static void adjust(Path path, boolean followsLink) throws IOException {
        require(followsLink ? Deed.ADJUST : Deed.REPLACE, path);
    }

    public static void openInFolder(Object stream, Path name, Set<?> options) throws IOException {
        open(inFolder(stream, name), options);
    }

    public static void removeInFolder(Object stream, Path name) throws IOException {
        remove(inFolder(stream, name));
    }

    public static void moveBetweenFolders(Object stream, Path name, Object target, Path newName) throws IOException {
        if (stream.getClass().isInstance(target)) {
            move(inFolder(stream, name), inFolder(target, newName));
        }
    }

    /** @param name null for the folder itself */
    public static void adjustInFolder(Object stream, Path name, boolean followsLink) throws IOException {
        adjust(inFolder(stream, name), followsLink || name == null);
    }

    /** @param stream a {@code SecureDirectoryStream}, which no public method asks for its folder */
    private static Path inFolder(Object stream, Path name) {
        Object entries = Insides.field(stream.getClass(), "ds", stream);
        Path folder = (Path) Insides.field(entries.getClass(), "dir", entries);
        return name == null ? folder : folder.resolve(name);
    }

    /** The JDK itself refuses null, and the paths of other file systems. */
    private static void require(Deed deed, Path path) throws IOException {
        if (DEFAULT_PATH.isInstance(path) && !FileRules.allow(deed, path)) {
            throw new AccessDeniedException(path.toString(), null, REASON);
        }
    }

    /** The system resolves these names from the working folder, whatever {@code user.dir} says. */
    private static boolean allow(Deed deed, String name) {
        if (name == null || name.isEmpty() || name.indexOf('\0') >= 0) {
            return true;
        }
        try {
            return FileRules.allow(deed, Policy.current.workingFolder.resolve(Places.parse(name)));
        } catch (InvalidPathException noSuchName) {
            return false;
        }
    }
}
