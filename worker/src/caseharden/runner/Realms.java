package caseharden.runner;

import java.io.IOException;
import java.net.URL;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The realms that a runner keeps, of which one is current. */
final class Realms {
    /** What a realm is kept for. Work in one slot leaves the static state of the others alone. */
    enum Slot {
        /** The variant that was last asked for by name. */
        LOADED,
        /** The schemata on which mutant after mutant is judged. */
        WARM,
        /** A realm for one class or one mutant. */
        SCRATCH
    }

    /** With more classes than this in dropped loaders, something is holding on to them. */
    private static final int MOST_CLASSES = 40_000;
    /** With more threads than this, dropped loaders are leaving theirs behind. */
    private static final int MOST_THREADS = 300;

    private final ProjectClasses classes;
    private final URL[] libraryUrls;
    private final Map<Slot, Realm> realms = new EnumMap<>(Slot.class);
    private final Map<Slot, Variant> variants = new EnumMap<>(Slot.class);
    private final Map<ClassLoader, AtomicInteger> uncollected = new WeakHashMap<>();
    private LibraryLoader libraries;
    private Globals pristine;
    private Realm current;

    Realms(Fields setup) throws IOException {
        classes = new ProjectClasses(setup.texts("classes"), setup.text("schemata"), setup.text("jacoco_variant"));
        libraryUrls = ProjectClasses.urls(setup.texts("libraries"));
    }

    /** The next {@link #enter} gets a fresh loader of this variant. */
    void renew(Slot slot, Variant variant) {
        renew(slot);
        variants.put(slot, variant);
    }

    /** The next {@link #enter} gets a fresh loader of the slot's variant. */
    void renew(Slot slot) {
        realms.remove(slot);
    }

    /** Whether the scratch realm has done nothing yet but load this class. */
    boolean isReadyFor(String className) {
        return realms.containsKey(Slot.SCRATCH) && className.equals(realms.get(Slot.SCRATCH).readyFor);
    }

    /** Makes a slot's realm the current one. */
    Realm enter(Slot slot) {
        Realm realm = realms.get(slot);
        if (realm == null || !realm.canGoOn()) {
            realm = create(variants.getOrDefault(slot, Variant.SCHEMATA));
            realms.put(slot, realm);
        }
        if (realm != current) {
            if (current == null) {
                pristine = new Globals();
            } else {
                current.tearDown();
                Contexts.keepOnlyThoseOf(realms.values());
                current.globals = new Globals();
                current.libraryState = new LibraryState(current.libraries);
            }
            if (realm.libraryState != null) {
                realm.libraryState.restore();
            }
            (realm.globals == null ? pristine : realm.globals).restore();
            realm.libraries.serve(realm.loader);
            realm.listenToInitialisers();
            Contexts.belongFromNowTo(realm);
            realm.tidyThread();
            current = realm;
        }
        return realm;
    }

    /** By internal name, each main class that the loaded variant changes: as it is, and as the variant has it. */
    Map<String, byte[][]> changedClasses() {
        Variant variant = variants.getOrDefault(Slot.LOADED, Variant.SCHEMATA);
        Map<String, byte[][]> changed = new HashMap<>();
        for (int i = 0; i < classes.count(); i++) {
            String name = classes.nameOf(i);
            byte[] bytes = variant.bytesOf(name, classes);
            ProjectClasses.Original original = classes.original(name);
            if (bytes != null && original != null) {
                changed.put(name.replace('.', '/'), new byte[][] {original.bytes, bytes});
            }
        }
        return changed;
    }

    /** Ends any set-up that was kept, since it may hold something outside the JVM. */
    Object rest() {
        if (current != null) {
            current.tearDown();
        }
        return null;
    }

    /** Whether dropped loaders have left so much behind that the JVM should be replaced. */
    boolean areLeaking() {
        if (Thread.activeCount() > MOST_THREADS) {
            return true;
        }
        if (uncollectedClasses() < MOST_CLASSES) {
            return false;
        }
        System.gc();
        return uncollectedClasses() > MOST_CLASSES / 2;
    }

    private int uncollectedClasses() {
        int total = 0;
        for (AtomicInteger count : uncollected.values()) {
            total += count.get();
        }
        Set<LibraryLoader> inUse = new HashSet<>();
        for (Realm realm : realms.values()) {
            total -= realm.loader.classCount.get();
            total -= inUse.add(realm.libraries) ? realm.libraries.classCount.get() : 0;
        }
        return total;
    }

    private Realm create(Variant variant) {
        if (libraries == null || !libraries.isUnbound()) {
            LibraryLoader old = libraries;
            libraries = new LibraryLoader(libraryUrls);
            uncollected.put(libraries, libraries.classCount);
            if (old != null) {
                LibraryState.handOver(old, libraries);
            }
        }
        Realm realm = new Realm(classes, libraries, variant);
        uncollected.put(realm.loader, realm.loader.classCount);
        return realm;
    }
}
