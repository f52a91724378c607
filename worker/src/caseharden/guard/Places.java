package caseharden.guard;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/** Finds where a path really leads. It stays clear of {@code File} and {@code Files}, which tests mock. */
final class Places {
    private static final FileSystem FILES = FileSystems.getDefault();
    /** The system gives up no later. */
    private static final int MOST_LINKS = 64;

    private static final int SHORTEST_SERIAL = 5;

    private Places() {}

    static Path parse(String name) {
        try {
            return FILES.getPath(name);
        } catch (InvalidPathException unspeakable) {
            // As java.io passes it on, where the locale has no bytes for a character.
            return FILES.getPath(name.replaceAll("[^\\x01-\\x7f]", "?"));
        }
    }

    /**
     * An absolute path with no link and no dots in it, even if it does not exist yet.
     *
     * @param followsLink whether the last name is followed if it is a link, as a write does and a deletion does not
     */
    static Path resolve(Path path, boolean followsLink) {
        return resolve(path.toAbsolutePath(), followsLink, MOST_LINKS);
    }

    private static Path resolve(Path path, boolean followsLink, int linksLeft) {
        Path parent = path.getParent();
        if (parent == null) {
            return path;
        }
        Path folder;
        try {
            folder = parent.toRealPath();
        } catch (IOException missing) {
            folder = resolve(parent, true, linksLeft);
        }
        Path place = folder.resolve(path.getFileName()).normalize();
        BasicFileAttributes attributes = followsLink && linksLeft > 0 ? attributes(place) : null;
        if (attributes == null || !attributes.isSymbolicLink()) {
            return place;
        }
        try {
            return resolve(folder.resolve(FILES.provider().readSymbolicLink(place)), true, linksLeft - 1);
        } catch (IOException gone) {
            return place;
        }
    }

    static boolean exists(Path place) {
        return attributes(place) != null;
    }

    static boolean isFolder(Path place) {
        BasicFileAttributes attributes = attributes(place);
        return attributes != null && attributes.isDirectory();
    }

    private static BasicFileAttributes attributes(Path place) {
        try {
            return FILES.provider().readAttributes(place, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        } catch (IOException missing) {
            return null;
        }
    }

    static boolean isWithin(Path place, List<Path> folders) {
        for (Path folder : folders) {
            if (place.startsWith(folder)) {
                return true;
            }
        }
        return false;
    }

    /** With a star for each part that differs from run to run: a serial number, a date or a UUID. */
    static String withoutSerials(String name) {
        StringBuilder steady = new StringBuilder();
        for (int start = 0, end; start < name.length(); start = end) {
            boolean hasDigit = false;
            for (end = start; end < name.length() && "0123456789abcdef-".indexOf(name.charAt(end)) >= 0; end++) {
                hasDigit |= Character.isDigit(name.charAt(end));
            }
            if (hasDigit && end - start >= SHORTEST_SERIAL) {
                steady.append('*');
            } else {
                end = Math.max(end, start + 1);
                steady.append(name, start, end);
            }
        }
        return steady.toString();
    }
}
