package caseharden.guard;

import java.nio.file.Path;

/** Decides whether a file may be written, and notes what it decides. */
final class FileRules {
    /** What is to be done to a file. */
    enum Deed {
        /** Its content is written, through any link. */
        WRITE,
        /** Its dates, owner or rights are set, through any link. */
        ADJUST,
        /** It is made, unless something is there already. */
        CREATE,
        /** The entry in its folder is deleted, moved or replaced, even if it is a link. */
        REPLACE
    }

    private FileRules() {}

    static boolean allow(Deed deed, Path path) {
        Policy policy = Policy.current;
        if (deed == Deed.WRITE && isSink(path.toString())) {
            return true;
        }
        Path place = Places.resolve(path, deed == Deed.WRITE || deed == Deed.ADJUST);
        if (place.startsWith(policy.tempFolder) || deed == Deed.CREATE && Places.exists(place)) {
            return true;
        }
        Path meant = place;
        for (Policy.View view : policy.views) {
            if (place.startsWith(view.seen)) {
                return allowInProject(place, view.real.resolve(view.seen.relativize(place)));
            }
            if (!view.seen.equals(view.real) && view.real.getParent() != null) {
                // The neighbours of a copy stand for those of the original.
                Path around = view.seen.getParent();
                meant = place.startsWith(around) ? view.real.resolveSibling(around.relativize(place)) : meant;
            }
        }
        return Places.isWithin(meant, policy.allowedPaths) || allowOutside(deed, place, meant);
    }

    /** These keep nothing that is written to them. */
    private static boolean isSink(String name) {
        switch (name) {
            case "/dev/null":
            case "/dev/zero":
            case "/dev/random":
            case "/dev/urandom":
            case "/dev/stdout":
            case "/dev/stderr":
                return true;
            default:
                return name.equals(Policy.current.replyPipe);
        }
    }

    /** The view hides the change from the user, but a test that is kept would later make it for real. */
    private static boolean allowInProject(Path place, Path real) {
        Policy policy = Policy.current;
        boolean isBuilt = Places.isWithin(place, policy.buildFolders);
        if (Places.isWithin(real, policy.allowedPaths) || isBuilt && !Places.isWithin(place, policy.classFolders)) {
            return true;
        }
        boolean isInModule = real.startsWith(policy.moduleFolder) && !real.equals(policy.moduleFolder);
        String name = (isInModule ? policy.moduleFolder.relativize(real) : real).toString();
        if (Notes.isOriginal(place)) {
            return Notes.mayChange(name);
        }
        Notes.watchNewFile(place, name);
        return true;
    }

    /**
     * Tests of error handling write to a folder, or into one that is missing, to see that fail. It fails
     * here as it does under the build. On another machine it might not, so it is still noted.
     */
    private static boolean allowOutside(Deed deed, Path place, Path meant) {
        Path parent = place.getParent();
        if (parent != null && !Places.isFolder(parent) || deed == Deed.WRITE && Places.isFolder(place)) {
            return Notes.mayCreate(meant.toString());
        }
        String name = parent == null ? "" : meant.getFileName().toString();
        String steady = Places.withoutSerials(name);
        boolean varies = !steady.equals(name);
        String shown = meant.toString().substring(0, meant.toString().length() - name.length()) + steady;
        String verb = deed == Deed.REPLACE ? "delete or replace " : "write to ";
        Notes.refuse(verb + shown, "write:" + (varies ? meant.getParent() : meant));
        return false;
    }
}
