package caseharden.runner;

import java.io.IOException;
import java.net.URL;
import java.util.EnumMap;
import java.util.Map;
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

    private final ProjectClasses classes;
    private final URL[] libraryUrls;
    private final Map<Slot, Realm> realms = new EnumMap<>(Slot.class);
    private final Map<Slot, Variant> variants = new EnumMap<>(Slot.class);
    private final Map<ProjectLoader, AtomicInteger> uncollected = new WeakHashMap<>();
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
        if (realm == null || !realm.libraries.canServe(realm.loader)) {
            realm = create(variants.getOrDefault(slot, Variant.SCHEMATA));
            realms.put(slot, realm);
        }
        if (realm != current) {
            if (current == null) {
                pristine = new Globals();
            } else {
                current.tearDown();
                current.globals = new Globals();
            }
            (realm.globals == null ? pristine : realm.globals).restore();
            realm.libraries.serve(realm.loader);
            realm.listenToInitialisers();
            realm.tidyThread();
            current = realm;
        }
        return realm;
    }

    /** Ends any set-up that was kept, since it may hold something outside the JVM. */
    Object rest() {
        if (current != null) {
            current.tearDown();
        }
        return null;
    }

    /** Whether so many dropped loaders cannot be collected that the JVM should be replaced. */
    boolean areLeaking() {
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
        for (Realm realm : realms.values()) {
            total -= realm.loader.classCount.get();
        }
        return total;
    }

    private Realm create(Variant variant) {
        if (libraries == null || !libraries.isUnbound()) {
            libraries = new LibraryLoader(libraryUrls);
        }
        Realm realm = new Realm(classes, libraries, variant);
        uncollected.put(realm.loader, realm.loader.classCount);
        return realm;
    }
}
