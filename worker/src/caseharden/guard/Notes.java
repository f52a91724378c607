package caseharden.guard;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the guard has seen: its refusals, and the files of the project that were changed in the view.
 *
 * <p>A note is a line of fields with tabs between them, as {@code src/jvm/note.rs} reads it. It goes
 * to a file at once, so that it is known even if the code catches the refusal and ends the JVM.
 */
public final class Notes {
    private static final String REFUSED = "refused\t";
    private static final String CHANGED = "changed\t";
    private static final String CREATED = "created\t";
    /** Between two calls of {@link #take}. A loop over a whole disk says no more than its start. */
    private static final int MOST_REFUSALS = 20;

    private static final Set<String> USUAL = new HashSet<>();
    private static final Set<String> REFUSALS = new LinkedHashSet<>();
    private static final Set<String> CHANGES = new LinkedHashSet<>();
    /** The new files of the project, with their names. Only those that stay are worth a note. */
    private static final Map<Path, String> NEW_FILES = new LinkedHashMap<>();
    /** Those that stayed. They are still none of the user's. */
    private static final Set<Path> LEFTOVERS = new HashSet<>();

    private static OutputStream file;
    private static volatile int refusals;
    private static volatile boolean isStrict;

    private Notes() {}

    static void open(String path) throws IOException {
        file = new FileOutputStream(path, true);
    }

    /** What the suite does as a matter of course. Such a refusal stands, but counts against nobody. */
    public static synchronized void expect(Collection<String> notes) {
        USUAL.addAll(notes);
    }

    /** While it is strict, the guard also refuses exits, and changes to the project that the suite does not make. */
    public static void beStrict(boolean strict) {
        isStrict = strict;
    }

    static boolean isStrict() {
        return isStrict;
    }

    /** How many there have been in this JVM. */
    public static int refusals() {
        return refusals;
    }

    /** The notes since the last call. */
    public static synchronized List<String> take() {
        if (NEW_FILES.isEmpty() && REFUSALS.isEmpty() && CHANGES.isEmpty()) {
            return Collections.emptyList();
        }
        for (Map.Entry<Path, String> created : NEW_FILES.entrySet()) {
            if (Places.exists(created.getKey())) {
                LEFTOVERS.add(created.getKey());
                mayCreate(created.getValue());
            }
        }
        List<String> notes = new ArrayList<>(REFUSALS);
        notes.addAll(CHANGES);
        NEW_FILES.clear();
        REFUSALS.clear();
        CHANGES.clear();
        return notes;
    }

    /** The first refusal since either method was called, or null. */
    public static synchronized String takeRefusal() {
        String first = REFUSALS.isEmpty() ? null : REFUSALS.iterator().next();
        REFUSALS.clear();
        return first;
    }

    /**
     * @param deed completes "it tries to"
     * @param allowances the entries of {@code --allow} that would admit it
     * @return a message for the exception
     */
    static synchronized String refuse(String deed, String... allowances) {
        StringBuilder note = new StringBuilder(REFUSED).append(field(deed));
        for (String allowance : allowances) {
            note.append('\t').append(field(allowance));
        }
        if (!USUAL.contains(note.toString())) {
            refusals++;
            if (REFUSALS.size() < MOST_REFUSALS) {
                add(REFUSALS, note.toString());
            }
        }
        return "caseharden does not let a test " + deed;
    }

    /** Whether a file of the project existed before this JVM did. */
    static synchronized boolean isOriginal(Path place) {
        return !NEW_FILES.containsKey(place) && !LEFTOVERS.contains(place) && Places.exists(place);
    }

    static synchronized void watchNewFile(Path place, String name) {
        NEW_FILES.put(place, name);
    }

    static synchronized boolean mayChange(String name) {
        return admit(CHANGED + field(name), "change or delete " + name);
    }

    static synchronized boolean mayCreate(String name) {
        String steady = Places.withoutSerials(name);
        return admit(CREATED + field(steady), "create " + steady);
    }

    private static boolean admit(String note, String deed) {
        if (isStrict && !USUAL.contains(note)) {
            refuse(deed);
            return false;
        }
        add(CHANGES, note);
        return true;
    }

    private static void add(Set<String> notes, String note) {
        try {
            if (notes.add(note)) {
                file.write((note + "\n").getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** With nothing in it that would end the field, or that UTF-8 could not carry. */
    private static String field(String text) {
        char[] characters = new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).toCharArray();
        for (int i = 0; i < characters.length; i++) {
            characters[i] = Character.isISOControl(characters[i]) ? '?' : characters[i];
        }
        return new String(characters);
    }
}
