package caseharden.runner;

import caseharden.guard.Notes;
import caseharden.runtime.Fuel;
import caseharden.runtime.Initialisers;
import caseharden.runtime.Reach;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What ran during one test, or during one group outside its tests. It may be recorded in pieces. */
final class Span {
    final int index;

    /** How many tests ran inside it, if it is a group's. */
    int tests;
    /** Whether it is a test that left a static field changed. */
    boolean changesStatics;

    private final BitSet reached = new BitSet();
    private final BitSet infected = new BitSet();
    private final BitSet underInitialiser = new BitSet();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Activity activity;
    private int crowdedSamples;
    private long fuel;
    private long initialiserFuel;
    private long nanos;
    private long leastNanos = Long.MAX_VALUE;

    Span(int index, Activity activity) {
        this.index = index;
        this.activity = activity;
    }

    void resume() {
        crowdedSamples -= activity.crowdedSamples;
        fuel -= Fuel.used();
        initialiserFuel -= Initialisers.fuelUsed();
        nanos -= System.nanoTime();
        Reach.start();
    }

    void pause() {
        Reach.Snapshot snapshot = Reach.stop();
        nanos += System.nanoTime();
        crowdedSamples += activity.crowdedSamples;
        fuel += Fuel.used();
        initialiserFuel += Initialisers.fuelUsed();
        notes.addAll(Notes.take());
        addAll(reached, snapshot.reached);
        addAll(infected, snapshot.infected);
        addAll(underInitialiser, snapshot.underInitialiser);
    }

    /** Notes the time of a further, unrecorded run. */
    void tookAgain(long nanosAgain) {
        leastNanos = Math.min(leastNanos, nanosAgain);
    }

    Object describe() {
        BitSet harmless = (BitSet) reached.clone();
        harmless.andNot(infected);
        Map<String, Object> span = new LinkedHashMap<>();
        span.put("infected", toArray(infected));
        span.put("harmless", toArray(harmless));
        span.put("under_initialiser", toArray(underInitialiser));
        span.put("fuel", Math.max(0, fuel - initialiserFuel));
        span.put("initialiser_fuel", Math.max(0, initialiserFuel));
        span.put("micros", nanos / 1000);
        span.put("least_micros", Math.min(nanos, leastNanos) / 1000);
        span.put("tests", tests);
        span.put("changes_statics", changesStatics);
        span.put("crowded", crowdedSamples > 0);
        span.put("notes", notes);
        return span;
    }

    private static void addAll(BitSet set, int[] mutants) {
        for (int mutant : mutants) {
            set.set(mutant);
        }
    }

    private static int[] toArray(BitSet set) {
        int[] mutants = new int[set.cardinality()];
        for (int i = 0, mutant = -1; i < mutants.length; i++) {
            mutant = set.nextSetBit(mutant + 1);
            mutants[i] = mutant;
        }
        return mutants;
    }
}
