package caseharden.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Holds the probes that JaCoCo's variant of the classes sets, so that a runner needs no JaCoCo of its own. */
public final class Probes {
    /** By a class's number. Its copies in all loaders share one array. */
    private static final Map<Integer, boolean[]> BY_CLASS = new TreeMap<>();

    private Probes() {}

    /** Called by a class before it sets its first probe. */
    public static synchronized boolean[] of(int classNo, int count) {
        boolean[] probes = BY_CLASS.get(classNo);
        if (probes == null) {
            probes = new boolean[count];
            BY_CLASS.put(classNo, probes);
        }
        return probes;
    }

    /** Each probe that was set since the last call, as its class's number and its own. */
    public static synchronized List<int[]> take() {
        List<int[]> set = new ArrayList<>();
        for (Map.Entry<Integer, boolean[]> entry : BY_CLASS.entrySet()) {
            boolean[] probes = entry.getValue();
            for (int i = 0; i < probes.length; i++) {
                if (probes[i]) {
                    probes[i] = false;
                    set.add(new int[] {entry.getKey(), i});
                }
            }
        }
        return set;
    }
}
